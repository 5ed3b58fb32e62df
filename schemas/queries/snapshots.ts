import {
  added,
  flag,
  type Infer,
  identifier,
  integer,
  list,
  oneOf,
  optional,
  record,
  text,
  time,
} from '../../runtime/codec/shape';
import { query } from '../../runtime/query';
import { type SnapshotScope, snapshotScope, snapshotTimes } from '../messages/ledger-stock';
import { drift, NO_ROWS, omission, rowTally } from '../messages/snapshots';

/** `partial` has no end. `incomplete` has waited too long for its rows, and `held` waits for an operator. */
export const SNAPSHOT_STATES = [
  'partial',
  'receiving',
  'incomplete',
  'surveying',
  'held',
  'applying',
  'applied',
  'discarded',
  'undoing',
  'undone',
] as const;

/** What is known of one snapshot of one warehouse's shared stock, or of one channel's stock there. */
export const snapshotShape = record('Snapshot', {
  ...snapshotScope,
  state: oneOf(...SNAPSHOT_STATES),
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
  tally: added(2, rowTally, NO_ROWS),
  /** Rows or an end have come since the survey that is under way began, so another must follow it. */
  surveyOutdated: added(2, flag, false),
  /** Why its rows look wrong. They are booked all the same. */
  warning: added(2, optional(text), null),
  /** How many of its counts differ from the book. */
  drifted: added(2, integer, 0),
  /** False for one that began below format level 2, when positions kept nothing to undo a count with. */
  undoable: added(2, flag, false),
  /** Who took it back and why, and how many positions went back to their earlier count. */
  undo: added(2, optional(record('Undo', { by: identifier, reason: text, restored: integer })), null),
});
export type Snapshot = Infer<typeof snapshotShape>;

export type SnapshotPage = Readonly<{ snapshots: Snapshot[]; next: string | null }>;

/** A page of one partition's snapshots: all, those with one id, or with `prefix` those whose id starts with it. */
export const snapshotsQuery = query<
  { snapshotId: string | null; prefix?: boolean; after: string | null },
  SnapshotPage
>('snapshots', 'list');

export const snapshotSkusShape = record('SnapshotSkus', {
  wouldZero: list(omission),
  drift: list(drift),
  expiresAt: time,
});
export type SnapshotSkus = Omit<Infer<typeof snapshotSkusShape>, 'expiresAt'>;
export const snapshotSkusQuery = query<SnapshotScope, SnapshotSkus>('snapshots', 'skus');
