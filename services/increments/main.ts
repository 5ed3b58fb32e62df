import { relay } from '../../runtime/service';
import { type Increment, stockIncrements } from '../../schemas/inbound';
import { ledgerLive } from '../../schemas/messages/ledger';
import type { MessageContext, Service } from '../../schemas/service';
import { admitStock } from '../../schemas/stock-input';

function route(increment: Increment, context: MessageContext): void {
  const { sku, warehouse, eventId, delta, occurredAt, kind, reason } = increment;
  const channel = admitStock(context, increment.channel, occurredAt);
  // Nothing has moved when the delta is 0, so it must not make a count stale.
  if (channel === undefined || delta === 0) return;
  context.send(ledgerLive, sku, {
    type: 'increment',
    sku,
    warehouse,
    channel,
    eventId,
    delta,
    occurredAt,
    kind,
    reason,
  });
}

export const service: Service = { name: 'increments', relays: [relay(stockIncrements, route)] };
