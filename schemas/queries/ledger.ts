import type { Place } from '../../domain/levels';
import { query } from '../../runtime/query';

export type PositionView = Readonly<{
  warehouse: string;
  channel: string | null;
  onHand: number;
  reserved: number;
  /** Units that a discarded count shows to be missing, and that are therefore not offered. */
  withheld: number;
  countedAt: number | null;
  updatedAt: number | null;
}>;

export type StockView = Readonly<{
  sku: string;
  onHand: number;
  reserved: number;
  /** Every channel in the settings, with 0 where nothing is published. */
  available: Readonly<Record<string, number>>;
  /** The last version published on each channel, with 0 where there is none. */
  versions: Readonly<Record<string, number>>;
  /** False while the SKU waits for the catalogue. */
  catalogued: boolean;
  /** How many entries the ledger has written for this SKU, which lines this view up with `ledger.changes`. */
  entries: number;
  positions: readonly PositionView[];
}>;

export type PageRequest = Readonly<{ after: string | null; limit: number; prefix?: string }>;

export const stockQuery = query<{ sku: string }, StockView | null>('ledger', 'stock');
/** One partition's SKUs, in order. */
export const stockPageQuery = query<PageRequest, StockView[]>('ledger', 'stock-page');

export type ExplainedPosition = PositionView &
  Readonly<{
    /** The newest count, accepted or not, plus the movements after it. */
    implied: number;
    picked: number;
    /** Returns that are in on hand, but still on their way. */
    announced: number;
    newestCount: Readonly<{ quantity: number; countedAt: number; discarded: boolean }> | null;
  }>;

export type BufferSteps = Readonly<{
  minUnits: number;
  percent: number;
  percentUnits: number;
  syncCover: number;
  latencyMs: number;
  /** The sales expected in `syncCover` times the latency. */
  syncUnits: number;
  /** This channel sells the last units, and so has no buffer. */
  lastUnits: boolean;
  units: number;
}>;

export type ChannelSteps = Readonly<{
  channel: string;
  /** Why the availability is 0 whatever the stock, if it is. */
  notOffered: 'waiting_for_catalog' | 'no_stock_reported' | 'not_listed' | null;
  /** The positions that serve the channel, in order of preference. The next numbers are their sums. */
  positions: readonly Place[];
  onHand: number;
  reserved: number;
  withheld: number;
  stock: number;
  buffer: BufferSteps;
  /** The channel's settings, which cap what is left after the buffer. */
  paused: boolean;
  maxQuantity: number | null;
  /** The last availability published. It differs from the steps only while a change of settings is being republished. */
  available: number;
  version: number;
}>;

export type Explanation = Readonly<{
  sku: string;
  catalogued: boolean;
  salesPerHour: number;
  spare: number;
  positions: readonly ExplainedPosition[];
  channels: readonly ChannelSteps[];
}>;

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
