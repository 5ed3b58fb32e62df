import { formatQuantity } from '../../../runtime/codec/quantity';
import type { UndoSnapshot } from '../../../schemas/messages/ledger';
import { REASONS } from '../../../schemas/topics/entry-reasons';
import { forgetCount } from '../deliveries/sku-deliveries';
import { noteUndoneCount } from '../feeds/falls';
import type { Ledger } from '../ledger';
import { type Position, reportsPicks, type UndoStep } from '../stock/position';
import { findPosition, type Sku, type SkuRow } from '../stock/sku';
import { type JobOf, snapshotSweepKey, startSweep, sweepTable } from '../sweeps/sweeps';
import { acceptedBefore, countOf } from './undo-steps';

/** Stops whatever the snapshot is still doing, and starts the sweep that takes its counts back. */
export function onUndoSnapshot(ledger: Ledger, message: UndoSnapshot): void {
  const { snapshotId, warehouse, channel, by, reason } = message;
  const sweeps = ledger.context.rows(sweepTable);
  sweeps.delete(snapshotSweepKey('surveySnapshot', message));
  sweeps.delete(snapshotSweepKey('applySnapshot', message));
  const number = ledger.membership.noteUndone(message);
  const job = { type: 'undo', snapshotId, warehouse, channel, number, by, reason, restored: 0 } as const;
  startSweep(ledger, snapshotSweepKey('undoSnapshot', message), { ...job });
}

/** Leaves one position as it would be had the snapshot never come. */
export function undoCounts(ledger: Ledger, job: JobOf<'undo'>, name: string, row: SkuRow): void {
  const made = ({ snapshot }: UndoStep): boolean => snapshot === job.number;
  const position = findPosition(row, job.warehouse, job.channel);
  if (!position?.undo.some(made)) return;
  const sku = ledger.open(name, 'never');
  const { newest } = position;
  for (let index = position.undo.length - 1; index >= 0; index--) {
    const step = position.undo[index];
    if (!step || !made(step)) continue;
    const count = countOf(position, index);
    takeBack(ledger, sku, position, step, job);
    if (count) forgetCount(ledger, sku, position, count.at);
  }
  if (position.newest !== newest) job.restored++;
  ledger.stockChanged(sku);
}

function takeBack(ledger: Ledger, sku: Sku, position: Position, step: UndoStep, job: JobOf<'undo'>): void {
  const index = position.undo.indexOf(step);
  const count = countOf(position, index);
  position.undo.splice(index, 1);
  const later = position.undo[index];
  let change = -step.onHand - (count ? noteUndoneCount(ledger, sku, position, count.at, -step.level) : 0);
  const reason = `${job.reason} (${REASONS.undone} ${formatQuantity(count?.quantity ?? 0)} in the snapshot ${job.snapshotId})`;
  // Dated at the count, the entry puts the stock by event time right as well.
  const why = { cause: 'repair', reference: job.by, reason, occurredAt: count?.at ?? ledger.context.now } as const;
  if (later) {
    // The later count stands, and takes over what is needed to go back past both.
    later.replaced = step.replaced;
    later.acceptedAt = step.acceptedAt;
    later.level += step.level;
    later.picked += step.picked;
    if (!position.newest?.discarded) {
      later.onHand += step.onHand;
      if (step.onHand === 0) return;
      // On hand stays as it is, but the difference is now the later count's, and no gain and loss are left between the two.
      const occurredAt = countOf(position, index)?.at ?? why.occurredAt;
      ledger.enter(sku, position, 'ADJUST', -step.onHand, why);
      ledger.enter(sku, position, 'ADJUST', step.onHand, { ...why, reason: REASONS.inCount, occurredAt });
      return;
    }
    position.discrepancy += step.onHand;
  } else {
    position.newest = step.replaced;
    position.discrepancy += step.onHand - step.level;
    change -= unpick(ledger, position, step.picked);
  }
  position.onHand += change;
  forgetCountsAfter(position, acceptedBefore(step));
  if (step.level === 0 && change === 0) return;
  ledger.enter(sku, position, change === 0 ? 'NOTE' : 'ADJUST', change, why);
}

/** Forgets the units that a count was taken to show as picked. Returns those that have since shipped with no movement. */
function unpick(ledger: Ledger, position: Position, units: number): number {
  const waiting = Math.max(0, Math.min(units, position.picked));
  position.picked -= waiting;
  return reportsPicks(position, ledger.context.settings) ? 0 : Math.max(0, units - waiting);
}

/** Lets the right file be accepted, even if it is dated before the wrong one. */
function forgetCountsAfter(position: Position, acceptedAt: number | null): void {
  const kept = position.countTimes.filter((at) => acceptedAt !== null && at <= acceptedAt);
  position.counts = acceptedAt === null ? 0 : position.counts - (position.countTimes.length - kept.length);
  position.countTimes = acceptedAt === null || kept.length > 0 ? kept : [acceptedAt];
  const times = [acceptedAt, position.movedOutUpTo, ...position.movements.map(({ at }) => at)];
  const known = times.filter((at) => at !== null);
  position.updatedAt = known.length > 0 ? Math.max(...known) : null;
}
