import type { Period } from '../../../schemas/queries/reports';
import type { LedgerEntry } from '../../../schemas/topics/ledger-entry';
import type { Span } from '../span';

/** The time that decides which period an entry is in. */
export function reportedAt(
  { occurredAt, bookedAt }: Pick<LedgerEntry, 'occurredAt' | 'bookedAt'>,
  period: Period,
): number {
  return period.closeAfterMs === null ? occurredAt : Math.max(occurredAt, bookedAt - period.closeAfterMs);
}

/** No entry of the span is reported before its `min`, or after its `max`. */
export function reportedBound(span: Span, bound: 'min' | 'max', period: Period): number {
  return reportedAt({ occurredAt: span.occurredAt[bound], bookedAt: span.bookedAt[bound] }, period);
}
