/** Null for a row that has been deleted. */
export type StoredRow = [key: string, bytes: Buffer | null];

/** Rows that are kept in a connector's state topic, under keys that start with the table's name. */
export interface SavedTable {
  readonly name: string;
  /** Hands over changed rows, once. If the caller cannot save them, it must drop the whole table. */
  takeUnsaved(limit: number): StoredRow[];
  restore(key: string, bytes: Buffer | null): void;
}
