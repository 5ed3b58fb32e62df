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
  positions: readonly PositionView[];
}>;

export type PageRequest = Readonly<{ after: string | null; limit: number; prefix?: string }>;

export const stockQuery = query<{ sku: string }, StockView | null>('ledger', 'stock');
/** One partition's SKUs, in order. */
export const stockPageQuery = query<PageRequest, StockView[]>('ledger', 'stock-page');
