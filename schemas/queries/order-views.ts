import { z } from 'zod';
import { ORDER_STATUSES } from './order-states';
import { stateUnits } from './search';
import { amount, flag, int, list, next, text, time } from './stock-views';

// How an order is shown. The orders service, the commands, the HTTP API and the console all take their types from here.

const orderLines = list(z.object({ lineId: text, sku: text, quantity: amount }));
const orderSummary = z.object({
  channel: text,
  orderId: text,
  status: z.enum(ORDER_STATUSES),
  placedAt: time.nullable(),
  openUnits: amount,
  warehouses: list(text).describe('Where the open units are reserved.'),
  /** The backordered lines that a person is asked to keep or reject. */
  doubted: orderLines,
  /** The open lines whose SKU had never been counted when they were ordered. */
  unmatched: orderLines,
});

const verdict = z.enum(['keep', 'reject']);
const resolvedDoubts = list(z.object({ lineId: text, quantity: amount, verdict, by: text, reason: text, at: time }));
export const order = orderSummary.extend({
  orderNumber: text.nullable(),
  warehouse: text.nullable().describe('The warehouse that the order asks for.'),
  buyer: text.nullable(),
  paid: flag,
  expiresAt: time.nullable(),
  lines: list(
    z.object({
      lineId: text,
      sku: text,
      ordered: amount,
      rejected: amount,
      cancelled: amount,
      shipped: amount,
      /** Reserved, or waiting for the ledger's answer. */
      open: amount,
      /** The rejected units that the channel has yet to refund. */
      toRefund: amount,
      states: stateUnits.describe('What has become of its units.'),
      warehouses: list(text).describe('Where they are reserved, or were shipped from.'),
      /** What the channel was told when the units were ordered. */
      outcomes: list(z.object({ quantity: amount, outcome: text })),
      parts: list(z.object({ sku: text, quantity: amount }))
        .nullable()
        .describe('What one unit takes of each stocked SKU. Empty if untracked, and null for plain stock.'),
      from: list(z.object({ warehouse: text, sku: text, quantity: amount })).describe(
        'Where the open units are reserved.',
      ),
      /** For a backorder that a delivery covers, when that is due. */
      promisedAt: time.nullable(),
    }),
  ),
  /** For each SKU that has any: the units put back on the shelf, and those on sale on a carrier's word. */
  returns: list(z.object({ sku: text, restocked: amount, announced: amount })),
  events: list(
    z.object({
      type: text,
      occurredAt: time,
      reference: text.nullable(),
      lineId: text.nullable(),
      sku: text.nullable(),
      /** Null for an event with no lines. */
      quantity: amount.nullable(),
      warehouse: text.nullable(),
      stated: flag.describe('The newest state lists it. The two accounts of a line are not added.'),
    }),
  ),
  /** The orders that this one has merged, and the one that has merged it. */
  replaces: list(text),
  replacedBy: text.nullable(),
  resolvedDoubts,
});
export const resolvedDoubt = z.object({ resolved: resolvedDoubts, order });
export const orderPage = z.object({ orders: list(orderSummary), next });
const holder = orderSummary.extend({ units: amount.describe('What it reserves of the SKU, in kits too.') });
export const holders = z.object({
  orders: list(holder),
  total: int.describe('How many there are, whatever the `limit`.'),
});
const rejectionReason = z.object({ lineId: text, sku: text, at: time, units: amount, why: text });
export const orderRejectionReasons = z.object({ rejections: list(rejectionReason) });

export type RejectionReason = z.infer<typeof rejectionReason>;
export type Holder = z.infer<typeof holder>;
export type Holders = z.infer<typeof holders>;
export type OrderSummary = z.infer<typeof orderSummary>;
export type OrderView = z.infer<typeof order>;
export type OrderLineView = OrderView['lines'][number];
export type OrderEventView = OrderView['events'][number];
export type LineUnits = OrderSummary['doubted'][number];
export type ResolvedDoubt = OrderView['resolvedDoubts'][number];
