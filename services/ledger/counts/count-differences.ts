import { sum } from '../../../domain/sum';
import type { Ledger } from '../ledger';
import { countedAt, type Position } from '../stock/position';
import type { Sku } from '../stock/sku';

// By how much each of a position's last counts differed from the book just before it. Late movements and late counts
// restate these, so they do not depend on the order of arrival. A rise shows that incoming units have come.

export const MAX_DIFFERENCES = 4;

/** Takes a count that implies `level` now. Call it before the count changes the position. */
export function noteDifference(
  ledger: Ledger,
  sku: Sku,
  position: Position,
  at: number,
  level: number,
  accepted: boolean,
): void {
  const { differences, newest } = position;
  const book = position.onHand + position.discrepancy;
  // An accepted count that agrees needs no entry, because the position keeps its time.
  if (accepted && level === book) return;
  // Some of the later differences may have been dropped.
  if (differences.length === MAX_DIFFERENCES && at < (differences[0]?.at ?? at)) return;
  const units = level - book + sum(differences, (later) => (later.at > at ? later.units : 0));
  if (newest && at < newest.at) restateDifference(ledger, sku, position, at + 1, units);
  addDifference(ledger, sku, position, at, units);
}

/** The book just before the first count from `at` on has turned out to be higher by `delta`. */
export function restateDifference(ledger: Ledger, sku: Sku, position: Position, at: number, delta: number): void {
  const { differences, newest } = position;
  if (delta === 0 || !newest || at > newest.at) return;
  const accepted = at <= (countedAt(position) ?? -1) ? ledger.memory.timeOfCountHolding(sku, position, at) : Infinity;
  const listed = differences.find((count) => count.at >= at)?.at ?? Infinity;
  addDifference(ledger, sku, position, Math.min(accepted, listed, newest.at), -delta);
}

/** The next count, if there is one, takes over the difference of one that has been undone. */
export function forgetDifference(ledger: Ledger, sku: Sku, position: Position, at: number): void {
  const units = position.differences.find((count) => count.at === at)?.units ?? 0;
  position.differences = position.differences.filter((count) => count.at !== at);
  restateDifference(ledger, sku, position, at + 1, -units);
}

function addDifference(ledger: Ledger, sku: Sku, { differences }: Position, at: number, units: number): void {
  const index = differences.findLastIndex((count) => count.at <= at);
  const known = differences[index];
  if (known?.at === at) known.units += units;
  else if (index === differences.length - 1) differences.push({ at, units });
  else differences.splice(index + 1, 0, { at, units });
  if (differences.length > MAX_DIFFERENCES) differences.shift();
  if (sku.row.incoming) ledger.recounted.add(sku);
}
