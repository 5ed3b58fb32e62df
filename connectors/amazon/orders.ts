import { z } from 'zod';
import { formatTime } from '../../runtime/wire/time';
import { DAY_MS, MINUTE_MS } from '../../schemas/values';
import type { OrderPage, Rejection, RejectionResult } from '../marketplace/marketplace';
import { type PulledOrder, readOrder, skusOf } from '../marketplace/pulled-order';
import { type Line, linesOf, type Movement, movementOf, name, time } from '../shop';
import type { Amazon } from './api';

const ORDERS = '/orders/2026-01-01/orders';
const includedData = 'FULFILLMENT,CANCELLATION,PACKAGES';
const UNPAID = ['PENDING', 'PENDING_AVAILABILITY'];
const OPEN = [...UNPAID, 'UNSHIPPED', 'PARTIALLY_SHIPPED'];
const OVERLAP_MS = 5 * MINUTE_MS;
/** A pre-order can stay open, unchanged, for months. */
const FIRST_PULL_MS = 365 * DAY_MS;

const order = z.object({
  orderId: z.string(),
  lastUpdatedTime: time,
  fulfillment: z.object({ fulfillmentStatus: z.string() }),
  orderItems: z.array(
    z.object({
      orderItemId: z.string(),
      quantityOrdered: z.int(),
      product: z.object({ sellerSku: name }),
      fulfillment: z.object({ quantityFulfilled: z.int().optional() }).optional(),
      cancellation: z.object({ cancellationExecution: z.object({}).optional() }).optional(),
    }),
  ),
  packages: z
    .array(
      z.object({
        packageReferenceId: z.string(),
        shipTime: time.optional(),
        // A name that could not be a warehouse's must not make the order unreadable.
        shipFromAddress: z
          .object({ name: name.pipe(z.string().regex(/^\P{Cc}{1,200}$/u)) })
          .optional()
          .catch(undefined),
        packageItems: z.array(z.object({ orderItemId: z.string(), quantity: z.int() })).default([]),
      }),
    )
    .default([]),
});
type Order = z.infer<typeof order>;
const orderPage = z.object({
  orders: z.array(z.looseObject({ orderId: z.string() })),
  pagination: z.object({ nextToken: z.string().optional() }).optional(),
  lastUpdatedBefore: time.optional(),
});

/** It takes the orders of every marketplace in the region, because they all sell from a SKU's one quantity. */
export async function* orders(amazon: Amazon, cursor: string | null): AsyncIterable<OrderPage> {
  const filter = {
    lastUpdatedAfter: formatTime(cursor === null ? amazon.clock.now() - FIRST_PULL_MS : Number(cursor) - OVERLAP_MS),
    fulfillmentStatuses: cursor === null ? OPEN.join() : undefined,
    fulfilledBy: 'MERCHANT',
    includedData,
  };
  let reached = Infinity;
  let paginationToken: string | undefined;
  do {
    const answer = await amazon.call('searchOrders', { path: ORDERS, query: { ...filter, paginationToken } });
    const page = answer.json(orderPage);
    reached = Math.min(reached, page.lastUpdatedBefore ?? answer.date);
    paginationToken = page.pagination?.nextToken;
    const found = page.orders.map((each) => readOrder(each.orderId, () => stateOf(order.parse(each))));
    yield { orders: found, cursor: paginationToken ? undefined : String(reached) };
  } while (paginationToken);
}

/** The Orders API has no way to cancel or refund. */
export async function reject(amazon: Amazon, { orderId, lineId }: Rejection): Promise<RejectionResult> {
  const path = `${ORDERS}/${encodeURIComponent(orderId)}`;
  const answer = await amazon.call('getOrder', { path, query: { includedData }, allow: [404] });
  const found = answer.status === 404 ? null : answer.json(z.object({ order })).order;
  if (found && linesIn(found).some((line) => line.lineId === lineId && line.quantity === 0)) return 'done';
  return { askPerson: 'Amazon takes cancellations in Seller Central' };
}

/** A cancelled line keeps what has shipped. A buyer's request to cancel changes nothing until it is carried out. */
function linesIn({ fulfillment: { fulfillmentStatus: status }, orderItems }: Order): (Line & { shipped: number })[] {
  return orderItems.map(({ orderItemId, quantityOrdered, product, fulfillment, cancellation }) => {
    const isCancelled = status === 'CANCELLED' || cancellation?.cancellationExecution !== undefined;
    const shipped = fulfillment?.quantityFulfilled ?? (status === 'SHIPPED' && !isCancelled ? quantityOrdered : 0);
    return { lineId: orderItemId, sku: product.sellerSku, quantity: isCancelled ? shipped : quantityOrdered, shipped };
  });
}

function stateOf(given: Order): PulledOrder {
  const all = linesIn(given);
  const named = all.filter(({ sku }) => sku !== null);
  const occurredAt = formatTime(given.lastUpdatedTime);
  // The running totals say how many units have shipped, and the packages say when.
  const left = new Map(named.map(({ lineId, sku, shipped }) => [lineId, { lineId, sku, quantity: shipped }]));
  const shipments: Movement[] = [];
  for (const { packageReferenceId: reference, shipTime, shipFromAddress, packageItems } of given.packages) {
    if (shipTime === undefined) continue;
    const packed = packageItems.flatMap(({ orderItemId, quantity: units }) => {
      const line = left.get(orderItemId);
      if (!line) return [];
      const quantity = Math.min(units, line.quantity);
      line.quantity -= quantity;
      return [{ ...line, quantity }];
    });
    const shippedAt = formatTime(Math.min(shipTime, given.lastUpdatedTime));
    shipments.push(...movementOf(packed, { reference, occurredAt: shippedAt, warehouse: shipFromAddress?.name }));
  }
  shipments.push(...movementOf([...left.values()], { reference: 'no package', occurredAt }));
  const paid = !UNPAID.includes(given.fulfillment.fulfillmentStatus);
  return {
    orderId: given.orderId,
    events: [{ type: 'state', occurredAt, lines: linesOf(named), shipments, paid }],
    ...skusOf(all),
  };
}
