import {
  added,
  flag,
  type Infer,
  identifier,
  integer,
  list,
  optional,
  quantity,
  record,
  text,
  time,
  type Variants,
} from '../../runtime/codec/shape';

/** Units that left or came back at one time. The warehouse is the one that the event named, known or not. */
const datedUnits = record('DatedUnits', { at: time, warehouse: optional(identifier), units: quantity });
export type DatedUnits = Infer<typeof datedUnits>;

/**
 * Set while a request belongs to an all-or-nothing group that is not yet decided: a lot, a kit's line, or a
 * `cancel-order` order. It is the group's age. What such a request is granted is tentative, and a short request that it would cover waits.
 */
const groupSince = added(2, optional(time), null);

const reservationRequest = record('ReservationRequest', {
  id: integer,
  units: quantity,
  /** A firm request is reserved even if it is short. */
  firm: flag,
  /** Which of its order's undecided groups it belongs to, if any. */
  group: added(2, optional(integer), null),
});

const demand = record('Demand', {
  channel: identifier,
  orderId: identifier,
  sku: identifier,
  /** The units that should stay reserved for requests that are no longer listed. */
  reserved: quantity,
  /** Requests that await an answer, that were granted to a group which is not yet decided, or that are in doubt. */
  requests: list(reservationRequest),
  shipments: list(datedUnits),
  returns: list(datedUnits),
  /** Returns that a trusted carrier has announced, and that have not come yet. */
  announced: list(datedUnits),
  /** When the order will be forgotten, once it has closed. */
  keepUntil: optional(time),
  groupSince,
  /** When the order was placed, if that is known. A pick from before then was not for this order. */
  placedAt: added(2, optional(time), null),
  /** Units that were cancelled and cannot be sold again. They leave the shelf as a shipment does. */
  writeOffs: added(2, list(datedUnits), []),
  /** Orders of the same channel that this one has merged. Its new requests take over what those reserve. */
  replaces: added(2, list(identifier), []),
  /** The warehouse that the order asks for, which comes first for its new requests. */
  warehouse: added(2, optional(identifier), null),
});
export type Demand = Infer<typeof demand>;

export const repair = record('OrderRepair', { by: text, reason: text });
export type Repair = Infer<typeof repair>;

export const orderMessages = {
  /**
   * Reserves a lot's units of one SKU from shared stock, or none. The ledger replies with `assetsAnswer`. The same
   * message with no `groupSince` confirms a tentative hold, and is answered again.
   */
  holdAssets: { holdId: identifier, sku: identifier, quantity, groupSince },
  /** Releases whatever a hold that is not under an order still reserves. */
  releaseAssets: { holdId: identifier, sku: identifier },
  /** Puts what a hold reserves under the winner's order. */
  adoptHold: { holdId: identifier, sku: identifier, orderId: identifier },
  /** The reverse of `adoptHold`, for what the order still reserves. The ledger replies with `handedBack`. */
  handBack: { holdId: identifier, sku: identifier, orderId: identifier },
  /**
   * Everything that one order wants of one SKU. The ledger books the difference from what it has booked, and replies
   * to each request with `requestAnswered`. `first` says that nothing has been booked, which saves looking.
   */
  demand: { demand, first: flag, occurredAt: time, repair: optional(repair) },
};
export type OrderMessage<T extends keyof typeof orderMessages = keyof typeof orderMessages> = Extract<
  Variants<typeof orderMessages>,
  { type: T }
>;
