import { query } from '../../runtime/query';
import type { HistoryEntry, Projected } from './changelog';

/**
 * An entry belongs to the time when it happened, or to `closeAfterMs` before it was booked if that is later. So each
 * entry is in exactly one of any periods that touch. The moment `to` is left out.
 */
export type Period = Readonly<{ from: number; to: number; closeAfterMs: number | null }>;

/** The warehouse under which a report shows the goods of transfers that have left and not yet arrived. */
export const IN_TRANSIT = '(in transit)';

export const SHRINKAGE = ['countedShort', 'countedOver', 'adjusted', 'writtenOff', 'lostInTransit'] as const;
/** Each is signed, and the last is the sum of the others. */
export const STOCK_COLUMNS = [
  'opening',
  'openingCounts',
  'received',
  'shipped',
  'returned',
  'picked',
  'transferred',
  'catalogue',
  ...SHRINKAGE,
  'closing',
] as const;
export type StockColumn = (typeof STOCK_COLUMNS)[number];

/** One quantity for each of `STOCK_COLUMNS`. A million of these travel for one report, so they have no names. */
export type Figures = number[];

export function addFigures(total: Figures, more: Figures): void {
  for (let index = 0; index < more.length; index++) total[index] = (total[index] ?? 0) + (more[index] ?? 0);
}

export type StockLine = Readonly<{ sku: string; warehouse: string; figures: Figures }>;

/** The answer holds all that was booked before `upTo`, an offset of ledger.changes. */
export type ReportPageRequest = Readonly<{ period: Period; prefix: string; after: string | null; upTo: number }>;
/** `next` is the `after` of the next page. A page is bounded in work, so it may be empty. */
export type ReportPage<L> = Readonly<{ lines: L[]; next: string | null }>;

export type StockLinesRequest = ReportPageRequest &
  Readonly<{ warehouse: string | null; only: 'all' | 'shrinkage'; totalsOnly: boolean }>;
export type WarehouseTotal = { warehouse: string; lines: number; figures: Figures };
/** If one warehouse was asked for, `everIn` has all those in which the page's SKUs have ever been. */
export type StockLines = ReportPage<StockLine> & Readonly<{ totals: WarehouseTotal[]; everIn: string[] }>;

/** `sold` is the quantity shipped less returned. `names` have been merged into the SKU since the period began. */
export type Sales = Readonly<{ sku: string; sold: number; names: string[] }>;

export const stockLinesQuery = query<StockLinesRequest, Projected<StockLines>>('changelog', 'stock-lines');
/** Leaves out the SKUs that have `times` their sales unreserved, unless they have `names`. */
export const salesPageQuery = query<ReportPageRequest & { times: number }, Projected<ReportPage<Sales>>>(
  'changelog',
  'sales-page',
);
export const salesQuery = query<{ sku: string; period: Period }, Projected<Sales>>('changelog', 'sales');

/** `free` is on hand less reserved, as booked by `time`. `entry` is the last by then to lower that. */
export type LastFall = Readonly<{ free: number; entry: HistoryEntry | null }>;
export const lastFallQuery = query<{ sku: string; time: number }, Projected<LastFall>>('changelog', 'last-fall');

/** `dueAt` is when the next of the incoming units are due. */
export type Supply = Readonly<{ free: number; incoming: number; dueAt: number | null }>;
/** Quantities, for each of one partition's SKUs. Null for one that has no stock of its own. */
export const supplyQuery = query<{ skus: readonly string[] }, (Supply | null)[]>('ledger', 'supply');
