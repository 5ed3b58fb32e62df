import { z } from 'zod';
import { formatTime } from '../../runtime/wire/time';
import { DAY_MS, MINUTE_MS } from '../../schemas/values';
import type { OrderPage, Rejection, RejectionResult } from '../marketplace/marketplace';
import { replacedOrders } from '../marketplace/merged-orders';
import { type PulledOrder, readOrder, skusOf } from '../marketplace/pulled-order';
import { linesOf, movementOf, name, time } from '../shop';
import { type Ebay, pagesOf } from './api';
import { integer, repeated } from './xml';

const PAGE_SIZE = 100;
const OVERLAP_MS = 5 * MINUTE_MS;
/** eBay shows 90 days of orders, and searches 30 days of changes at a time. */
const HISTORY_MS = 89 * DAY_MS;
const WINDOW_MS = 29 * DAY_MS;

const transaction = z.object({
  OrderLineItemID: z.string(),
  QuantityPurchased: integer,
  ShippedTime: time.optional(),
  Item: z.object({ SKU: name }).optional(),
  Variation: z.object({ SKU: name }).optional(),
  Program: z.object({ Fulfillment: z.object({ FulfillmentBy: z.string() }).optional() }).optional(),
});
const order = z.object({
  OrderID: z.string(),
  OrderStatus: z.string(),
  CancelStatus: z.string().optional(),
  CheckoutStatus: z.object({ LastModifiedTime: time }),
  PaidTime: time.optional(),
  ShippedTime: time.optional(),
  TransactionArray: z.object({ Transaction: repeated(transaction) }),
});
type Order = z.infer<typeof order>;
const orderPage = z
  .object({ OrderArray: z.object({ Order: repeated(z.looseObject({ OrderID: z.string() })) }).optional() })
  .transform(({ OrderArray }) => OrderArray?.Order ?? []);

/** The Trading API is used because the Fulfillment API leaves out purchases that await payment. */
export async function* orders(ebay: Ebay, cursor: string | null): AsyncIterable<OrderPage> {
  const from = cursor === null ? ebay.now() - HISTORY_MS : Number(cursor) - OVERLAP_MS;
  // With no end, a search runs up to the present by eBay's own clock.
  const to = cursor !== null && from + WINDOW_MS < ebay.now() ? from + WINDOW_MS : null;
  const filter =
    cursor === null
      ? { CreateTimeFrom: formatTime(from) }
      : { ModTimeFrom: formatTime(from), ModTimeTo: to === null ? undefined : formatTime(to) };
  const request = { DetailLevel: 'ReturnAll', OrderRole: 'Seller', SortingOrder: 'Ascending', ...filter };
  let began = Infinity;
  for await (const { body, date } of pagesOf(ebay, 'GetOrders', request, PAGE_SIZE)) {
    began = Math.min(began, date);
    const wanted = orderPage.parse(body).filter((each) => cursor !== null || !isClosed(order.safeParse(each).data));
    yield { orders: wanted.map((each) => readOrder(each.OrderID, () => stateOf(ebay, order.parse(each)))) };
  }
  const reached = String(Math.min(began, to ?? began));
  yield { orders: [], cursor: reached };
  if (to !== null && to < began) yield* orders(ebay, reached);
}

/** eBay cancels only whole orders, and refunds the buyer when it does. */
export async function reject(ebay: Ebay, { orderId, rejectedLines }: Rejection): Promise<RejectionResult> {
  const request = { DetailLevel: 'ReturnAll', OrderIDArray: { OrderID: orderId } };
  const { body, reason } = await ebay.attempt('GetOrders', request);
  const found = order.safeParse(orderPage.parse(body)[0]).data;
  if (!found) return { askPerson: `eBay does not show the order. ${reason}` };
  if (isCancelled(found)) return 'done';
  const lines = found.TransactionArray.Transaction;
  if (found.ShippedTime || lines.some((line) => line.ShippedTime)) return { askPerson: 'the order has shipped' };
  if (
    found.OrderStatus === 'CancelPending' ||
    ['CancelPending', 'CancelRequested'].includes(found.CancelStatus ?? '')
  ) {
    return { askPerson: 'a cancellation is already open on eBay, so see that it completes' };
  }
  const isRejected = ({ OrderLineItemID, QuantityPurchased }: z.infer<typeof transaction>): boolean =>
    rejectedLines.some(({ lineId, quantity }) => lineId === OrderLineItemID && quantity >= QuantityPurchased);
  if (!lines.every(isRejected)) return { askPerson: 'eBay cancels only whole orders, and this one has other units' };
  const answer = await ebay.postOrder({
    path: '/post-order/v2/cancellation',
    json: { legacyOrderId: found.OrderID, cancelReason: 'OUT_OF_STOCK_OR_CANNOT_FULFILL' },
    cost: { calls: 1 },
    allow: [400, 403, 404, 409],
  });
  return answer.status < 300 ? 'done' : { askPerson: `eBay did not cancel the order: ${answer.text}` };
}

function isCancelled({ OrderStatus, CancelStatus = '' }: Order): boolean {
  return (
    ['Cancelled', 'Inactive'].includes(OrderStatus) ||
    ['CancelComplete', 'CancelClosedWithRefund'].includes(CancelStatus)
  );
}

function isClosed(given: Order | undefined): boolean {
  if (!given) return false;
  return isCancelled(given) || given.TransactionArray.Transaction.every((line) => shippedAt(given, line));
}

/** The order has a time as soon as one line ships, so it speaks for the lines only if none has its own. */
function shippedAt({ ShippedTime, TransactionArray }: Order, line: z.infer<typeof transaction>): number | undefined {
  return TransactionArray.Transaction.some((each) => each.ShippedTime) ? line.ShippedTime : ShippedTime;
}

function stateOf({ memory }: Ebay, given: Order): PulledOrder {
  const own = given.TransactionArray.Transaction.filter((line) => line.Program?.Fulfillment?.FulfillmentBy !== 'EBAY');
  const all = own.map((line) => ({
    lineId: line.OrderLineItemID,
    sku: (line.Variation ?? line.Item)?.SKU ?? null,
    quantity: line.QuantityPurchased,
    at: shippedAt(given, line),
  }));
  const named = all.filter(({ sku }) => sku !== null);
  const lines = linesOf(named.filter(({ at }) => at || !isCancelled(given)));
  const shipments = named.flatMap((line) =>
    line.at ? movementOf([line], { reference: line.lineId, occurredAt: formatTime(line.at) }) : [],
  );
  const paid = given.PaidTime !== undefined || given.OrderStatus === 'Completed';
  const occurredAt = formatTime(given.CheckoutStatus.LastModifiedTime);
  return {
    orderId: given.OrderID,
    events: [{ type: 'state', occurredAt, lines, shipments, paid }],
    ...skusOf(all),
    replaces: replacedOrders(memory, given.OrderID, lines, paid),
  };
}
