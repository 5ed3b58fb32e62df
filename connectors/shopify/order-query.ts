/** Fetches one order whole, in the form that a webhook has, so that both become the same `state`. */
import { z } from 'zod';
import { type Admin, allOf, gid, type Operation, PAGE_INFO, type Page, pageOf } from './admin-api';
import { globalId } from './restocked-returns';

const LINES = `lineItems(first: 25, after: $after) {
  ${PAGE_INFO} nodes { id sku isGiftCard quantity currentQuantity unfulfilledQuantity }
}`;
const SHIPPED_LINES = `fulfillmentLineItems(first: 25, after: $after) { ${PAGE_INFO} nodes { quantity lineItem { id } } }`;
const REFUNDED_LINES = `refundLineItems(first: 25, after: $after) {
  ${PAGE_INFO} nodes { quantity restockType location { id } lineItem { id } }
}`;

const reference = z.object({ id: globalId });
const lineItems = pageOf(
  reference.extend({
    sku: z.string().nullable(),
    isGiftCard: z.boolean(),
    quantity: z.int(),
    currentQuantity: z.int(),
    unfulfilledQuantity: z.int(),
  }),
);
const fulfillmentLineItems = pageOf(z.object({ quantity: z.int().nullable(), lineItem: reference }));
const refundLineItems = pageOf(
  z.object({ quantity: z.int(), restockType: z.string(), location: reference.nullable(), lineItem: reference }),
);
const dated = reference.extend({ createdAt: z.string() });
const order = dated.extend({
  name: z.string(),
  email: z.string().nullish(),
  updatedAt: z.string(),
  cancelledAt: z.string().nullable(),
  closedAt: z.string().nullable(),
  displayFinancialStatus: z.string().nullable(),
  returnStatus: z.string(),
  retailLocation: reference.nullable(),
  lineItems,
  fulfillments: z.array(dated.extend({ status: z.string(), location: reference.nullable(), fulfillmentLineItems })),
  refunds: z.array(dated.extend({ note: z.string().nullable(), refundLineItems })),
});

const ORDER = {
  query: `query Order($id: ID!, $after: String, $withEmail: Boolean!) {
    order(id: $id) {
      id name email @include(if: $withEmail) createdAt updatedAt cancelledAt closedAt displayFinancialStatus returnStatus
      retailLocation { id }
      ${LINES}
      fulfillments { id status createdAt location { id } ${SHIPPED_LINES} }
      refunds { id createdAt note ${REFUNDED_LINES} }
    }
  }`,
  points: 165,
  data: z.object({ order: z.unknown() }),
};

function morePages<T>(name: string, type: string, selection: string, node: z.ZodType<T>): Operation<{ node: T }> {
  const query = `query ${name}($id: ID!, $after: String) { node(id: $id) { ... on ${type} { ${selection} } } }`;
  return { query, points: 80, data: z.object({ node }) };
}
const MORE_LINES = morePages('MoreLines', 'Order', LINES, z.object({ lineItems }));
const MORE_SHIPPED = morePages('MoreShipped', 'Fulfillment', SHIPPED_LINES, z.object({ fulfillmentLineItems }));
const MORE_REFUNDED = morePages('MoreRefunded', 'Refund', REFUNDED_LINES, z.object({ refundLineItems }));

export type Order = z.infer<typeof order>;

/** With every page of its lists in the first. Null if it has been deleted. Throws a `ZodError` if it has a strange shape. */
export async function fetchOrder(admin: Admin, orderId: string, withEmail: boolean): Promise<Order | null> {
  const id = gid('Order', orderId);
  const found = order.nullable().parse((await admin(ORDER, { id, withEmail })).order);
  if (!found) return null;
  await complete(found.lineItems, async (after) => (await admin(MORE_LINES, { id, after })).node.lineItems);
  for (const parcel of found.fulfillments) {
    const id = gid('Fulfillment', parcel.id);
    await complete(
      parcel.fulfillmentLineItems,
      async (after) => (await admin(MORE_SHIPPED, { id, after })).node.fulfillmentLineItems,
    );
  }
  for (const refund of found.refunds) {
    const id = gid('Refund', refund.id);
    await complete(
      refund.refundLineItems,
      async (after) => (await admin(MORE_REFUNDED, { id, after })).node.refundLineItems,
    );
  }
  return found;
}

async function complete<T>(first: Page<T>, fetch: (after: string | null) => Promise<Page<T>>): Promise<void> {
  first.nodes.splice(0, Infinity, ...(await allOf(fetch, first)));
}

export function asWebhook(whole: Order): unknown {
  const shipped = whole.fulfillments.flatMap(({ status, fulfillmentLineItems: { nodes } }) =>
    status === 'SUCCESS' ? nodes : [],
  );
  const shippedIds = new Set(shipped.map(({ lineItem }) => lineItem.id));
  const lines = whole.lineItems.nodes.map((line) => ({
    id: line.id,
    sku: line.sku,
    gift_card: line.isGiftCard,
    quantity: line.quantity,
    current_quantity: line.currentQuantity,
    fulfillable_quantity: line.unfulfilledQuantity,
    fulfillment_status: shippedIds.has(line.id) ? 'fulfilled' : null,
  }));
  const byId = new Map(lines.map((line) => [line.id, line]));
  return {
    id: whole.id,
    name: whole.name,
    email: whole.email,
    created_at: whole.createdAt,
    updated_at: whole.updatedAt,
    cancelled_at: whole.cancelledAt,
    closed_at: whole.closedAt,
    financial_status: whole.displayFinancialStatus?.toLowerCase(),
    location_id: whole.retailLocation?.id,
    line_items: lines,
    fulfillments: whole.fulfillments.map(({ id, status, createdAt, location, fulfillmentLineItems: { nodes } }) => ({
      id,
      status: status.toLowerCase(),
      created_at: createdAt,
      location_id: location?.id,
      line_items: nodes.map(({ lineItem, quantity }) => ({ ...byId.get(lineItem.id), quantity: quantity ?? 0 })),
    })),
    refunds: whole.refunds.map(({ id, createdAt, refundLineItems: { nodes } }) => ({
      id,
      created_at: createdAt,
      refund_line_items: nodes.map(({ lineItem, quantity, restockType, location }) => ({
        line_item_id: lineItem.id,
        quantity,
        restock_type: restockType.toLowerCase(),
        location_id: location?.id,
        line_item: byId.get(lineItem.id),
      })),
    })),
  };
}
