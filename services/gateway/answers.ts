import { z } from 'zod';
import { SNAPSHOT_STATES } from '../../schemas/queries/snapshots';
import {
  amount,
  byName,
  currentStock,
  flag,
  int,
  level,
  list,
  next,
  place,
  text,
  time,
} from '../../schemas/queries/stock-views';
import { LOT_STATUSES } from '../../schemas/topics/settlement';

// Each route's result must fit its schema here to compile. The console takes its types from the same schemas.

const position = { ...place, ...level };

export const stock = z.union([
  currentStock,
  z.object({ sku: text, ...level, available: z.null(), positions: list(z.object(position)) }),
]);
export const stockPage = z.object({ stock: list(currentStock), next });

const behind = flag.describe('The changelog has not caught up, so the newest entries may be missing.');
const entry = { type: text, quantity: amount, cause: text, reference: text.nullable(), reason: text.nullable() };
const signed = {
  onHandChange: amount.describe('The signed units by which it moved on hand.'),
  reservedChange: amount,
};
export const history = z.object({
  sku: text,
  total: int,
  entries: list(z.object({ number: int, ...position, ...entry, ...signed, occurredAt: time, bookedAt: time })),
  next: int.nullable(),
  behind,
});
const range = { low: amount.describe('The least on hand since the point before.'), high: amount };
export const series = z.object({ sku: text, points: list(z.object({ bookedAt: time, ...level, ...range })), behind });

export { delivery, deliveryPage } from '../../schemas/queries/delivery-views';
export { order, orderPage, resolvedDoubt } from '../../schemas/queries/order-views';
export { explanation } from '../../schemas/queries/stock-views';

const lotSummary = z.object({
  lotId: text,
  status: z.enum(LOT_STATUSES),
  seller: text,
  currency: text,
  decimals: int.describe('Money is in minor units. This is how many digits of them follow the point.'),
  startPrice: int,
  endsAt: time,
  closedAt: time.nullable(),
  leader: z.object({ bidder: text, amount: int }).nullable(),
  winner: text.nullable(),
  price: int.nullable().describe('Null unless it has been won. A sale that was undone keeps its price.'),
  escrow: text.nullable(),
  reservePrice: int.nullable(),
  amountDue: int.describe("The price plus the buyer's fees."),
  paid: int,
  owed: int.describe('What the winner has yet to pay.'),
  payBy: time.nullable().describe('When an escrow that is still short is cancelled.'),
  platformFee: int,
  fees: list(z.object({ name: text, payer: z.enum(['buyer', 'seller']), amount: int })),
  sellerPayout: int,
  assets: list(z.object({ sku: text, quantity: int, state: text })),
});
export const lot = lotSummary.extend({
  bids: list(z.object({ eventId: text, bidder: text, amount: int, occurredAt: time, verdict: text })),
  audit: list(z.object({ step: int, at: time, action: text, detail: text })),
});
export const lotPage = z.object({ lots: list(lotSummary), next });

export const snapshot = z.object({
  snapshotId: text,
  ...place,
  state: z.enum(SNAPSHOT_STATES),
  rows: int,
  declaredRows: int.nullable(),
  stocked: int,
  omitted: int,
  zeroed: int,
  problem: text.nullable(),
  warning: text.nullable().describe('Why its rows look wrong.'),
  drifted: int.describe('How many of its counts differ from the book.'),
  supersededBy: text.nullable().describe('For one that waits: a newer complete snapshot of the same stock.'),
  decision: z.object({ by: text, reason: text }).nullable(),
  undoable: flag,
  undo: z.object({ by: text, reason: text, restored: int }).nullable(),
  countedAt: time.nullable(),
  startedAt: time,
  finishedAt: time.nullable(),
});
export const snapshots = z.object({ snapshots: list(snapshot) });
const snapshotSkus = {
  wouldZero: list(z.object({ sku: text, units: amount })),
  drift: list(z.object({ sku: text, level: amount, book: amount })),
};
export const snapshotDetails = z.object({ snapshots: list(snapshot.extend(snapshotSkus)) });

const about = text.nullable();
const concern = { sku: about, warehouse: about, channel: about, orderId: about, lotId: about, snapshotId: about };
export const alert = z.object({ id: text, kind: text, raisedAt: time, message: text, ...concern });
export const alerts = z.object({ alerts: list(alert) });

export const retried = z.object({ retried: int, skipped: int });
export const discarded = z.object({ discarded: int });

export const status = z.object({
  channels: list(text),
  timeZone: text,
  received: byName.describe('How many records each inbound topic has ever had.'),
  services: list(
    z.object({
      service: text,
      replicas: int,
      lag: int,
      busy: flag,
      topics: byName,
      halted: list(z.object({ service: text, partition: int, reason: text })),
    }),
  ),
});

const measure = z.object({
  value: z.number().nullable().describe('Null while nothing has been measured, or its service is down.'),
  aim: z.number(),
  state: z.enum(['met', 'missed', 'unmeasured', 'unavailable']),
});
export const health = z.object({
  conflictRate: measure,
  syncLatencyP99Seconds: measure,
  strandedReservations: measure,
  driftRatio: measure,
  orders: z.object({ open: int, lines: int, conflicts: int }).nullable(),
  stock: z
    .object({
      skus: int,
      bookUnits: amount,
      driftUnits: amount,
      channels: list(z.object({ channel: text, offeredUnits: amount, bufferedUnits: amount, hiddenSkus: int })),
    })
    .nullable(),
  channels: list(
    z.object({ channel: text, state: text, p99LatencyMs: z.number().nullable(), lastError: about }),
  ).nullable(),
});

export const change = z.object({
  sku: text,
  channel: text,
  delta: int,
  available: int,
  version: int,
  causedAt: time,
  exact: text.nullable(),
});
export const accepted = z.object({ accepted: int.describe('How many events are now in the log.') });
export const delivered = accepted.extend({ ignored: list(text).describe('What was left out, and why.') });
