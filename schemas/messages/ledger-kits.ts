import {
  flag,
  type Infer,
  identifier,
  integer,
  list,
  quantity,
  record,
  time,
  type Variants,
} from '../../runtime/codec/shape';

/** What a stocked SKU allows the kits and names that stand for it. */
export const partStock = record('PartStock', {
  /** False until a warehouse has counted or moved it. */
  reported: flag,
  spare: quantity,
  /**
   * Its exact availability after its buffer, whether or not it is listed there, and before the channel's own limit.
   * It is `stocked` once it is reported, or while the channel sells a delivery of it ahead.
   */
  channels: list(record('PartAvailability', { channel: identifier, available: quantity, stocked: flag })),
});
export type PartStock = Infer<typeof partStock>;

/** What the ledger's partitions tell one another about parts. A partition subscribes once for all of its kits. */
export const kitMessages = {
  subscribe: { sku: identifier, partition: integer },
  unsubscribe: { sku: identifier, partition: integer },
  /** It travels on both inboxes, so the version says which is the newer. */
  partChanged: { sku: identifier, version: integer, stock: partStock, causedAt: time },
};
export type KitMessage<T extends keyof typeof kitMessages> = Extract<Variants<typeof kitMessages>, { type: T }>;
