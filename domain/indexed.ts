import type { Table } from '../runtime/table';
import type { DeliverySummary } from '../schemas/queries/delivery-views';
import type { ListedLot, ListedOrder, ListedStock } from '../schemas/queries/search';
import type { Environment } from './service';
import type { Settings } from './settings';

// The search service reads other services' journals. Each of those says here what the index is to hold of its rows.

/** Quantities. The index stores one of these for each SKU and warehouse, so it has no field names. */
export type WarehouseLevel = readonly [
  warehouse: string,
  onHand: number,
  reserved: number,
  free: number,
  incoming: number,
];
export type ChannelOffer = readonly [channel: string, available: number, buffered: number];

export type IndexedStock = Readonly<{
  type: ListedStock['type'];
  levels: readonly WarehouseLevel[];
  offers: readonly ChannelOffer[];
  /** Each of these is left out unless it holds. `short` is the quantity by which it is oversold. */
  low?: true;
  unmatched?: true;
  short?: number;
}>;

export type Indexed = Readonly<{
  name: string;
  stock: IndexedStock;
  order: ListedOrder;
  delivery: DeliverySummary;
  lot: ListedLot;
}>;

/** Null for a row that is not to be found. */
export type Describe<T, D> = (key: string, row: T, partition: number) => D | null | Promise<D | null>;

export type IndexedRows<K extends keyof Indexed = keyof Indexed, T = unknown> = Readonly<{
  kind: K;
  /** If there are several, rows move between them and end only by expiring, so a deletion says nothing. */
  tables: readonly Table<T>[];
  open(env: Environment): Describe<T, Indexed[K]>;
}>;

export type IndexedJournal = Readonly<{
  service: string;
  rows: readonly IndexedRows[];
  /** The settings that change a description although its row stays. The journal is read again when they change. */
  dependsOn?(settings: Settings): unknown;
}>;

/** Gives `open` the row type of its tables. */
export function indexedRows<K extends keyof Indexed, T>(rows: IndexedRows<K, T>): IndexedRows {
  return rows as IndexedRows;
}
