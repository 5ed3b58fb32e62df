import {
  added,
  flag,
  type Infer,
  identifier,
  integer,
  list,
  oneOf,
  optional,
  quantity,
  record,
  text,
  time,
} from '../../runtime/codec/shape';
import { part } from '../../schemas/messages/definition';
import { grantFields, orderEventMessage, verdict } from '../../schemas/messages/orders';

/** `request-states.ts` says what each state means, and which follows which. */
const requestState = oneOf(
  'asked',
  'short',
  'reserved',
  'backordered',
  'unmatched',
  'rejected',
  'doubted',
  'givingWay',
  'deferred',
);

const answerFields = {
  ...grantFields,
  /** Its SKU has been counted since it was answered `unmatched`. */
  counted: added(2, flag, false),
};

/** What a request for a kit or another name asks of one stocked SKU. */
const partRequest = record('PartRequest', { part, id: integer, state: requestState, ...answerFields });
export type PartRequest = Omit<Infer<typeof partRequest>, 'part'>;
export const UNANSWERED: Pick<PartRequest, keyof typeof answerFields> = {
  from: [],
  warehouses: null,
  promisedAt: null,
  counted: false,
};

/** A request for units of one line, with an outcome of its own: the first quantity, a raise, or a late payment. */
const request = record('ReservationRequest', {
  id: integer,
  quantity,
  /** The line's quantity when the request was made. The request stands for the last `quantity` units up to there. */
  upTo: quantity,
  /** The units that have not been shipped, cancelled, released or rejected. */
  open: quantity,
  /** A firm request is backordered if it is short, and never rejected. */
  firm: flag,
  state: requestState,
  published: flag,
  ...answerFields,
  /** Null for plain stock, and empty for untracked goods. */
  parts: added(2, optional(list(partRequest)), null),
  /** Which of the order's undecided groups it belongs to, if any. */
  group: added(2, optional(integer), null),
  /** Its units have moved to another warehouse since its outcome was published. */
  moved: added(2, flag, false),
});
export type ReservationRequest = Infer<typeof request>;

/** A line whose product a state has swapped is two of these, with one id. */
const line = record('Line', {
  lineId: identifier,
  sku: identifier,
  /** Each quantity that was placed, from the earliest time at which it was. Both rise along the list. */
  steps: list(record('Step', { quantity, at: time })),
  requests: list(request),
  /** How many updates the order had when units of this line were last rejected. */
  rejectedAfter: integer,
  /** Rejected units that a later state has left out, so that they are not taken off its quantity. */
  refunded: added(2, quantity, 0),
  /** The parts that it was reserved with, once the order has asked again what its SKU stands for. */
  parts: added(2, optional(list(part)), null),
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
  quantity: optional(quantity),
  warehouse: optional(identifier),
  restock: flag,
  trusted: flag,
  /** The part of `quantity` that is not restocked, although `restock` is true. */
  unsellable: added(2, quantity, 0),
});
export type Update = Infer<typeof update>;

const heldLines = list(record('HeldLine', { lineId: optional(identifier), sku: optional(identifier), quantity }));

/** All that the order held at a time. */
const amendment = record('Amendment', { at: time, lines: heldLines });
export type Amendment = Infer<typeof amendment>;

const state = record('OrderState', {
  at: time,
  /** Of the event as it was sent, to recognise a repeat by. */
  digest: text,
  lines: heldLines,
  /** Its shipments and returns. Only the state that stands keeps them. */
  movements: list(update),
  paid: optional(flag),
  expiresAt: optional(time),
});
export type OrderState = Infer<typeof state>;

/** `orderId` is the other order. Until `takenOver`, the merged order keeps its units for the one that merged it. */
const merge = record('OrderMerge', { orderId: identifier, at: time, takenOver: flag });

const resolvedDoubt = record('ResolvedDoubt', {
  lineId: identifier,
  quantity,
  verdict,
  by: text,
  reason: text,
  at: time,
});

/** Events that wait until the ledger has said which goods each of these SKUs stands for. */
const lookUp = record('LookUp', {
  events: list(orderEventMessage),
  skus: list(record('LookedUpSku', { sku: identifier, goods: optional(text) })),
});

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
  /** In order of time, and then of arrival, so the last one stands. The others say what the order held before. */
  states: added(2, list(state), []),
  orderNumber: added(2, optional(identifier), null),
  /** Whether a `placed` said that the order was not paid for. */
  placedUnpaid: added(2, flag, false),
  /** Since when the order has had an undecided all-or-nothing group. */
  groupSince: added(2, optional(time), null),
  /** The orders that this one has merged, and the order that has merged this one. */
  replaces: added(2, list(merge), []),
  replacedBy: added(2, optional(merge), null),
  resolvedDoubts: added(2, list(resolvedDoubt), []),
  /** The stocked parts of its kits, other names and untracked goods, as they were when it last asked for each. */
  definitions: added(2, list(record('OrderDefinition', { sku: identifier, parts: list(part) })), []),
  lookUp: added(2, optional(lookUp), null),
  /** The warehouse that the newest `placed` or `state` with one asks for. */
  warehouse: added(2, optional(record('AskedWarehouse', { name: identifier, at: time })), null),
  /** How many SKUs the ledger has yet to move to the warehouse that is to fill the order. */
  routing: added(2, integer, 0),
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
    states: [],
    orderNumber: null,
    placedUnpaid: false,
    groupSince: null,
    replaces: [],
    replacedBy: null,
    resolvedDoubts: [],
    definitions: [],
    lookUp: null,
    warehouse: null,
    routing: 0,
  };
}

export function newLine(lineId: string, sku: string, steps: Line['steps'] = []): Line {
  return { lineId, sku, steps, requests: [], rejectedAfter: 0, refunded: 0, parts: null };
}

/** What an update has in place of a line, if its event named none. */
export const WHOLE_ORDER = { lineId: null, sku: null, quantity: null, unsellable: 0 } as const;

/** Begins the reference of an operator's release, which is kept as a cancellation. */
export const RELEASE_REFERENCE = 'release ';
