import { z } from 'zod';
import { formatTime } from '../../runtime/wire/time';
import type { Rejection } from '../marketplace/marketplace';
import { id, linesOf, movementOf, name, type OrderReport, time } from '../shop';

/** The `_gmt` times have no offset, and their twins are in the shop's own zone. */
export const gmt = z
  .string()
  .transform((text) => (/T[\d:.]+$/.test(text) ? `${text}Z` : text))
  .pipe(time);

/**
 * `refunds` gives only sums of money, and a refund leaves a line's quantity as it was. But the shop keeps a running
 * total on each line of the units that refunds have restocked. Plugins put anything at all beside it.
 */
const restockedUnits = z.object({ key: z.literal('_restock_refunded_items'), value: z.coerce.number().int().min(0) });

const lineItem = z
  .object({
    id,
    sku: z.string().nullish(),
    quantity: z.number(),
    meta_data: z.array(restockedUnits.nullable().catch(null)).catch([]),
  })
  .transform(({ id: lineId, sku, quantity, meta_data: notes }) => ({
    lineId,
    sku: name.parse(sku),
    quantity,
    // A product with no SKU shows an empty one. Null means that the product has been deleted since the sale.
    isStock: sku === null || Boolean(sku?.trim()),
    restocked: notes.find(Boolean)?.value ?? 0,
  }));

const order = z.object({
  id,
  number: z.union([z.number().transform(String), name]).optional(),
  status: z.string(),
  date_modified_gmt: gmt,
  date_paid_gmt: gmt.nullish(),
  date_completed_gmt: gmt.nullish(),
  billing: z.object({ email: name }).nullish(),
  line_items: z.array(lineItem),
  refunds: z.array(z.object({ reason: z.string().catch('') })).catch([]),
});

/** What a pull asks for of each order. */
export const ORDER_FIELDS = [...Object.keys(order.shape), 'created_via', 'date_created_gmt'].join();

/** The connector's refunds restock nothing, so they name their units in the reason, which a webhook carries too. */
export function refundReason({ id, lineId, quantity }: Rejection): string {
  return `Out of stock: ${quantity} of line ${lineId} (Stockline ${id})`;
}
const OWN_REFUND = /^Out of stock: (\d+) of line (\d+) \(Stockline /;

const DRAFTS = ['auto-draft', 'draft', 'checkout-draft'];
/** Any other status holds stock, those that plugins add included. */
export const HOLDS_NOTHING = [...DRAFTS, 'cancelled', 'failed', 'refunded', 'trash'];
/** The date of completion stays on an order that is reopened. In any other status it means that the goods have left. */
const NOT_SHIPPED = [...DRAFTS, 'pending', 'on-hold', 'processing', 'cancelled', 'failed'];

/** An order, as a webhook or the REST API gives it, as one `state`. It is dated no earlier than `notBefore`. */
export function orderState(payload: unknown, notBefore = 0): OrderReport {
  const whole = order.parse(payload);
  const { status, date_modified_gmt: modifiedAt } = whole;
  const ownRefunds = whole.refunds.map(({ reason }) => OWN_REFUND.exec(reason) ?? []);
  const items = whole.line_items
    .filter(({ isStock }) => isStock)
    .map((line) => {
      const refunded = ownRefunds.reduce((sum, [, units, of]) => sum + (of === line.lineId ? Number(units) : 0), 0);
      const quantity = Math.max(0, line.quantity - refunded);
      return { ...line, quantity, restocked: Math.min(line.restocked, quantity) };
    });
  const completedAt = whole.date_completed_gmt ?? (status === 'completed' ? modifiedAt : null);
  const common = {
    type: 'state',
    occurredAt: formatTime(Math.max(modifiedAt + tieBreakMs(status), notBefore)),
    paid: Boolean(whole.date_paid_gmt),
    buyer: whole.billing?.email,
    orderNumber: whole.number,
  } as const;
  const linesWithoutSku = whole.line_items.filter(({ isStock }) => !isStock).map(({ lineId }) => lineId);

  if (completedAt === null || NOT_SHIPPED.includes(status)) {
    const kept = items.map((line) => ({ ...line, quantity: line.quantity - line.restocked }));
    const lines = HOLDS_NOTHING.includes(status) ? [] : linesOf(kept);
    return { orderId: whole.id, events: [{ ...common, lines }], linesWithoutSku };
  }
  // Nothing says whether units were restocked before the shipment or after it. Booked out and in at one instant, they
  // are right in either case, and cannot be added to a later count that already has them.
  const occurredAt = formatTime(completedAt);
  const restocked = items.map((line) => ({ ...line, quantity: line.restocked }));
  const shipments = movementOf(items, { reference: 'completed', occurredAt });
  const returns = movementOf(restocked, { reference: 'restocked', occurredAt });
  return { orderId: whole.id, events: [{ ...common, lines: linesOf(items), shipments, returns }], linesWithoutSku };
}

/** Times are whole seconds, and a checkout goes from a draft to `pending` and beyond within one. */
function tieBreakMs(status: string): number {
  if (DRAFTS.includes(status)) return 0;
  return status === 'pending' ? 1 : 2;
}
