import { type Infer, identifier, integer, optional, record, text, time, variants } from '../../../runtime/codec/shape';
import { table } from '../../../runtime/table';
import { completeShape } from '../complete-snapshots/membership';
import type { Ledger } from '../ledger';

const scope = { warehouse: identifier, channel: optional(identifier), snapshot: completeShape };
const jobShape = variants({
  /** Works out every SKU's figures again. */
  settings: {},
  /** The same, for only the SKUs that have a sales rate. */
  latency: {},
  republish: { channel: optional(identifier), by: text, reason: text },
  survey: { ...scope, stocked: integer, omitted: integer },
  apply: { ...scope, zeroed: integer },
});
export type Job = Infer<typeof jobShape>;
export type JobOf<T extends Job['type']> = Extract<Job, { type: T }>;

const sweepShape = record('Sweep', { job: jobShape, after: optional(text), startedAt: time });
export type Sweep = Infer<typeof sweepShape>;
export const sweepTable = table('sweep', sweepShape, { dueAt: (sweep) => sweep.startedAt });

/** Starts a sweep, in place of any with the same key. */
export function startSweep({ context }: Ledger, key: string, job: Job): void {
  context.rows(sweepTable).put(key, { job, after: null, startedAt: context.now });
}
