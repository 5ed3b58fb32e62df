import type { Place } from '../../../domain/levels';
import { movementOf } from '../../../domain/movements';
import type { Period } from '../../../schemas/queries/reports';
import type { Span, SpanReader } from '../span';
import { reportedAt } from './period';

/**
 * By how much each of a position's counts differs from the book, by the count's time. The entries that undo a count, or
 * that offset a late movement which it holds, are dated at it, and so restate it.
 */
export type Counts = Map<number, number>;

export function addCount(counts: Counts, at: number, quantity: number): void {
  counts.set(at, (counts.get(at) ?? 0) + quantity);
}

/** The time of the first count that differs from the book, or Infinity. */
export function firstDifference(counts: Counts): number {
  let first = Infinity;
  for (const [at, quantity] of counts) if (quantity !== 0 && at < first) first = at;
  return first;
}

/** The same over a position's whole history, as the period knows it. It reads no further than it must. */
export function firstDifferenceEver(source: SpanReader, spans: readonly Span[], place: Place, period: Period): number {
  const counts: Counts = new Map();
  for (const span of spans.toSorted((a, b) => a.occurredAt.min - b.occurredAt.min)) {
    if (firstDifference(counts) < span.occurredAt.min) break;
    for (const entry of source.entries(span)) {
      const isOwn = entry.warehouse === place.warehouse && entry.channel === place.channel;
      if (isOwn && movementOf(entry) === 'counted' && reportedAt(entry, period) < period.to)
        addCount(counts, entry.occurredAt, entry.quantity);
    }
  }
  return firstDifference(counts);
}
