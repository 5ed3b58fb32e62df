import { createHash } from 'node:crypto';
import { UNASSIGNED } from '../../domain/levels';
import type { MessageContext } from '../../domain/service';
import { admitStock } from '../../domain/stock-input';
import { sum } from '../../domain/sum';
import { fromUnits } from '../../runtime/codec/quantity';
import { groupBy } from '../../runtime/collections';
import { badRecord } from '../../runtime/errors';
import { requireFormat } from '../../runtime/service';
import { ledgerLive } from '../../schemas/messages/ledger';
import type { FactLine } from '../../schemas/messages/ledger-deliveries';
import { type DeliveryEvent, type DeliveryLine, MAX_LINE_UNITS } from '../../schemas/topics/deliveries';

/** Checks a delivery's event, and sends it to the ledger partition that owns the delivery's id. */
export function routeDelivery(event: DeliveryEvent, context: MessageContext): void {
  const { type, deliveryId, dueAt, reference, occurredAt: at } = event;
  requireFormat(context, 2);
  const admit = (warehouse: string): string | undefined =>
    admitStock(context, { warehouse, channel: null }, at)?.warehouse;
  const to = admit(event.to);
  if (to === undefined) return;
  const from = event.from === null ? null : admit(event.from);
  if (from === undefined) return;
  if (from === to) throw badRecord(`from and to are both the warehouse "${to}"; leave from out for a purchase order`);
  if (from === UNASSIGNED || to === UNASSIGNED) throw badRecord(`"${UNASSIGNED}" is not a warehouse`);
  const lines = type === 'closed' ? null : event.lines && addedUp(event.lines);
  const fact = { type, to, from, dueAt, reference, at, movedAt: Math.min(at, context.loggedAt), lines };
  context.send(ledgerLive, deliveryId, { type: 'deliveryEvent', deliveryId, fact });
}

/** A SKU may be on several lines, such as one for each pallet. */
function addedUp(lines: readonly DeliveryLine[]): FactLine[] {
  const skus = [...new Set(lines.map(({ sku }) => sku))].sort();
  const listing = createHash('sha256').update(skus.join('\n')).digest().readUIntBE(0, 3);
  return Array.from(
    groupBy(lines, ({ sku }) => sku),
    ([sku, own]) => {
      const quantity = sum(own, (line) => line.quantity);
      if (quantity > fromUnits(MAX_LINE_UNITS))
        throw badRecord(`the lines of ${sku} add up to over ${MAX_LINE_UNITS} units`);
      return { sku, quantity, listing };
    },
  );
}
