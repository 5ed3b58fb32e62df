import type { JournalWriter } from '../store/journal-writer';
import { compareKeys, type StoredTable } from '../store/stored-table';
import type { KeyRange, Rows } from '../table';

type CachedRow<T> = { readonly key: string; row: T | undefined; changed: boolean; timed: boolean };

/** A table as the current batch sees it: the batch's own changes, over what has committed. */
export class BatchRows<T> implements Rows<T> {
  /**
   * Made at first use. A collection that waited for its batch would be promoted to the old heap, and would then keep
   * every row of that batch alive until the next full collection.
   */
  private open: { readonly rows: Map<string, CachedRow<T>>; readonly changed: CachedRow<T>[] } | null = null;
  /** A `put` nearly always follows the `get` of the same key, and this saves its look-up. */
  private last: CachedRow<T> | undefined;

  constructor(
    readonly stored: StoredTable<T>,
    private readonly time: Readonly<{ expiryTime: number }>,
  ) {}

  get changeCount(): number {
    return this.open?.changed.length ?? 0;
  }

  get(key: string): T | undefined {
    this.last = this.open?.rows.get(key) ?? this.load(key, this.stored.get(key, this.time.expiryTime));
    return this.last.row;
  }

  put(key: string, row: T | undefined): void {
    const cached = this.last?.key === key ? this.last : (this.open?.rows.get(key) ?? this.load(key, row));
    cached.row = row;
    cached.timed = true;
    if (!cached.changed) this.open?.changed.push(cached);
    cached.changed = true;
  }

  /** Stores the row as it is, but not as due, so its timer does not fire until the row is next put. */
  cancelTimer(key: string): void {
    this.put(key, this.get(key));
    if (this.last) this.last.timed = false;
  }

  delete(key: string): void {
    this.put(key, undefined);
  }

  scan({ prefix = '', after = null, limit }: KeyRange): [string, T][] {
    const own = (this.open?.changed ?? []).filter(
      ({ key }) => key.startsWith(prefix) && (after === null || compareKeys(key, after) > 0),
    );
    const deleted = own.filter(({ row }) => row === undefined).length;
    const committed = this.stored.scan({ prefix, after, limit: limit + deleted }, this.time.expiryTime);
    const rows = new Set(committed.map(([key, row]) => this.open?.rows.get(key) ?? this.load(key, row)));
    const added = own.filter((cached) => !rows.has(cached));
    const all = added.length === 0 ? [...rows] : [...rows, ...added].sort((a, b) => compareKeys(a.key, b.key));
    return all.flatMap(({ key, row }): [string, T][] => (row === undefined ? [] : [[key, row]])).slice(0, limit);
  }

  *closed(): Generator<[string, T], void> {
    for (const key of this.stored.closedKeys()) {
      const row = this.get(key);
      if (row !== undefined) yield [key, row];
    }
  }

  /** Writes the batch's changes, and starts the next batch. */
  drain(journal: JournalWriter): void {
    const { table } = this.stored;
    for (const { key, row, timed } of this.open?.changed ?? []) {
      journal.put(timed ? table : { ...table, dueAt: undefined }, key, row);
    }
    this.forget();
  }

  forget(): void {
    this.open = null;
    this.last = undefined;
  }

  private load(key: string, row: T | undefined): CachedRow<T> {
    const cached = { key, row, changed: false, timed: true };
    this.open ??= { rows: new Map(), changed: [] };
    this.open.rows.set(key, cached);
    return cached;
  }
}
