import { MAX_UNITS } from '../../../schemas/values';
import type { CompleteSnapshot } from '../complete-snapshots/membership';
import type { Cause, Ledger } from '../ledger';
import { impliedLevel, notePicks, type Position } from '../stock/position';
import type { Sku } from '../stock/sku';
import { bookUndoable, snapshotOf } from '../undo/undo-steps';
import { countTime, judgeCount } from './count-rules';
import { isFuture, redateFuture } from './future-dates';
import { WINDOW_DAYS } from './movement-memory';

/** What a count says, and who said it. `statedAt` may be ahead of `arrivedAt`. */
export type CountInput = Readonly<
  Omit<Cause, 'occurredAt'> & { quantity: number; statedAt: number; arrivedAt: number }
>;

/** The level that a count implies now, or null if the movements after it are no longer known. */
export function levelFrom(ledger: Ledger, sku: Sku, position: Position, quantity: number, at: number): number | null {
  const upToDate = position.updatedAt === null || at >= position.updatedAt;
  const later = upToDate ? 0 : ledger.memory.sumAfter(sku, position, at);
  return later === null ? null : quantity + later + position.announced;
}

/** Books a count, or returns why it cannot be judged. */
export function bookCount(ledger: Ledger, sku: Sku, position: Position, count: CountInput): string | null {
  const { settings } = ledger.context;
  const { quantity, statedAt } = count;
  redateFuture(position, ledger.context.now, statedAt);
  const at = countTime(position, statedAt, count.arrivedAt);
  const verdict = judgeCount(position, quantity, statedAt, at, settings.staleCounts);
  if (verdict === 'repeat') return null;
  if (verdict === 'superseded') {
    const reason = `count of ${quantity} discarded: there is a newer count`;
    ledger.enter(sku, position, 'NOTE', 0, causeOf(count, reason, at));
    return null;
  }
  const level = levelFrom(ledger, sku, position, quantity, at);
  if (level === null) return `the count is older than movements booked over ${WINDOW_DAYS} days ago; count again`;
  if (Math.abs(level) > MAX_UNITS) return `the count implies ${level} units, and the limit is ${MAX_UNITS}`;

  ledger.drift.compare(sku.name, position, level, at, snapshotOf(count));
  const impliedBefore = impliedLevel(position, settings);
  const difference = level - position.onHand;
  position.newest = { at, aheadMs: statedAt - at, quantity, discarded: verdict === 'stale' };
  if (verdict === 'stale') {
    position.discrepancy = difference;
    const reason = `count of ${quantity} discarded: stock has moved since; it implies ${level}`;
    ledger.enter(sku, position, 'NOTE', 0, causeOf(count, reason, at));
  } else {
    position.onHand = level;
    position.discrepancy = 0;
    if (verdict === 'accepted') position.updatedAt = at;
    ledger.memory.addCountTime(sku, position, at);
    if (difference !== 0) {
      const reason = verdict === 'accepted' ? 'counted' : `count of ${quantity} rebased on later movements`;
      ledger.enter(sku, position, 'ADJUST', difference, causeOf(count, reason, at));
    } else if (count.cause === 'repair')
      ledger.enter(sku, position, 'NOTE', 0, causeOf(count, 'the book was right', at));
  }
  notePicks(position, impliedBefore, settings);
  return null;
}

function causeOf({ cause, reference, reason }: CountInput, outcome: string, occurredAt: number): Cause {
  return { cause, reference, reason: reason === null ? outcome : `${reason} (${outcome})`, occurredAt };
}

/** Counts as zero a position that a complete snapshot left out. */
export function bookOmission(ledger: Ledger, sku: Sku, position: Position, snapshot: CompleteSnapshot): void {
  const { snapshotId: reference, statedAt, countedAt: arrivedAt, approval } = snapshot;
  const reason = `left out of a complete snapshot${approval === null ? '' : `, ${approval}`}`;
  const zero = { cause: 'count', reference, reason, quantity: 0, statedAt, arrivedAt } as const;
  const refusal = bookUndoable(ledger, sku, position, zero);
  // No input record stands behind this count, so the history takes the place of a dead letter.
  if (refusal !== null) ledger.enter(sku, position, 'NOTE', 0, causeOf(zero, refusal, arrivedAt));
}

/** Call it before booking an event, so that one older than a complete snapshot cannot bring back what that left out. */
export function bookOwedZero(ledger: Ledger, sku: Sku, position: Position, at: number): void {
  const snapshot = ledger.marks.owedZero(sku.name, position, at);
  // One that was dated by a fast clock would zero every event until that time came.
  if (snapshot && !isFuture(snapshot.countedAt, ledger.context.now)) bookOmission(ledger, sku, position, snapshot);
}
