import { sum } from '../../../domain/sum';
import { MAX_DIFFERENCES } from '../counts/count-differences';
import type { Position } from '../stock/position';
import type { Side } from './books';

type Counted = Side & Readonly<{ position: Position }>;

/**
 * How each count of two merged positions differs from the book, now that the other's counts and movements are in it.
 * `repeated` is the sum of the movements after a time that both have booked.
 */
export function mergeDifferences(
  own: Counted,
  other: Counted,
  repeated: (at: number) => number,
): Position['differences'] {
  const levelsOf = (side: Counted, beside: Counted): { at: number; level: number }[] => {
    const { differences, countTimes } = side.position;
    const times = [...new Set([...differences.map(({ at }) => at), ...countTimes])];
    return times.map((at) => ({ at, level: impliedBy(side, at) + beside.movedAfter(at) - repeated(at) }));
  };
  // The book before a position's oldest difference is not known once older ones have been dropped.
  const knownFrom = Math.max(
    ...[own, other].map(({ position: { differences } }) =>
      differences.length < MAX_DIFFERENCES ? -1 : (differences[0]?.at ?? -1),
    ),
  );
  // Of two counts from one instant, the larger stands.
  const counts = [...levelsOf(own, other), ...levelsOf(other, own)].sort((a, b) => a.at - b.at || a.level - b.level);
  const merged: Position['differences'] = [];
  let book = impliedBy(own, -Infinity) + impliedBy(other, -Infinity) - repeated(-Infinity);
  for (const [at, level] of new Map(counts.map((count) => [count.at, count.level]))) {
    if (at > knownFrom) merged.push({ at, units: level - book });
    book = level;
  }
  return merged.slice(-MAX_DIFFERENCES);
}

/** The level that a side would have now, had its counts after a time never come. */
function impliedBy({ book, position }: Counted, time: number): number {
  return book.level - sum(position.differences, ({ at, units }) => (at > time ? units : 0));
}
