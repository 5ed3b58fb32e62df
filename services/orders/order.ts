import { sum } from '../../domain/sum';
import {
  flag,
  type Infer,
  identifier,
  integer,
  list,
  oneOf,
  optional,
  record,
  text,
  time,
} from '../../runtime/codec/shape';
import { AUCTION_CHANNEL } from '../../schemas/values';

/** A request for units of one line, with an outcome of its own: the first quantity, a raise, or a late payment. */
const request = record('ReservationRequest', {
  id: integer,
  quantity: integer,
  /** The line's quantity when the request was made. The request stands for the last `quantity` units up to there. */
  upTo: integer,
  /** The units that have not been shipped, cancelled, released or rejected. */
  open: integer,
  /** A firm request is backordered if it is short, and never rejected. */
  firm: flag,
  state: oneOf('asked', 'short', 'reserved', 'backordered', 'unmatched', 'rejected'),
  published: flag,
});
export type ReservationRequest = Infer<typeof request>;

const line = record('Line', {
  lineId: identifier,
  sku: identifier,
  /** Each quantity that was placed, from the earliest time at which it was. Both rise along the list. */
  steps: list(record('Step', { quantity: integer, at: time })),
  requests: list(request),
  /** How many updates the order had when units of this line were last rejected. */
  rejectedAfter: integer,
});
export type Line = Infer<typeof line>;

/** What one event said about one line or, with no quantity, about the whole order. */
const update = record('Update', {
  kind: oneOf('shipped', 'cancelled', 'return_announced', 'returned'),
  reference: optional(identifier),
  at: time,
  /** The same time, but no later than the event's arrival. */
  movedAt: time,
  lineId: optional(identifier),
  sku: optional(identifier),
  quantity: optional(integer),
  warehouse: optional(identifier),
  restock: flag,
  trusted: flag,
});
export type Update = Infer<typeof update>;

/** All that the order held at a time. */
const amendment = record('Amendment', {
  at: time,
  lines: list(record('AmendedLine', { lineId: optional(identifier), sku: optional(identifier), quantity: integer })),
});
export type Amendment = Infer<typeof amendment>;

export const orderShape = record('Order', {
  channel: identifier,
  orderId: identifier,
  lines: list(line),
  updates: list(update),
  /** In order of time. */
  amendments: list(amendment),
  buyer: optional(text),
  accepted: flag,
  paid: flag,
  expiresAt: optional(time),
  /** `handingBack` counts the SKUs of a defaulted sale that the ledger has yet to put back under the hold. */
  lot: optional(record('OrderLot', { holdId: identifier, defaulted: flag, handingBack: integer })),
  /** A rough size in bytes, which is limited so that the row always fits in a record. */
  size: integer,
  nextRequest: integer,
  apologised: flag,
  /** Deadlines up to this time have passed, with every event that was queued before them applied. */
  checkedAt: time,
  /** Since when the order has waited for nothing but its shipment. */
  openSince: optional(time),
  stranded: flag,
  dueAt: optional(time),
  keepUntil: optional(time),
});
export type Order = Infer<typeof orderShape>;

export function newOrder(channel: string, orderId: string): Order {
  return {
    channel,
    orderId,
    lines: [],
    updates: [],
    amendments: [],
    buyer: null,
    accepted: false,
    paid: false,
    expiresAt: null,
    lot: null,
    size: 0,
    nextRequest: 0,
    apologised: false,
    // Before every time, so that even a deadline at the epoch has yet to pass.
    checkedAt: -1,
    openSince: null,
    stranded: false,
    dueAt: null,
    keepUntil: null,
  };
}

export function newLine(lineId: string, sku: string, steps: Line['steps'] = []): Line {
  return { lineId, sku, steps, requests: [], rejectedAfter: 0 };
}

export function someRequest(order: Order, test: (request: ReservationRequest) => boolean): boolean {
  return order.lines.some(({ requests }) => requests.some(test));
}

export function isUnpaidLot(order: Order): boolean {
  return order.channel === AUCTION_CHANNEL && !order.paid;
}

export function openUnits(order: Order): number {
  return sum(order.lines, (each) => sum(each.requests, (made) => made.open));
}

export function placedAt(order: Order): number | null {
  const times = order.lines.flatMap((each) => each.steps[0]?.at ?? []);
  return times.length > 0 ? Math.min(...times) : null;
}

/** When the order is released, if it is a hold that has been neither paid nor shipped. */
export function holdDeadline(order: Order): number | null {
  if (order.expiresAt === null || order.paid) return null;
  return order.updates.some((each) => each.kind === 'shipped') ? null : order.expiresAt;
}

export function hasExpired(order: Order): boolean {
  const deadline = holdDeadline(order);
  return deadline !== null && deadline <= order.checkedAt;
}
