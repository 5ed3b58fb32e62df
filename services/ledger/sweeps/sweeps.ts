import type { Context } from '../../../domain/service';
import {
  added,
  type Infer,
  identifier,
  integer,
  list,
  optional,
  record,
  text,
  time,
  variants,
} from '../../../runtime/codec/shape';
import { rowKey, table } from '../../../runtime/table';
import type { LedgerMessage } from '../../../schemas/messages/ledger';
import { type SnapshotScope, snapshotScope } from '../../../schemas/messages/ledger-stock';
import { omission } from '../../../schemas/messages/snapshots';
import { completeShape } from '../complete-snapshots/membership';

const scope = { warehouse: identifier, channel: optional(identifier), snapshot: completeShape };
const jobShape = variants({
  /** Works out every SKU's availability again. */
  settings: {},
  /** The same, for only the SKUs that have a sales rate. */
  latency: {},
  republish: { channel: optional(identifier), by: text, reason: text },
  survey: { ...scope, stocked: integer, omitted: integer, wouldZero: added(2, list(omission), []) },
  apply: { ...scope, zeroed: integer },
  /** `number` is the one that this partition's positions know the snapshot by. */
  undo: { ...snapshotScope, number: integer, by: text, reason: text, restored: integer },
});
export type Job = Infer<typeof jobShape>;
export type JobOf<T extends Job['type']> = Extract<Job, { type: T }>;

const sweepShape = record('Sweep', { job: jobShape, after: optional(text), startedAt: time });
export type Sweep = Infer<typeof sweepShape>;
export const sweepTable = table('sweep', sweepShape, { dueAt: (sweep) => sweep.startedAt });

/** The key of the sweep that a message about a snapshot starts. */
export function snapshotSweepKey(
  type: LedgerMessage['type'],
  { snapshotId, warehouse, channel }: SnapshotScope,
): string {
  return rowKey(type, snapshotId, warehouse, channel ?? '');
}

/** Starts a sweep, in place of any with the same key. */
export function startSweep({ context }: Readonly<{ context: Context }>, key: string, job: Job): void {
  context.rows(sweepTable).put(key, { job, after: null, startedAt: context.now });
}
