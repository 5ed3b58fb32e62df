import { sum } from '../../../domain/sum';
import { MAX_DIFFERENCES } from '../counts/count-differences';
import type { PickLog } from '../feeds/pick-log';
import type { Position } from '../stock/position';
import type { Repeated, Side } from './books';

/** By how much a position's counts differed from the book just before them. All are listed after `knownAfter`. */
export type Differences = Readonly<{ list: Position['differences']; knownAfter: number }>;

type Counted = Side & Differences;

/** Those that a position keeps for its deliveries. */
export function differencesOf({ differences: list }: Position): Differences {
  return { list, knownAfter: list.length < MAX_DIFFERENCES ? -1 : (list[0]?.at ?? -1) };
}

/** Those of a net warehouse's counts, which go further back. The log of picks has them as falls. */
export function netDifferencesOf(log: PickLog | null, { newest }: Position, index: number): Differences {
  const counts = log?.picks.filter(({ position, source }) => position === index && source !== 'increment') ?? [];
  const list = counts.map(({ at, units }) => ({ at, units: -units }));
  return { list, knownAfter: counts.length > 0 ? (log?.countsAfter ?? 0) : (newest?.at ?? -1) };
}

/** How each count of two merged positions differs from the book, now that the other's counts and movements are in it. */
export function mergeDifferences(own: Counted, other: Counted, repeated: Repeated): Differences {
  const levelsOf = (side: Counted, beside: Counted): { at: number; level: number }[] => {
    const times = [...new Set([...side.list.map(({ at }) => at), ...side.countTimes])];
    return times.map((at) => ({ at, level: impliedBy(side, at) + beside.movedAfter(at) - repeated(at) }));
  };
  const knownAfter = Math.max(own.knownAfter, other.knownAfter);
  // Of two counts from one instant, the larger stands.
  const counts = [...levelsOf(own, other), ...levelsOf(other, own)].sort((a, b) => a.at - b.at || a.level - b.level);
  const list: Position['differences'] = [];
  let book = impliedBy(own, -Infinity) + impliedBy(other, -Infinity) - repeated(-Infinity);
  for (const [at, level] of new Map(counts.map((count) => [count.at, count.level]))) {
    if (at > knownAfter) list.push({ at, units: level - book });
    book = level;
  }
  return { list, knownAfter };
}

/** The level that a side would have now, had its counts after a time never come. */
function impliedBy({ book, list }: Counted, time: number): number {
  return book.level - sum(list, ({ at, units }) => (at > time ? units : 0));
}
