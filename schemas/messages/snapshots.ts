import { type Infer, identifier, integer, text, type Variants, variants } from '../../runtime/codec/shape';
import { packedTopic } from '../../runtime/topic';
import { snapshotScope, snapshotTimes } from './ledger-stock';

const cases = {
  declared: { ...snapshotScope, ...snapshotTimes, rows: integer },
  /** One ledger partition has booked this many more of the snapshot's distinct positions. */
  rowsBooked: { ...snapshotScope, rows: integer },
  surveyed: { ...snapshotScope, stocked: integer, omitted: integer },
  applied: { ...snapshotScope, zeroed: integer },
  approve: { ...snapshotScope, by: identifier, reason: text },
  discard: { ...snapshotScope, by: identifier, reason: text },
};
const message = variants(cases);
export type SnapshotsMessage = Infer<typeof message>;
export type SnapshotMessage<T extends keyof typeof cases> = Extract<Variants<typeof cases>, { type: T }>;

export const snapshotsInbox = packedTopic('snapshots.inbox', message, {
  doc: "Snapshot ends, the ledger's progress with each snapshot, and operators' decisions, keyed by snapshot id.",
  reader: 'snapshots',
});
