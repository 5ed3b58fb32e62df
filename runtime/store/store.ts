import { crc32c } from '@node-rs/crc32';
import type { Database, Statement } from 'better-sqlite3';
import { StocklineError } from '../errors';
import type { Table } from '../table';
import { type Clock, sleep } from '../time/clock';
import { deleteCache, discardCache, openCache } from './cache-file';
import { hasSoundPages } from './page-check';
import type { RowCache } from './row-cache';
import { createTableSql, SqliteTable } from './sqlite-table';
import { StoredTable } from './stored-table';

const FILE_FORMAT = 4;
const STATE_TABLE = 'CREATE TABLE state (state TEXT, checksum INTEGER);';

/** What the file knows about itself. */
export type FileState = {
  /** Where the journal started when this file was begun. It has seen nothing from before. */
  readonly builtFrom: number;
  /** Replaying the journal from this offset brings the file up to date. */
  replayPoint: number;
  /** The newest commit that was applied lies at or after this offset. */
  commitOffset: number;
  /** Tells that commit from any other that could take its place, if the journal lost its tail. */
  commitHash: number | null;
  /** How much of the journal has been saved since the last compaction began, and so could be trimmed by the next. */
  savedBytes: number;
  /** The size of all rows when the last compaction ended. */
  liveBytes: number;
};

export type StoreOptions = Readonly<{
  path: string | null;
  journalId: string;
  /** The first offset that the journal still has. */
  journalStart: number;
  tables: readonly Table<unknown>[];
  cache: RowCache;
}>;

/**
 * One partition's committed rows: a cache of its journal, which holds the truth. SQLite keeps no log of its own for this
 * file and never waits for the disk, which makes writes twice as fast. A crash may therefore leave any mix of old and
 * new pages, so one checksum covers the file's state and all of its rows, and a file that fails it is not used.
 */
export class Store {
  readonly tables = new Map<string, StoredTable<unknown>>();
  /** Rows that have expired by this time are dropped when they are saved or copied. No later batch is earlier. */
  now = 0;
  private readonly writeState: Statement<[string, number]>;
  private failure: unknown = null;

  private constructor(
    private readonly db: Database,
    private readonly options: StoreOptions,
    readonly file: FileState,
  ) {
    this.writeState = db.prepare('INSERT INTO state VALUES (?, ?)');
    for (const table of options.tables) {
      const saved = new SqliteTable(db, table);
      this.tables.set(table.name, new StoredTable(table, saved, options.cache, (write) => this.save(write)));
    }
  }

  /** An empty store, in place of any file that is there. */
  static create(options: StoreOptions): Store {
    const { path, journalStart: start } = options;
    if (path !== null) deleteCache(path);
    const empty = { commitHash: null, savedBytes: 0, liveBytes: 0 };
    return new Store(openFile(options), options, {
      builtFrom: start,
      replayPoint: start,
      commitOffset: start,
      ...empty,
    });
  }

  /** Keeps the file if it is whole, and the journal still has everything that came after it. Other work goes on. */
  static async open(options: StoreOptions, clock: Clock, signal?: AbortSignal): Promise<Store> {
    if (options.path === null || !(await hasSoundPages(options.path))) return Store.create(options);
    const db = openFile(options);
    try {
      const stored = db.prepare<[], { state: string; checksum: number }>('SELECT * FROM state').get();
      const file: FileState | null = JSON.parse(stored?.state ?? 'null');
      if (file && file.commitHash !== null && file.replayPoint >= options.journalStart) {
        const store = new Store(db, options, file);
        for (const { saved } of store.tables.values()) {
          for (const _page of saved.load()) {
            await sleep(clock, 0);
            signal?.throwIfAborted();
          }
        }
        if (store.checksum() === stored?.checksum) return store;
      }
    } catch {
      // A failure that is not the old file's fault comes again with the new one.
    }
    db.close();
    signal?.throwIfAborted();
    return Store.create(options);
  }

  table<T>(table: Table<T>): StoredTable<T> {
    return this.named(table.name) as StoredTable<T>;
  }

  /** Takes the entries of a journal record that has committed at or after the given offset. */
  apply(table: string, bytes: Buffer, start: number, end: number, offset: number): void {
    this.named(table).apply(bytes, start, end, offset);
  }

  /** Call as a commit's records are applied. The replay point never passes the newest commit. */
  noteCommit(offset: number, hash: number): void {
    this.file.commitOffset = offset;
    this.file.commitHash = hash;
  }

  /**
   * Runs writes, and stores the replay point that they reach. Any partition's commit may cause an
   * eviction here, so a failure is kept for `check` to throw to this store's own service.
   */
  save(write: (now: number) => number): void {
    if (this.failure) return;
    const { db, file } = this;
    try {
      db.exec('DELETE FROM state; BEGIN');
      file.savedBytes += write(this.now);
      db.exec('COMMIT');
      const unsaved = [...this.tables.values()].map(({ memtable }) => memtable.unsavedSince);
      file.replayPoint = Math.min(file.commitOffset, ...unsaved);
      this.writeState.run(JSON.stringify(file), this.checksum());
    } catch (error) {
      this.failure = error;
    }
  }

  /** Throws if a write to SQLite has failed, in which case rows are missing and nothing read from here may be used. */
  check(): void {
    if (this.failure) throw this.failure;
  }

  close({ discard }: { discard: boolean }): void {
    for (const table of this.tables.values()) this.options.cache.forget(table);
    if (discard) discardCache(this.db);
    else this.db.close();
  }

  private checksum(): number {
    return crc32c(JSON.stringify([this.file, ...[...this.tables.values()].map(({ saved }) => saved.checksum)]));
  }

  private named(name: string): StoredTable<unknown> {
    const table = this.tables.get(name);
    if (table) return table;
    throw new StocklineError('misconfigured', `this release has no table called ${name}; upgrade Stockline`);
  }
}

function openFile({ path, journalId, tables }: StoreOptions): Database {
  const sql = STATE_TABLE + tables.map(createTableSql).join('');
  return openCache(path, `rows ${FILE_FORMAT} of ${journalId}`, sql, { check: () => {}, logged: false });
}
