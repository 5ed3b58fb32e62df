/** A shop's orders, as Shopify's Admin API shows and changes them. */
import { z } from 'zod';
import type { Shop, ShopLine, ShopOrder } from './shop';

export const LOCATION = 'gid://shopify/Location/71';
const LINES_PER_PAGE = 25;
const SEARCH_LAG_MS = 5000;

export const numberOf = (gid: string): string => gid.slice(gid.lastIndexOf('/') + 1);
const wholeSeconds = (time: number): number => time - (time % 1000);
const iso = (time: number | null): string | null =>
  time === null ? null : new Date(time).toISOString().replace(/\.\d+/, '');

export type Page = Readonly<{ pageInfo: { hasNextPage: boolean; endCursor: string | null }; nodes: unknown[] }>;

/** `items` are in the order of their keys, and a cursor is the last key that was given. */
export function pageOf<T>(
  items: readonly T[],
  size: number,
  after: unknown,
  keyOf: (item: T) => string,
  show: (item: T) => unknown,
): Page {
  const rest = typeof after === 'string' ? items.filter((item) => keyOf(item) > after) : items;
  const last = rest[Math.min(size, rest.length) - 1];
  return {
    pageInfo: { hasNextPage: rest.length > size, endCursor: last ? keyOf(last) : null },
    nodes: rest.slice(0, size).map(show),
  };
}

export function searchOrders(shop: Shop, filter: string, after: unknown): Page {
  const since = Date.parse(/^updated_at:>='(.+)'$/.exec(filter)?.[1] ?? '');
  if (filter !== 'status:open' && Number.isNaN(since)) throw new Error(`the filter ${filter} is not known`);
  const matches = ({ status, updatedAt }: ShopOrder): boolean =>
    filter === 'status:open' ? status !== 'cancelled' : wholeSeconds(updatedAt) >= since;
  const keyOf = ({ updatedAt, id }: ShopOrder): string => `${wholeSeconds(updatedAt)}/${id.padStart(12, '0')}`;
  const found = [...shop.orders.values()].filter(
    (order) => matches(order) && order.placedAt <= shop.now() - SEARCH_LAG_MS,
  );
  found.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  return pageOf(found, Math.min(100, shop.pageSize), after, keyOf, ({ id, updatedAt, status }) => ({
    id: `gid://shopify/Order/${id}`,
    updatedAt: iso(updatedAt),
    displayFulfillmentStatus: status === 'shipped' ? 'FULFILLED' : 'UNFULFILLED',
  }));
}

function linePage(shop: Shop, { lines }: ShopOrder, after: unknown, show: (line: ShopLine) => unknown): Page {
  return pageOf(lines, Math.min(LINES_PER_PAGE, shop.pageSize), after, ({ id }) => id.padStart(12, '0'), show);
}

export function linesOf(shop: Shop, order: ShopOrder, after: unknown): Page {
  return linePage(shop, order, after, ({ id, sku, quantity, refunded }) => {
    const currentQuantity = order.status === 'cancelled' ? 0 : quantity - refunded;
    const unfulfilledQuantity = order.status === 'shipped' ? 0 : currentQuantity;
    return {
      id: `gid://shopify/LineItem/${id}`,
      sku,
      isGiftCard: false,
      quantity,
      currentQuantity,
      unfulfilledQuantity,
    };
  });
}

export function shippedLinesOf(shop: Shop, order: ShopOrder, after: unknown): Page {
  return linePage(shop, order, after, ({ id, quantity, refunded }) => ({
    quantity: quantity - refunded,
    lineItem: { id: `gid://shopify/LineItem/${id}` },
  }));
}

export function showOrder(shop: Shop, order: ShopOrder): unknown {
  const { id, shippedAt } = order;
  const parcel = {
    id: `gid://shopify/Fulfillment/${id}`,
    status: 'SUCCESS',
    createdAt: iso(shippedAt),
    location: { id: LOCATION },
  };
  const refunds = shop.refunds.filter(({ orderId }) => orderId === id);
  return {
    id: `gid://shopify/Order/${id}`,
    name: `#${id}`,
    createdAt: iso(order.placedAt),
    updatedAt: iso(order.updatedAt),
    cancelledAt: iso(order.cancelledAt),
    closedAt: null,
    displayFinancialStatus: order.paidAt === null ? 'PENDING' : 'PAID',
    returnStatus: 'NO_RETURN',
    retailLocation: null,
    lineItems: linesOf(shop, order, null),
    fulfillments: shippedAt === null ? [] : [{ ...parcel, fulfillmentLineItems: shippedLinesOf(shop, order, null) }],
    refunds: refunds.map(({ lineId, quantity, reference, at }, index) => ({
      id: `gid://shopify/Refund/${id}${index}`,
      createdAt: iso(at),
      note: reference,
      refundLineItems: {
        pageInfo: { hasNextPage: false, endCursor: null },
        nodes: [
          { quantity, restockType: 'NO_RESTOCK', location: null, lineItem: { id: `gid://shopify/LineItem/${lineId}` } },
        ],
      },
    })),
  };
}

export function cancelOrder(shop: Shop, order: ShopOrder, query: string): unknown {
  if (order.status === 'cancelled')
    return { orderCancelUserErrors: [{ message: 'Cannot cancel an order that has already been canceled' }] };
  if (!query.includes('restock: false')) throw new Error('the cancellation would put its units back on sale');
  shop.cancelThroughApi(order, false);
  return { orderCancelUserErrors: [] };
}

export const SUGGESTED_REFUND = {
  suggestedTransactions: [
    {
      gateway: 'bogus',
      parentTransaction: { id: 'gid://shopify/OrderTransaction/1' },
      amountSet: { presentmentMoney: { amount: '9.5', currencyCode: 'EUR' } },
    },
  ],
};

const refundInput = z.object({
  orderId: z.string(),
  note: z.string(),
  refundLineItems: z.tuple([
    z.object({ lineItemId: z.string(), quantity: z.int(), restockType: z.literal('NO_RESTOCK') }),
  ]),
  transactions: z.array(z.object({ kind: z.literal('REFUND'), parentId: z.string() })).min(1),
});

export function refundOrder(shop: Shop, input: unknown): unknown {
  const { orderId, note, refundLineItems } = refundInput.parse(input);
  const [{ lineItemId, quantity }] = refundLineItems;
  const order = shop.orders.get(numberOf(orderId));
  const line = order?.lines.find(({ id }) => id === numberOf(lineItemId));
  if (!order || !line || quantity > line.quantity - line.refunded) {
    return { userErrors: [{ message: 'Quantity cannot refund more items than were purchased' }] };
  }
  shop.refund(order, line, quantity, note);
  return { userErrors: [] };
}
