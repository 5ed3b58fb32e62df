import assert from 'node:assert';
import { type Context, raise } from '../../domain/service';
import { ledgerBulk } from '../../schemas/messages/ledger';
import type { SnapshotScope } from '../../schemas/messages/ledger-stock';
import type { Snapshot } from '../../schemas/queries/snapshots';
import { snapshotDuration } from './metrics';
import { forgetWouldZero } from './sku-lists';
import { openTable, snapshotKey } from './tables';

/** A snapshot with no end leaves nothing out, as one from the beginning of time would not. */
const NO_END = { statedAt: 0, countedAt: 0 };

function scopeOf({ snapshotId, warehouse, channel }: SnapshotScope): SnapshotScope {
  return { snapshotId, warehouse, channel };
}

/** Asks the ledger what the snapshot's scope holds, and what it would zero. Surveys take turns, so no replies mix. */
export function survey(context: Context, snapshot: Snapshot): void {
  snapshot.surveyOutdated = snapshot.awaited > 0;
  if (snapshot.surveyOutdated) return;
  const { statedAt, countedAt } = snapshot.declared ?? NO_END;
  snapshot.awaited = context.partitions;
  snapshot.stocked = 0;
  snapshot.omitted = 0;
  forgetWouldZero(context, snapshot);
  context.broadcast(ledgerBulk, { type: 'surveySnapshot', ...scopeOf(snapshot), statedAt, countedAt });
}

export function apply(context: Context, snapshot: Snapshot): void {
  const { declared, decision } = snapshot;
  assert(declared, `the snapshot ${snapshot.snapshotId} has no end to apply`);
  const { statedAt, countedAt } = declared;
  const approval = decision && `approved by ${decision.by}: ${decision.reason}`;
  awaitLedger(context, snapshot, 'applying');
  context.broadcast(ledgerBulk, { type: 'applySnapshot', ...scopeOf(snapshot), statedAt, countedAt, approval });
}

export function undo(context: Context, snapshot: Snapshot): void {
  assert(snapshot.undo, `nobody has asked to undo the snapshot ${snapshot.snapshotId}`);
  const { by, reason } = snapshot.undo;
  awaitLedger(context, snapshot, 'undoing');
  context.broadcast(ledgerBulk, { type: 'undoSnapshot', ...scopeOf(snapshot), by, reason });
}

function awaitLedger(context: Context, snapshot: Snapshot, state: 'applying' | 'undoing'): void {
  snapshot.state = state;
  snapshot.awaited = context.partitions;
  snapshot.problem = null;
  snapshot.checkAt = null;
}

export function hold(context: Context, snapshot: Snapshot, state: 'incomplete' | 'held', problem: string): void {
  snapshot.state = state;
  snapshot.problem = problem;
  snapshot.checkAt = null;
  const message = `the snapshot ${snapshot.snapshotId} of ${snapshot.warehouse} has zeroed nothing: ${problem}`;
  raise(context, 'snapshot_held', message, scopeOf(snapshot));
}

export function warn(context: Context, snapshot: Snapshot, warning: string | null): void {
  if (warning === null) return;
  snapshot.warning = warning;
  const message = `the snapshot ${snapshot.snapshotId} of ${snapshot.warehouse} looks wrong: ${warning}`;
  raise(context, 'snapshot_suspect', message, scopeOf(snapshot));
}

export function finish(context: Context, snapshot: Snapshot, state: 'applied' | 'discarded' | 'undone'): void {
  const { now } = context;
  snapshot.state = state;
  snapshot.finishedAt = now;
  snapshot.awaited = 0;
  snapshot.checkAt = null;
  context.rows(openTable).delete(snapshotKey(snapshot));
  if (state === 'applied') context.afterCommit(() => snapshotDuration.observe((now - snapshot.startedAt) / 1000));
}
