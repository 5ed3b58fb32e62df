import { query } from '../../runtime/query';
import type { Explained, Stock } from './stock-views';

/** The ledger answers with times in epoch milliseconds, and the client formats them. */
type InMillis<T> = { [K in keyof T]: K extends `${string}At` ? Exclude<T[K], string> | number : InMillis<T[K]> };

export type StockView = InMillis<Stock>;
export type PositionView = StockView['positions'][number];

export type PageRequest = Readonly<{ after: string | null; limit: number; prefix?: string }>;

export const stockQuery = query<{ sku: string }, StockView | null>('ledger', 'stock');
/** The codes that have given this SKU their stock. */
export const mergedFromQuery = query<{ sku: string }, string[]>('ledger', 'merged-from');
/** The warehouses in which an order's shipments of a stocked SKU were booked. */
export const shippedFromQuery = query<{ sku: string; channel: string; orderId: string }, string[]>(
  'ledger',
  'shipped-from',
);
/** One partition's SKUs, in order. */
export const stockPageQuery = query<PageRequest & { withRemoved?: boolean }, StockView[]>('ledger', 'stock-page');

/** A position's figures in units. A million of these travel for one export, so they have no names. */
export type PositionCells = readonly [
  warehouse: string,
  channel: string | null,
  onHand: number,
  reserved: number,
  free: number,
  picked: number,
  inDoubt: number,
  incoming: number,
];
export type PositionLine = Readonly<{ sku: string; cells: PositionCells }>;
/** One partition's positions, in the order of their SKUs. `next` is the `after` of the next page. */
export const positionPageQuery = query<{ after: string | null }, { lines: PositionLine[]; next: string | null }>(
  'ledger',
  'position-page',
);

/** Every channel that one partition has ever had, in the order in which its rows number them. */
export const channelOrderQuery = query<null, string[]>('ledger', 'channel-order');

/** The acks come from the channels service. */
export type ChannelSteps = Omit<Explained['channels'][number], 'lastAck' | 'ackUnavailable' | 'notServing'>;
export type Explanation = InMillis<Omit<Explained, 'channels'>> & Readonly<{ channels: readonly ChannelSteps[] }>;
export type ExplainedPosition = Explanation['positions'][number];

export const explainQuery = query<{ sku: string }, Explanation | null>('ledger', 'explain');

export type ChannelStock = Readonly<{
  channel: string;
  stockedSkus: number;
  /** Stocked SKUs of which the buffer leaves nothing to sell. */
  hiddenSkus: number;
  offeredUnits: number;
  bufferedUnits: number;
}>;

/** Every number is a sum, to be added up over the partitions. Drift is `driftUnits / bookUnits`, over 7 days of counts. */
export type StockHealth = Readonly<{
  skus: number;
  bookUnits: number;
  driftUnits: number;
  channels: readonly ChannelStock[];
}>;

export const stockHealthQuery = query<null, StockHealth>('ledger', 'stock-health');

/** Null for a SKU that the ledger does not list. `contents` says why it is not empty. */
export const contentsQuery = query<{ sku: string }, { contents: string | null } | null>('ledger', 'contents');

/** A SKU that orders, kits or names need, and that no warehouse has reported. `channels` are those of its open orders. */
export type UnmatchedSku = Readonly<{
  sku: string;
  reserved: number;
  shipped: number;
  channels: readonly string[];
  isPart: boolean;
}>;
/** `known` are the SKUs that an unmatched one could be another name for. */
export type MatchingPage = Readonly<{ known: string[]; unmatched: UnmatchedSku[]; next: string | null }>;
export const matchingQuery = query<{ after: string | null }, MatchingPage>('ledger', 'matching');

/** The warehouses whose feed seems to take orders off its own stock, and whose settings do not yet allow for that. */
export type FeedMismatch = Readonly<{ warehouse: string; problem: string; advice: string }>;
export const feedMismatchQuery = query<null, FeedMismatch[]>('ledger', 'feed-mismatches');
