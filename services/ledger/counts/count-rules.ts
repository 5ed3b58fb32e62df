import type { Settings } from '../../../domain/settings';
import { countedAt, type Position } from '../stock/position';

/** `superseded` is older than another count. `stale` is the newest count, but older than a movement. */
export type Verdict = 'repeat' | 'superseded' | 'stale' | 'accepted' | 'rebased';

function restatesNewest({ newest }: Position, statedAt: number): boolean {
  return newest !== null && newest.at + newest.aheadMs === statedAt;
}

/** A count cannot be later than its arrival, and a correction keeps the time of the count that it corrects. */
export function countTime(position: Position, statedAt: number, arrivedAt: number): number {
  return position.newest && restatesNewest(position, statedAt) ? position.newest.at : Math.min(statedAt, arrivedAt);
}

/** A warehouse that lists two names of one SKU has a zero under the unused one, so that is no correction. */
export function yieldsToOtherName(
  position: Position,
  quantity: number,
  statedAt: number,
  name: string | null,
): boolean {
  const { newest } = position;
  return (
    newest !== null && position.countedAs !== name && quantity < newest.quantity && restatesNewest(position, statedAt)
  );
}

export function judgeCount(
  position: Position,
  quantity: number,
  statedAt: number,
  at: number,
  policy: Settings['staleCounts'],
): Verdict {
  const { newest, updatedAt } = position;
  if (newest?.quantity === quantity && restatesNewest(position, statedAt)) return 'repeat';
  if (newest && at < newest.at) return 'superseded';
  if (updatedAt === null || at >= updatedAt) return 'accepted';
  if (policy === 'strict') return 'stale';
  // Discarding any of these would leave the book with no count, a count known to be wrong, or starved of counts.
  const needed = newest === null || newest.at === at || newest.discarded;
  return needed || policy === 'rebase' ? 'rebased' : 'stale';
}

/** Applies a movement to the balances. Returns false if an accepted count already holds it. */
export function applyMovement(position: Position, delta: number, at: number): boolean {
  const counted = countedAt(position);
  if (counted !== null && at <= counted) return false;
  position.onHand += delta;
  // A discarded count holds this movement, so the implied level stays where it is.
  if (position.newest && at <= position.newest.at) position.discrepancy -= delta;
  if (position.updatedAt === null || at > position.updatedAt) position.updatedAt = at;
  return true;
}

const DRIFT_PERCENT = 1;

export function isDrift(level: number, book: number): boolean {
  return Math.abs(level - book) * 100 > Math.abs(book) * DRIFT_PERCENT;
}
