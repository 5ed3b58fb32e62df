import { z } from 'zod';
import { amount, flag, list, text, time } from './stock-views';

const totals = {
  expected: amount.describe('What the newest `expected` lists.'),
  dispatched: amount,
  arrived: amount.describe('What was received, or what counts have shown to have come.'),
  incoming: amount,
  lost: amount.describe('What was dispatched and had not arrived when the delivery was closed.'),
};

const DELIVERY_STATUSES = ['expected', 'dispatched', 'overdue', 'arrived', 'closed'] as const;

export const deliverySummary = z.object({
  deliveryId: text,
  status: z.enum(DELIVERY_STATUSES),
  to: text,
  from: text.nullable(),
  dueAt: time.nullable(),
  updatedAt: time.describe('The time of its newest event.'),
  ...totals,
});
export type DeliverySummary = z.infer<typeof deliverySummary>;

export const delivery = deliverySummary.extend({
  lines: list(
    z.object({
      sku: text,
      sameAs: text.nullable().describe('The SKU that holds the stock, if this is another name for it.'),
      noted: flag.describe('The SKU is a kit or is not tracked, so the line changes no stock.'),
      ...totals,
    }),
  ),
});
export type Delivery = z.infer<typeof delivery>;

export const deliveryPage = z.object({ deliveries: list(deliverySummary), next: text.nullable() });
export type DeliveryPage = z.infer<typeof deliveryPage>;
