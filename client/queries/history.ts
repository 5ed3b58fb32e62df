import type { Level } from '../../domain/levels';
import { formatTime } from '../../runtime/wire/time';
import { type HistoryEntry, historyQuery, seriesQuery } from '../../schemas/queries/changelog';
import { awaitChangelog, changelogPartition, type Reader } from './changelog';

export const MAX_HISTORY_PAGE = 1000;
export const MAX_SERIES_POINTS = 2000;

export type Entry = Omit<HistoryEntry, 'occurredAt' | 'bookedAt'> & Readonly<{ occurredAt: string; bookedAt: string }>;

/** `behind` says that the changelog had not caught up after a short wait, so the newest entries may be missing. */
export type History = Readonly<{ sku: string; total: number; entries: Entry[]; next: number | null; behind: boolean }>;
export type Series = Readonly<{ sku: string; points: ({ bookedAt: string } & Level)[]; behind: boolean }>;

export type HistoryOptions = Readonly<{ order?: 'newest' | 'oldest'; after?: number | null; limit?: number }>;
export type SeriesOptions = Readonly<{ from?: number | null; to?: number | null; points?: number }>;

/** One page of a SKU's entries. Pass its `next` as `after` for the following one. */
export async function historyOf(reader: Reader, sku: string, options: HistoryOptions = {}): Promise<History> {
  const { order = 'newest', after = null, limit = 50 } = options;
  const partition = await changelogPartition(reader, sku);
  const end = await awaitChangelog(reader, partition);
  const request = { sku, order, after, limit: within(limit, 1, MAX_HISTORY_PAGE) };
  const { offset, result } = await reader.queries.askPartition(historyQuery, partition, request);
  const last = result.entries.at(-1)?.number ?? null;
  return {
    sku,
    total: result.total,
    entries: result.entries.map((entry) => ({
      ...entry,
      occurredAt: formatTime(entry.occurredAt),
      bookedAt: formatTime(entry.bookedAt),
    })),
    next: last === (order === 'newest' ? 1 : result.total) ? null : last,
    behind: offset < end,
  };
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

function within(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max);
}
