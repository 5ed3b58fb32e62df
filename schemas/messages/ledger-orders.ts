import { flag, type Infer, identifier, integer, list, optional, record, text, time } from '../../runtime/codec/shape';

/** Units that left or came back at one time. The warehouse is the one that the event named, known or not. */
const parcel = record('Parcel', { at: time, warehouse: optional(identifier), units: integer });
export type Parcel = Infer<typeof parcel>;

const demand = record('Demand', {
  channel: identifier,
  orderId: identifier,
  sku: identifier,
  /** The units that should stay reserved for claims that have been granted. */
  reserved: integer,
  /** Claims that await their answer. A firm one is reserved even if it is short. */
  claims: list(record('OpenClaim', { id: integer, units: integer, firm: flag })),
  shipments: list(parcel),
  returns: list(parcel),
  /** Returns that a trusted carrier has announced, and that have not come yet. */
  announced: list(parcel),
  /** When the order will be forgotten, once it has closed. */
  keepUntil: optional(time),
});
export type Demand = Infer<typeof demand>;

export const repair = record('OrderRepair', { by: text, reason: text });
export type Repair = Infer<typeof repair>;

export const orderMessages = {
  /** Reserves a lot's units of one SKU from shared stock, or none. The ledger replies with `assetsAnswer`. */
  holdAssets: { holdId: identifier, sku: identifier, quantity: integer },
  /** Releases whatever a hold that is not under an order still reserves. */
  releaseAssets: { holdId: identifier, sku: identifier },
  /** Puts what a hold reserves under the winner's order. */
  adoptHold: { holdId: identifier, sku: identifier, orderId: identifier },
  /** The reverse of `adoptHold`, for what the order still reserves. The ledger replies with `handedBack`. */
  handBack: { holdId: identifier, sku: identifier, orderId: identifier },
  /**
   * Everything that one order wants of one SKU. The ledger books the difference from what it has booked, and replies
   * to each claim with `claimAnswered`. `first` says that nothing has been booked, which saves looking.
   */
  demand: { demand, first: flag, occurredAt: time, repair: optional(repair) },
};
