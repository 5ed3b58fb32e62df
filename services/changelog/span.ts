import { applyEntry, levelAt, totalOf } from '../../domain/levels';
import { inTransitChange } from '../../domain/movements';
import { codec } from '../../runtime/codec/codec';
import {
  flag,
  type Infer,
  identifier,
  integer,
  list,
  optional,
  quantity,
  record,
  time,
} from '../../runtime/codec/shape';
import { REASONS } from '../../schemas/topics/entry-reasons';
import type { LedgerEntry } from '../../schemas/topics/ledger-entry';

/** A question reads one summary for each span, and the entries of only those spans that it cuts through. */
export const SPAN_ENTRIES = 256;

const timeRange = record('TimeRange', { min: time, max: time });
const change = record('Change', {
  warehouse: identifier,
  channel: optional(identifier),
  onHand: quantity,
  reserved: quantity,
});

/** The SKU's totals, from the span's start, when they last settled within it; and the range of on hand each time. */
const settled = record('Settled', {
  bookedAt: time,
  onHand: quantity,
  reserved: quantity,
  low: quantity,
  high: quantity,
});

/** The summary of a run of one SKU's entries. Every stored span but a SKU's last is full. */
export const span = record('Span', {
  /** How many of the SKU's entries come before these. */
  before: integer,
  count: integer,
  /** Where the newest entry is stored. Each entry has the address of the one before it. */
  address: integer,
  occurredAt: timeRange,
  bookedAt: timeRange,
  changes: list(change),
  settled: optional(settled),
  /** Whether the totals had settled before its first entry. */
  startsSettled: flag,
  inTransit: quantity,
  /** The most by which an entry's times lie after its own booking or a later one. It is 0 unless a clock was wrong. */
  leadMs: integer,
});
export type Span = Infer<typeof span>;
export const spanPacking = codec(span);

export interface SpanReader {
  /** The span's entries, oldest first. Those with both times before `since` may be left out. */
  entries(span: Span, since?: number): LedgerEntry[];
}

/**
 * Whether the totals between an entry and the one before it were ever true. Those between an entry and its correction
 * were not, and the two are booked together. But a warehouse's movements are apart, even when it sends many at once.
 */
export function settlesBefore(entry: LedgerEntry, lastBookedAt: number | undefined): boolean {
  if (entry.bookedAt !== lastBookedAt) return true;
  return entry.cause === 'increment' && entry.reference !== null && entry.reason !== REASONS.inCount;
}

/** An empty span, for a SKU's next entry. */
export function spanAfter(last: Span | undefined, first: LedgerEntry): Span {
  const { occurredAt, bookedAt } = first;
  return {
    before: last ? last.before + last.count : 0,
    count: 0,
    address: 0,
    occurredAt: { min: occurredAt, max: occurredAt },
    bookedAt: { min: bookedAt, max: bookedAt },
    changes: [],
    settled: null,
    startsSettled: settlesBefore(first, last?.bookedAt.max),
    inTransit: 0,
    leadMs: 0,
  };
}

export function extend(span: Span, entry: LedgerEntry, address: number): void {
  if (span.count > 0 && settlesBefore(entry, span.bookedAt.max)) settle(span);
  span.count++;
  span.address = address;
  widen(span.occurredAt, entry.occurredAt);
  widen(span.bookedAt, entry.bookedAt);
  applyEntry(levelAt(span.changes, entry), entry);
  span.inTransit += inTransitChange(entry);
  span.leadMs = Math.max(span.leadMs, span.occurredAt.max - entry.bookedAt, span.bookedAt.max - entry.bookedAt);
}

function settle(span: Span): void {
  const { onHand, reserved } = totalOf(span.changes);
  const low = Math.min(span.settled?.low ?? onHand, onHand);
  const high = Math.max(span.settled?.high ?? onHand, onHand);
  span.settled = { bookedAt: span.bookedAt.max, onHand, reserved, low, high };
}

function widen(range: Infer<typeof timeRange>, time: number): void {
  if (time < range.min) range.min = time;
  if (time > range.max) range.max = time;
}
