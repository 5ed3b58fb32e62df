import { z } from 'zod';
import type { Http } from '../marketplace/http';
import type { Rejection, RejectionResult } from '../marketplace/marketplace';
import { id, name } from '../shop';
import { allOf, cost, shopError, wordsOf } from './api';
import type { Holds } from './holds';
import { HOLDS_NOTHING, refundReason } from './order-state';
import { listingsOfProducts, lower } from './products';

const charge = z.object({ id, total: z.string(), taxes: z.array(z.object({ id: z.int(), total: z.string() })) });
const order = z.object({
  id,
  status: z.string(),
  total: z.string(),
  date_paid_gmt: z.string().nullable(),
  date_completed_gmt: z.string().nullable(),
  line_items: z.array(charge.extend({ product_id: id, variation_id: id, sku: name, quantity: z.number() })),
  shipping_lines: z.array(charge),
  fee_lines: z.array(charge),
});
type Order = z.infer<typeof order>;

const note = z.object({ key: z.string(), value: z.unknown() });
const refunds = z.array(
  z.object({
    amount: z.string(),
    reason: z.string(),
    refunded_payment: z.boolean(),
    line_items: z.array(z.object({ quantity: z.number(), meta_data: z.array(note) })),
  }),
);
type Refunds = z.infer<typeof refunds>;

/** Refunds a line that has been paid for, and cancels an unpaid order that is rejected whole. */
export async function reject(http: Http, holds: Holds, rejection: Rejection): Promise<RejectionResult> {
  const path = `/orders/${encodeURIComponent(rejection.orderId)}`;
  const answer = await http({ path, cost, allow: [400, 404] });
  if (answer.status >= 400) return { askPerson: 'the shop does not show the order' };
  const found = answer.json(order);
  const line = found.line_items.find((each) => each.id === rejection.lineId);
  if (HOLDS_NOTHING.includes(found.status) || !line) return 'done';

  const earlier = refunds.parse(await allOf(http, `${path}/refunds`, {}));
  const own = earlier.filter(({ reason }) => reason.includes('(Stockline '));
  // The shop records a refund before it asks the payment gateway, and deletes it if that fails.
  if (own.some(({ amount, refunded_payment }) => Number(amount) > 0 && !refunded_payment)) {
    return { askPerson: 'the payment gateway has not confirmed a refund of this order, so check that first' };
  }
  if (refundedUnits(earlier, line.id) >= line.quantity) return 'done';
  if (own.length < earlier.length) return { askPerson: 'the order already has a refund that was made by hand' };
  if (found.date_completed_gmt) return { askPerson: 'the order has been completed' };
  if (line.quantity !== rejection.quantity) return { askPerson: 'the line has other units' };
  if (found.date_paid_gmt) return refund(http, found, line, earlier, rejection);

  const isRejected = ({ id, quantity }: typeof line): boolean =>
    rejection.rejectedLines.some((each) => each.lineId === id && each.quantity >= quantity);
  if (!found.line_items.every(isRejected))
    return { askPerson: 'the order is not paid and has other lines, so edit it' };
  await holds.options();
  if (found.status !== 'pending' || holds.heldOf(answer.json(z.unknown()), answer.date).length > 0) {
    await takeOffInAdvance(http, holds, found);
  }
  return cancel(http, path);
}

function refundedUnits(earlier: Refunds, lineId: string): number {
  const isOfLine = ({ key, value }: z.infer<typeof note>): boolean =>
    key === '_refunded_item_id' && String(value) === lineId;
  const lines = earlier.flatMap(({ line_items }) => line_items).filter(({ meta_data }) => meta_data.some(isOfLine));
  return lines.reduce((units, { quantity }) => units - quantity, 0);
}

/** The last line takes the shipping and the fees with it, and the shop then marks the order as refunded. */
async function refund(
  http: Http,
  { id: orderId, total, line_items, shipping_lines, fee_lines }: Order,
  line: Order['line_items'][number],
  earlier: Refunds,
  rejection: Rejection,
): Promise<RejectionResult> {
  const decimals = total.split('.')[1]?.length ?? 0;
  const minorUnits = (sums: readonly string[]): number =>
    sums.reduce((units, sum) => units + Math.round(Number(sum) * 10 ** decimals), 0);
  const isLast = line_items.every((each) => each === line || refundedUnits(earlier, each.id) >= each.quantity);
  const owed = isLast
    ? minorUnits([total]) - minorUnits(earlier.map(({ amount }) => amount))
    : minorUnits([line.total, ...line.taxes.map((tax) => tax.total)]);
  const charges = [line, ...(isLast ? [...shipping_lines, ...fee_lines] : [])];
  const json = {
    amount: (owed / 10 ** decimals).toFixed(decimals),
    reason: refundReason(rejection),
    api_refund: owed > 0,
    api_restock: false,
    line_items: charges.map((each) => ({
      id: Number(each.id),
      quantity: each === line ? line.quantity : 0,
      refund_total: Number(each.total),
      refund_tax: each.taxes.map((tax) => ({ id: tax.id, refund_total: Number(tax.total) })),
    })),
  };
  const answer = await http({ path: `/orders/${orderId}/refunds`, json, cost, allow: [400, 403, 500] });
  if (answer.status < 300) return 'done';
  // A 500 is how the shop says that the payment method cannot refund. After any other, nobody knows what it did.
  const { code, message } = answer.json(shopError);
  if (answer.status === 500 && code !== 'woocommerce_rest_cannot_create_order_refund') throw new Error(message);
  return { askPerson: `the shop did not refund it: ${message}` };
}

/** The shop puts a cancelled order's units back on sale, whatever it is asked. */
async function takeOffInAdvance(http: Http, holds: Holds, { line_items: lines }: Order): Promise<void> {
  const products = lines.map(({ product_id }) => product_id);
  const listings = await listingsOfProducts(http, holds, products);
  for (const { product_id, variation_id, sku, quantity } of lines) {
    const listing = listings.find((each) => each.sku === sku && [product_id, variation_id].includes(each.id));
    if (listing && !listing.leaveAlone) await lower(http, listing, quantity);
  }
}

async function cancel(http: Http, path: string): Promise<RejectionResult> {
  const answer = await http({ method: 'PUT', path, json: { status: 'cancelled' }, cost, allow: [400, 403] });
  if (answer.status >= 400) return { askPerson: `the shop did not cancel the order: ${wordsOf(answer)}` };
  return answer.json(order).date_paid_gmt ? { askPerson: 'it was paid while it was being cancelled' } : 'done';
}
