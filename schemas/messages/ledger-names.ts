import { bytes, flag, identifier, integer, type Variants } from '../../runtime/codec/shape';
import { origin } from '../../runtime/stages/origin';
import { stockMessages } from './ledger-stock';

/** What a name's partition sends to that of the SKU which it stands for. `name` is the SKU that the sender used. */
export const nameMessages = {
  /** `isNewRow` says that its snapshot had not listed this name before. */
  countByName: { ...stockMessages.count, name: identifier, isNewRow: flag, origin },
  incrementByName: { ...stockMessages.increment, name: identifier, origin },
  /** One piece of the rows that a name gives up, which are packed at `level`. See services/ledger/names/handover.ts. */
  handover: { sku: identifier, name: identifier, piece: integer, pieces: integer, level: integer, bytes },
};
export type NameMessage<T extends keyof typeof nameMessages> = Extract<Variants<typeof nameMessages>, { type: T }>;
