import {
  flag,
  type Infer,
  identifier,
  integer,
  list,
  optional,
  quantity,
  record,
  time,
  type Variants,
} from '../../runtime/codec/shape';
import { origin } from '../../runtime/stages/origin';
import { deliveryEventType } from '../topics/deliveries';

/** `listing` is a hash of its event's SKUs. It tells two names in one event from a repeat under another name. */
const factLine = record('FactLine', { sku: identifier, quantity, listing: integer });
export type FactLine = Infer<typeof factLine>;

/** An event of `stock.deliveries`, with its warehouses under their own names and each SKU named once. */
export const deliveryFact = record('DeliveryFact', {
  type: deliveryEventType,
  to: identifier,
  from: optional(identifier),
  dueAt: optional(time),
  reference: optional(identifier),
  at: time,
  /** `at`, or the time at which the event reached the log if that is earlier. */
  movedAt: time,
  lines: optional(list(factLine)),
});
export type DeliveryFact = Infer<typeof deliveryFact>;

export const movedUnitsFields = { at: time, warehouse: identifier, units: quantity };
const movedUnits = record('MovedUnits', movedUnitsFields);
export type MovedUnits = Infer<typeof movedUnits>;

/** All that a delivery's events say about one of its SKUs. */
export const lineState = record('DeliveryLineState', {
  deliveryId: identifier,
  /** The SKU that books it, whichever of its names the events use. */
  sku: identifier,
  to: identifier,
  transfer: flag,
  /** The units that are to come in all, and since when they have been announced. */
  announced: quantity,
  since: time,
  dispatched: quantity,
  dueAt: optional(time),
  closedAt: optional(time),
  departures: list(movedUnits),
  receipts: list(movedUnits),
});
export type LineState = Infer<typeof lineState>;

/** `arrived` includes what counts have shown. `noted` is set for a kit or untracked goods, which have no stock. */
export const lineProgress = record('LineProgress', {
  incoming: quantity,
  arrived: quantity,
  lost: quantity,
  noted: flag,
});
export type LineProgress = Infer<typeof lineProgress>;

const line = { deliveryId: identifier, sku: identifier };

/** A delivery is kept by the partition that owns its id, and each of its lines by the partition that owns the SKU. */
export const deliveryMessages = {
  deliveryEvent: { deliveryId: identifier, fact: deliveryFact },
  /** To the SKU, which books the difference from the last state. With none, it takes everything back. */
  deliveryLine: { ...line, state: optional(lineState), origin: optional(origin) },
  /** To the SKU, when the delivery expires. What was booked stays. */
  deliveryExpired: line,
  /** To the delivery. */
  deliveryProgress: { ...line, progress: lineProgress },
  /** To the delivery: `sku` is another name for `sameAs`, and has booked nothing. */
  deliveryRedirect: { ...line, sameAs: identifier },
};
export type DeliveryMessage<T extends keyof typeof deliveryMessages = keyof typeof deliveryMessages> = Extract<
  Variants<typeof deliveryMessages>,
  { type: T }
>;
