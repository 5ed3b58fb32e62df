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
  variants,
} from '../../runtime/codec/shape';
import { packedTopic } from '../../runtime/topic';
import { lotAsset } from '../topics/inbound';
import { definition } from './definition';
import { repair } from './ledger-orders';

const order = { channel: identifier, orderId: identifier };

/**
 * - `short` is not yet a rejection: the orders service may know by now that the line has shipped.
 * - `doubted` is backordered because the stock may be there after all. `reserved` follows if stock comes to cover it.
 * - `giveWay` says that the request goes on waiting for an older group, so its own group must hold nothing meanwhile.
 */
const requestAnswer = oneOf('reserved', 'backordered', 'unmatched', 'short', 'doubted', 'giveWay');
export type RequestAnswer = Infer<typeof requestAnswer>;

/** `unsellable` is the part of a return's or cancellation's `quantity` that the line itself says not to restock. */
const eventLine = record('EventLine', {
  lineId: optional(identifier),
  sku: optional(identifier),
  quantity,
  unsellable: added(2, quantity, 0),
});
export type EventLine = Infer<typeof eventLine>;

/** A shipment or a return that a `state` lists. */
const movement = record('EventMovement', {
  kind: oneOf('shipped', 'returned'),
  reference: optional(identifier),
  at: time,
  warehouse: optional(identifier),
  lines: list(eventLine),
});
export type EventMovement = Infer<typeof movement>;

export const verdict = oneOf('keep', 'reject');

const eventFields = {
  ...order,
  kind: oneOf('placed', 'paid', 'cancelled', 'shipped', 'return_announced', 'returned', 'amended', 'state'),
  occurredAt: time,
  lines: list(eventLine),
  /** Why lines were left out. They travel on, so that the record is dead-lettered once, with all its faults. */
  faults: list(text),
  reference: optional(identifier),
  warehouse: optional(identifier),
  buyer: optional(text),
  accepted: flag,
  expiresAt: optional(time),
  restock: flag,
  trusted: flag,
  movements: added(2, list(movement), []),
  paid: added(2, optional(flag), null),
  replaces: added(2, list(identifier), []),
  orderNumber: added(2, optional(identifier), null),
  /** Set once the event has waited for the ledger to say what its SKUs stand for. */
  lookedUp: added(2, flag, false),
};
export const orderEventMessage = record('OrderEventMessage', eventFields);
export type OrderEventMessage = Infer<typeof orderEventMessage>;

/** Reserved units in one warehouse. `own` units are the channel's own stock, and the others are shared. */
export const source = record('Source', { warehouse: identifier, sku: identifier, units: quantity, own: flag });
export type Source = Infer<typeof source>;

/** What comes with a grant. */
export const grantFields = {
  from: added(2, list(source), []),
  /** The warehouses that could hold all the order's shared stock of the SKU, best first. Null if only the one that does. */
  warehouses: added(2, optional(list(identifier)), null),
  /** For a backorder that a delivery covers, when that is due. */
  promisedAt: added(2, optional(time), null),
};

/** The key of an order's messages is `channel/orderId`; an auction's order is `auction/<lot id>`. */
const message = variants({
  /** Makes the winner's order out of the units that the hold already reserves. Its outcomes wait for `lotPaid`. */
  lotSold: { orderId: identifier, holdId: identifier, buyer: identifier, assets: list(lotAsset), occurredAt: time },
  lotPaid: { orderId: identifier },
  /**
   * Ends the order, and hands what it still reserves back to the hold, where it stays reserved until the auctions
   * service releases or sells it. The reply is `orderProgress` with `closed` set.
   */
  lotDefaulted: { orderId: identifier },
  /** An event of `orders.events`, under its channel's own name. Each line is named once, and none means all. */
  event: eventFields,
  requestAnswered: { ...order, request: integer, answer: requestAnswer, ...grantFields },
  handedBack: { orderId: identifier },
  /** An operator's repair, which cancels whatever is open. */
  release: { ...order, commandId: identifier, repair },
  /** The order was merged into another. That says so at once, and again with `takenOver` when it has what it needs. */
  replaced: { ...order, by: identifier, occurredAt: time, takenOver: flag },
  /** An operator's answer for a line that is in doubt or, with no `lineId`, for all of them. */
  resolveDoubt: { ...order, lineId: optional(identifier), verdict, repair },
  /** An `unmatched_order` alert on its way to the first partition, which limits how many are raised. */
  unmatched: { ...order, sku: optional(identifier), message: text },
  /** The answer to a demand for a SKU with no stock of its own. Nothing is booked on it for the order. */
  defined: { ...order, sku: identifier, definition },
  /** Where all that the order reserves of a SKU is, after a change. `routed` marks the reply to `route`. */
  reservedIn: { ...order, sku: identifier, from: list(source), routed: flag },
  /** `goods` is the same text for all the names of one SKU or kit. */
  lookedUp: { ...order, sku: identifier, goods: text },
  /** A SKU that the order was told the definition of has another, or none. */
  redefined: { ...order, sku: identifier, definition: optional(definition) },
  /** A SKU that the order reserves as unmatched has had its first count. */
  counted: { ...order, sku: identifier },
});
export type OrdersMessage = Infer<typeof message>;
export type OrdersMessageOf<T extends OrdersMessage['type']> = Extract<OrdersMessage, { type: T }>;

export const ordersInbox = packedTopic('orders.inbox', message, {
  doc: "Order events and the ledger's answers, keyed by order.",
  reader: 'orders',
});

export type OrderName = Readonly<{ channel: string; orderId: string }>;

/** Chooses an order's partition, and names the order in the ledger's entries. */
export function orderKey(channel: string, orderId: string): string {
  return `${channel}/${orderId}`;
}
