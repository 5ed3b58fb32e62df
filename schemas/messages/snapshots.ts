import {
  added,
  type Infer,
  identifier,
  integer,
  list,
  quantity,
  record,
  text,
  time,
  type Variants,
  variants,
} from '../../runtime/codec/shape';
import { packedTopic } from '../../runtime/topic';
import { snapshotScope, snapshotTimes } from './ledger-stock';

/** How many SKUs each of a snapshot's lists holds. */
export const MAX_LISTED_SKUS = 1000;

/** The first SKUs of a list in order, so that the result does not depend on which partition answered first. */
export function keepListed<T extends Readonly<{ sku: string }>>(all: T[]): T[] {
  return all.sort((a, b) => Number(a.sku > b.sku) - Number(a.sku < b.sku)).slice(0, MAX_LISTED_SKUS);
}

/** A SKU that a complete snapshot leaves out, and the units that it would lose. */
export const omission = record('Omission', { sku: identifier, units: quantity });
/** A SKU whose count implies `level` where the book had `book`. */
export const drift = record('Drift', { sku: identifier, level: quantity, book: quantity });

/** Of a snapshot's rows: those with no quantity, those whose position had stock, and those that ended or began that. */
export const rowTally = record('RowTally', { blank: integer, stocked: integer, emptied: integer, filled: integer });
export const NO_ROWS: Readonly<Infer<typeof rowTally>> = { blank: 0, stocked: 0, emptied: 0, filled: 0 };

const signed = { by: identifier, reason: text };

const cases = {
  declared: { ...snapshotScope, ...snapshotTimes, rows: integer },
  /** One ledger partition has booked this many more of the snapshot's distinct positions. */
  rowsBooked: { ...snapshotScope, rows: integer, tally: added(2, rowTally, NO_ROWS) },
  surveyed: { ...snapshotScope, stocked: integer, omitted: integer, wouldZero: added(2, list(omission), []) },
  applied: { ...snapshotScope, zeroed: integer },
  approve: { ...snapshotScope, ...signed },
  discard: { ...snapshotScope, ...signed },
  undo: { ...snapshotScope, ...signed },
  undone: { ...snapshotScope, restored: integer },
  /** Makes a complete snapshot with no rows, already approved. */
  clear: { ...snapshotScope, ...signed, countedAt: time },
  /** This many more of the snapshot's counts differ from the book. */
  drifted: { ...snapshotScope, positions: integer, drift: list(drift) },
  /** The only message that is keyed by warehouse. */
  warehouseDrifted: { ...snapshotScope, example: drift },
};
const message = variants(cases);
export type SnapshotsMessage = Infer<typeof message>;
export type SnapshotMessage<T extends keyof typeof cases> = Extract<Variants<typeof cases>, { type: T }>;

export const snapshotsInbox = packedTopic('snapshots.inbox', message, {
  doc: "Snapshot ends, the ledger's progress with each snapshot, and operators' decisions, keyed by snapshot id.",
  reader: 'snapshots',
});
