import type { Level, PositionLevel } from '../../domain/levels';
import { query } from '../../runtime/query';
import type { LedgerEntry } from '../topics/ledger-entry';

/** A point in the past, by the time at which things happened or the time at which the ledger booked them. */
export type Moment = Readonly<{ by: 'occurredAt' | 'bookedAt'; time: number }>;

/** `offset` is how far into its partition of ledger.changes the changelog had read when it answered. */
export type Projected<R> = Readonly<{ offset: number; result: R }>;

/** An entry, with its number among its SKU's entries (from 1) and the SKU's totals after it. */
export type HistoryEntry = Readonly<
  { number: number; onHandChange: number; reservedChange: number } & LedgerEntry & Level
>;
export type HistoryRequest = Readonly<{
  sku: string;
  order: 'newest' | 'oldest';
  /** The number of the last entry on the page before. */
  after: number | null;
  limit: number;
  /** By when the entries happened. The moment `to` is left out. */
  from: number | null;
  to: number | null;
}>;
export type HistoryPage = Readonly<{ total: number; entries: HistoryEntry[]; next: number | null }>;

export type SeriesRequest = Readonly<{ sku: string; from: number | null; to: number | null; points: number }>;
/** `low` and `high` are the least and the most on hand since the point before. */
export type SeriesPoint = Readonly<{ bookedAt: number; low: number; high: number } & Level>;

export type PastStock = Readonly<{ sku: string; positions: readonly PositionLevel[] } & Level>;
/** `next` is the `after` of the next page. A page leaves out the SKUs that had no entry yet, so it may be empty. */
export type PastStockPage = Readonly<{ stock: PastStock[]; next: string | null }>;

export const progressQuery = query<Record<string, never>, Projected<null>>('changelog', 'progress');
export const historyQuery = query<HistoryRequest, Projected<HistoryPage>>('changelog', 'history');
export const seriesQuery = query<SeriesRequest, Projected<SeriesPoint[]>>('changelog', 'series');
export const pastStockQuery = query<{ sku: string; moment: Moment }, Projected<PastStock | null>>('changelog', 'stock');
export const pastStockPageQuery = query<
  { after: string | null; moment: Moment; upTo: number },
  Projected<PastStockPage>
>('changelog', 'stock-page');
