import { z } from 'zod';
import { formatTime } from '../../runtime/wire/time';
import { MINUTE_MS } from '../../schemas/values';
import type { OrderPage } from '../marketplace/marketplace';
import { type PulledOrder, type UnreadableOrder, unreadable } from '../marketplace/pulled-order';
import { type ShopEvent, time } from '../shop';
import { type Admin, allOf, gid, PAGE_INFO, pageOf, pagesOf } from './admin-api';
import { asWebhook, fetchOrder } from './order-query';
import { orderState } from './order-state';
import { globalId, RESTOCKED, restockedReturns } from './restocked-returns';

/** Shopify's search can lag behind its orders. */
const OVERLAP_MS = 5 * MINUTE_MS;
/** Times are whole seconds, so an order that was read this soon after a change may change again under the same time. */
const SAME_SECOND_MS = 2000;

const CHANGED_ORDERS = {
  query: `query ChangedOrders($filter: String!, $after: String) {
    orders(first: 100, after: $after, query: $filter, sortKey: UPDATED_AT) {
      ${PAGE_INFO} nodes { id updatedAt displayFulfillmentStatus }
    }
  }`,
  points: 102,
  data: z.object({ orders: pageOf(z.object({ id: globalId, updatedAt: time, displayFulfillmentStatus: z.string() })) }),
};

const returned = z.object({ reverseFulfillmentOrders: z.object({ nodes: z.array(z.object({ id: z.string() })) }) });
const RETURNS = {
  query: `query Returns($id: ID!, $after: String) {
    order(id: $id) { returns(first: 5, after: $after) { ${PAGE_INFO} nodes { reverseFulfillmentOrders(first: 10) { nodes { id } } } } }
  }`,
  points: 70,
  data: z.object({ order: z.object({ returns: pageOf(returned) }) }),
};
const RESTOCKED_LINES = {
  query: RESTOCKED,
  points: 260,
  data: z.object({ reverseFulfillmentOrder: z.object({ lineItems: pageOf(z.unknown()) }) }),
};

export type OrderOptions = Readonly<{ withEmail: boolean; withReturns: boolean }>;

export class OrderSearch {
  /** When each order within the overlap had last changed, as of its last fetch. */
  private readonly fetched = new Map<string, number>();

  constructor(
    private readonly admin: Admin,
    private readonly date: () => number,
  ) {}

  async *pages(cursor: string | null, options: OrderOptions): AsyncIterable<OrderPage> {
    const since = Number(cursor) - OVERLAP_MS;
    const filter = cursor === null ? 'status:open' : `updated_at:>='${formatTime(since)}'`;
    let began: number | undefined;
    for (const [id, updatedAt] of this.fetched) if (updatedAt < since) this.fetched.delete(id);
    for await (const found of pagesOf(async (after) => (await this.admin(CHANGED_ORDERS, { filter, after })).orders)) {
      const searchedAt = this.date();
      began ??= searchedAt;
      const wanted = found.filter(({ id, updatedAt, displayFulfillmentStatus: status }) =>
        cursor === null ? status !== 'FULFILLED' : this.fetched.get(id) !== updatedAt,
      );
      for (const { id, updatedAt } of wanted) {
        yield { orders: await this.pull(id, options).catch((error) => [unreadable(id, error)]) };
        // The order is in the log by now, or this would not have been resumed.
        if (searchedAt >= updatedAt + SAME_SECOND_MS) this.fetched.set(id, updatedAt);
      }
    }
    yield { orders: [], cursor: String(began) };
  }

  private async pull(orderId: string, options: OrderOptions): Promise<(PulledOrder | UnreadableOrder)[]> {
    const order = await fetchOrder(this.admin, orderId, options.withEmail);
    if (!order) return [];
    const { events } = orderState(asWebhook(order));
    const restocked = options.withReturns && order.returnStatus !== 'NO_RETURN' ? await this.restocked(orderId) : [];
    return [
      { orderId, events: [...events, ...restocked], skus: order.lineItems.nodes.flatMap(({ sku }) => sku ?? []) },
    ];
  }

  /** A return can restock goods with no refund, which the order itself does not show. */
  private async restocked(orderId: string): Promise<ShopEvent[]> {
    const { admin } = this;
    const returns = await allOf(
      async (after) => (await admin(RETURNS, { id: gid('Order', orderId), after })).order.returns,
    );
    const nodes: unknown[] = [];
    for (const { id } of returns.flatMap(({ reverseFulfillmentOrders }) => reverseFulfillmentOrders.nodes)) {
      nodes.push(
        ...(await allOf(
          async (after) => (await admin(RESTOCKED_LINES, { id, after })).reverseFulfillmentOrder.lineItems,
        )),
      );
    }
    const report = restockedReturns([{ order: { legacyResourceId: orderId }, lineItems: { nodes } }]);
    return 'events' in report ? [...report.events] : [];
  }
}
