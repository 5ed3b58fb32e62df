import { type Infer, identifier, integer, oneOf, optional, record, text, time } from '../../runtime/codec/shape';
import { query } from '../../runtime/query';
import { snapshotScope, snapshotTimes } from '../messages/ledger-stock';

/** What is known of one snapshot of one warehouse's shared stock, or of one channel's stock there. */
export const snapshotShape = record('Snapshot', {
  ...snapshotScope,
  /** `partial` has no end. `incomplete` has waited too long for its rows, and `held` waits for an operator. */
  state: oneOf('partial', 'receiving', 'incomplete', 'surveying', 'held', 'applying', 'applied', 'discarded'),
  rows: integer,
  declared: optional(record('Declaration', { rows: integer, ...snapshotTimes, at: time })),
  /** The stocked positions in its scope, how many of them it would zero, and how many it has. */
  stocked: integer,
  omitted: integer,
  zeroed: integer,
  /** Why it is incomplete or held. */
  problem: optional(text),
  decision: optional(record('Decision', { by: identifier, reason: text })),
  startedAt: time,
  finishedAt: optional(time),
  /** The ledger partitions that have yet to answer. */
  awaited: integer,
  checkAt: optional(time),
});
export type Snapshot = Infer<typeof snapshotShape>;

export type SnapshotPage = Readonly<{ snapshots: Snapshot[]; next: string | null }>;

/** A page of one partition's snapshots, or of those with one id. */
export const snapshotsQuery = query<{ snapshotId: string | null; after: string | null }, SnapshotPage>(
  'snapshots',
  'list',
);
