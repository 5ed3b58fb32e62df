/** Shopify's fulfilments and refunds, which come both inside an order and in deliveries of their own. */
import { z } from 'zod';
import { groupBy } from '../../runtime/collections';
import { formatTime } from '../../runtime/wire/time';
import { id, type Line, type Movement, movementOf, name, time } from '../shop';

const product = z.object({ sku: name, gift_card: z.boolean().nullish() });
export const lineItem = product.extend({ id, quantity: z.number() });

export const fulfilment = z.object({
  id,
  status: z.string(),
  created_at: time,
  location_id: id.nullish(),
  line_items: z.array(lineItem),
});

const refundLine = z.object({
  line_item_id: id,
  quantity: z.number(),
  restock_type: z.string().nullish(),
  location_id: id.nullish(),
  line_item: product.extend({ fulfillment_status: z.string().nullish(), fulfillable_quantity: z.number().nullish() }),
});

export const refund = z.object({
  id,
  created_at: time,
  /** Set on the refund of a return. */
  return: z.unknown().optional(),
  refund_line_items: z.array(refundLine).default([]),
});

export type Refund = z.output<typeof refund>;
export type RefundLine = z.output<typeof refundLine>;

/** A gift card may have a SKU, but it is not stock. */
export function stockLines(items: readonly z.output<typeof lineItem>[]): Line[] {
  return items.flatMap(({ id: lineId, sku, quantity, gift_card: isGiftCard }) =>
    sku === null || isGiftCard ? [] : { lineId, sku, quantity },
  );
}

/** A location's id stands for the warehouse that has it as an alias. */
export function shipmentOf(parcel: z.output<typeof fulfilment>): Movement[] {
  return movementOf(stockLines(parcel.line_items), {
    reference: `fulfillment-${parcel.id}`,
    occurredAt: formatTime(parcel.created_at),
    warehouse: parcel.location_id,
  });
}

/** Whether a refund puts shipped units back on the shelf. */
export function isRestocked({ restock_type: restock, line_item: line }: RefundLine): boolean {
  return restock === 'return' || (restock === 'legacy_restock' && Boolean(line.fulfillment_status));
}

/** One for each location that the refund restocks. */
export function returnsOf(made: Refund): Movement[] {
  const byLocation = groupBy(made.refund_line_items.filter(isRestocked), (line) => line.location_id ?? null);
  return [...byLocation].flatMap(([warehouse, lines], index) =>
    movementOf(refundedLines(lines), {
      reference: index === 0 ? `refund-${made.id}` : `refund-${made.id}-${warehouse}`,
      occurredAt: formatTime(made.created_at),
      warehouse,
    }),
  );
}

export function refundedLines(lines: readonly RefundLine[]): Line[] {
  return stockLines(
    lines.map(({ line_item_id, line_item, quantity }) => ({ ...line_item, id: line_item_id, quantity })),
  );
}
