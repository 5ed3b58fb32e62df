import { z } from 'zod';
import { checked } from '../../services/gateway/route';
import { about, type Item, id, item, type News, type Shop, type ShopEvent, sku, withoutSku } from '../shop';

const fulfilment = z.object({ id, status: z.string(), created_at: z.string(), line_items: z.array(item) });

const refundLine = z.object({
  line_item_id: id,
  quantity: z.number(),
  restock_type: z.string().nullish(),
  line_item: z.object({ sku, fulfillment_status: z.string().nullish(), fulfillable_quantity: z.number().nullish() }),
});
const refund = z.object({ id, created_at: z.string(), refund_line_items: z.array(refundLine).default([]) });

const order = z.object({
  id,
  email: z.string().nullish(),
  created_at: z.string(),
  updated_at: z.string().nullish(),
  cancelled_at: z.string().nullish(),
  financial_status: z.string().nullish(),
  line_items: z.array(item.extend({ current_quantity: z.number().nullish() })),
  fulfillments: z.array(fulfilment).default([]),
  refunds: z.array(refund).default([]),
});

type Order = z.output<typeof order>;
type RefundLine = z.output<typeof refundLine>;

export const shopify: Shop = {
  name: 'Shopify',
  signatureHeader: 'X-Shopify-Hmac-Sha256',
  topicHeader: 'X-Shopify-Topic',
  translate(topic, payload): News | null {
    // `orders/edited` names no SKUs, and `orders/updated` follows it with the whole order.
    if (/^orders\/(create|updated|paid|cancelled|(partially_)?fulfilled)$/.test(topic)) {
      return fromOrder(checked(order, payload));
    }
    if (topic === 'refunds/create') {
      const made = checked(refund.extend({ order_id: id }), payload);
      return { orderId: made.order_id, events: refunded(made), linesWithoutSku: [] };
    }
    if (topic === 'fulfillments/create' || topic === 'fulfillments/update') {
      const made = checked(fulfilment.extend({ order_id: id }), payload);
      const events = made.status === 'success' ? moved('shipped', made) : [];
      return { orderId: made.order_id, events, linesWithoutSku: [] };
    }
    return null;
  },
};

function fromOrder(whole: Order): News {
  const { created_at: createdAt, cancelled_at: cancelledAt, fulfillments, line_items: items } = whole;
  // A shipment cannot be taken back. So a cancelled one is booked out and in at one instant, and reserved again.
  const undone = fulfillments.filter(({ status }) => status === 'cancelled');
  const again = undone.flatMap((each) => each.line_items);
  const events: ShopEvent[] = [
    ...fulfillments.filter(({ status }) => status === 'success').flatMap((each) => moved('shipped', each)),
    ...undone.flatMap((each) => [...moved('shipped', each), ...moved('returned', each)]),
    ...whole.refunds.flatMap(refunded),
    ...about(editedOut(whole), { type: 'cancelled', reference: 'edits', occurredAt: whole.updated_at ?? createdAt }),
  ];
  if (cancelledAt) events.push({ type: 'cancelled', reference: 'order', occurredAt: cancelledAt });
  const placed = about([...items, ...again], { type: 'placed', occurredAt: createdAt, buyer: whole.email });
  if (placed.length > 0 && whole.financial_status === 'paid') events.push({ type: 'paid', occurredAt: createdAt });
  return { orderId: whole.id, events: [...events, ...placed], linesWithoutSku: withoutSku(items) };
}

function moved(type: 'shipped' | 'returned', parcel: z.output<typeof fulfilment>): ShopEvent[] {
  return about(parcel.line_items, { type, reference: `fulfillment-${parcel.id}`, occurredAt: parcel.created_at });
}

function refunded(made: z.output<typeof refund>): ShopEvent[] {
  return (['cancelled', 'returned'] as const).flatMap((type) => {
    const lines = made.refund_line_items.filter((line) => effectOf(line) === type);
    const items = lines.map(({ line_item_id, line_item, quantity }) => ({
      id: line_item_id,
      sku: line_item.sku,
      quantity,
    }));
    return about(items, { type, reference: `refund-${made.id}`, occurredAt: made.created_at });
  });
}

/** Null for money that goes back while the goods stay where they are. */
function effectOf({ restock_type: restock, line_item: line }: RefundLine): 'cancelled' | 'returned' | null {
  if (restock === 'return') return 'returned';
  if (restock === 'cancel' || !line.fulfillment_status) return 'cancelled';
  if (restock === 'legacy_restock') return 'returned';
  // While part of the line is still to ship, the refund may be for the part that has, so the rest stays reserved.
  return line.fulfillable_quantity === 0 ? 'cancelled' : null;
}

/** `quantity` never falls. These are the units that the order has lost, beyond those that its refunds account for. */
function editedOut({ line_items: items, refunds, cancelled_at: cancelledAt }: Order): Item[] {
  if (cancelledAt) return [];
  const units = new Map<string, number>();
  for (const { line_item_id: lineId, quantity } of refunds.flatMap((each) => each.refund_line_items)) {
    units.set(lineId, quantity + (units.get(lineId) ?? 0));
  }
  return items.map((line) => ({
    ...line,
    quantity: line.quantity - (line.current_quantity ?? line.quantity) - (units.get(line.id) ?? 0),
  }));
}
