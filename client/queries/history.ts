import { formatTime } from '../../runtime/wire/time';
import { type HistoryEntry, historyQuery, type SeriesPoint, seriesQuery } from '../../schemas/queries/changelog';
import { awaitChangelog, changelogPartition, type Reader } from './changelog';

export const MAX_HISTORY_PAGE = 1000;
export const MAX_SERIES_POINTS = 2000;

export type Entry = Omit<HistoryEntry, 'occurredAt' | 'bookedAt'> & Readonly<{ occurredAt: string; bookedAt: string }>;
type Point = Omit<SeriesPoint, 'bookedAt'> & Readonly<{ bookedAt: string }>;

/** `behind` says that the changelog had not caught up after a short wait, so the newest entries may be missing. */
export type History = Readonly<{ sku: string; total: number; entries: Entry[]; next: number | null; behind: boolean }>;
export type Series = Readonly<{ sku: string; points: Point[]; behind: boolean }>;

type Range = Readonly<{ from?: number | null; to?: number | null }>;
export type HistoryOptions = Range & Readonly<{ order?: 'newest' | 'oldest'; after?: number | null; limit?: number }>;
export type SeriesOptions = Range & Readonly<{ points?: number }>;

/** One page of a SKU's entries. Pass its `next` as `after` for the following one. */
export async function historyOf(reader: Reader, sku: string, options: HistoryOptions = {}): Promise<History> {
  const { order = 'newest', after = null, limit = 50, from = null, to = null } = options;
  const partition = await changelogPartition(reader, sku);
  const end = await awaitChangelog(reader, partition);
  const request = { sku, order, after, from, to, limit: within(limit, 1, MAX_HISTORY_PAGE) };
  const { offset, result } = await reader.queries.askPartition(historyQuery, partition, request);
  return { sku, total: result.total, entries: result.entries.map(toEntry), next: result.next, behind: offset < end };
}

/** A SKU's totals by booking time, for a step chart. The first point may lie before `from`, to give the level there. */
export async function seriesOf(reader: Reader, sku: string, options: SeriesOptions = {}): Promise<Series> {
  const { from = null, to = null, points = 200 } = options;
  const partition = await changelogPartition(reader, sku);
  const end = await awaitChangelog(reader, partition);
  const request = { sku, from, to, points: within(points, 2, MAX_SERIES_POINTS) };
  const { offset, result } = await reader.queries.askPartition(seriesQuery, partition, request);
  return {
    sku,
    points: result.map((point) => ({ ...point, bookedAt: formatTime(point.bookedAt) })),
    behind: offset < end,
  };
}

function toEntry(entry: HistoryEntry): Entry {
  return { ...entry, occurredAt: formatTime(entry.occurredAt), bookedAt: formatTime(entry.bookedAt) };
}

function within(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max);
}
