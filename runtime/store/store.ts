import { uptime } from 'node:os';
import type { Database, Statement } from 'better-sqlite3';
import { StocklineError } from '../errors';
import type { Bounds } from '../log/log';
import type { Table } from '../table';
import { checkEveryPage, damage, discardCache, openCache } from './cache-file';
import type { RowCache } from './row-cache';
import { createTableSql, SqliteTable } from './sqlite-table';
import { StoredTable } from './stored-table';

const FILE_FORMAT = 3;
/** The checkpoint is written twice, so that damage to it shows. */
const STATE_TABLE = 'CREATE TABLE state (bootedAt, checkpoint, copy, savedBytes, liveBytes);';
const SAME_BOOT_MS = 5000;

/** What the file knows about itself. */
export type FileState = {
  /** Replaying the journal from this offset brings the file up to date. -1 in a new file. */
  checkpoint: number;
  /** How much of the journal has been saved since the last compaction began, and so could be trimmed by the next. */
  savedBytes: number;
  /** The size of all rows when the last compaction ended. */
  liveBytes: number;
};

export type StoreOptions = Readonly<{
  path: string | null;
  journalId: string;
  journal: Bounds;
  tables: readonly Table<unknown>[];
  cache: RowCache;
}>;

/**
 * One partition's committed rows: a cache of its journal, which holds the truth. SQLite keeps no log of its own for this
 * file and never waits for the disk, which makes writes twice as fast. So the file has no state while a write is under
 * way, and it is trusted only until the machine restarts.
 */
export class Store {
  readonly tables = new Map<string, StoredTable<unknown>>();
  readonly file: FileState;
  /** Rows that have expired by this time are dropped when they are saved or copied. No later batch is earlier. */
  now = 0;
  /** The offset of the last journal record that was applied. */
  applied: number;
  private readonly writeState: Statement<[number, FileState]>;
  private failure: unknown = null;

  private constructor(
    private readonly db: Database,
    private readonly options: StoreOptions,
  ) {
    const stored = db.prepare<[], FileState>('SELECT checkpoint, savedBytes, liveBytes FROM state').get();
    this.file = stored ?? { checkpoint: -1, savedBytes: 0, liveBytes: 0 };
    this.applied = this.file.checkpoint;
    this.writeState = db.prepare('INSERT INTO state VALUES (?, :checkpoint, :checkpoint, :savedBytes, :liveBytes)');
    for (const table of options.tables) {
      const saved = new SqliteTable(db, table);
      this.tables.set(table.name, new StoredTable(table, saved, options.cache, (write) => this.save(write)));
    }
  }

  /** Keeps the file only if the journal still has everything that came after it. */
  static open(options: StoreOptions): Store {
    const identity = `rows ${FILE_FORMAT} of ${options.journalId}`;
    const tables = STATE_TABLE + options.tables.map(createTableSql).join('');
    const open = (): Database => openCache(options.path, identity, tables, { check: checkFile, logged: false });
    const db = open();
    try {
      const store = new Store(db, options);
      const { checkpoint } = store.file;
      if (checkpoint === -1 || (checkpoint >= options.journal.start && checkpoint < options.journal.end)) return store;
    } catch {
      // A failure that is not the old file's fault comes again with the new one.
    }
    discardCache(db);
    return new Store(open(), options);
  }

  table<T>(table: Table<T>): StoredTable<T> {
    return this.named(table.name) as StoredTable<T>;
  }

  /** Takes the entries of a journal record that has committed at or after the given offset. */
  apply(table: string, bytes: Buffer, start: number, end: number, offset: number): void {
    this.named(table).apply(bytes, start, end, offset);
    this.applied = offset;
  }

  /**
   * Runs writes, and stores the checkpoint that they reach. Any partition's commit may cause an
   * eviction here, so a failure is kept for `check` to throw to this store's own service.
   */
  save(write: (now: number) => number): void {
    if (this.failure) return;
    try {
      this.db.exec('DELETE FROM state; BEGIN');
      this.file.savedBytes += write(this.now);
      this.db.exec('COMMIT');
      const unsaved = [...this.tables.values()].map(({ memtable }) => memtable.unsavedSince);
      this.file.checkpoint = Math.min(this.applied, ...unsaved);
      this.writeState.run(bootedAt(), this.file);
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

  private named(name: string): StoredTable<unknown> {
    const table = this.tables.get(name);
    if (table) return table;
    throw new StocklineError('misconfigured', `this release has no table called ${name}; upgrade Stockline`);
  }
}

function checkFile(db: Database): void {
  const states = db.prepare('SELECT abs(bootedAt - ?) < ? AND checkpoint = copy FROM state').pluck();
  if (String(states.all(bootedAt(), SAME_BOOT_MS)) !== '1') throw damage(`${db.name} may not be whole`);
  checkEveryPage(db);
}

function bootedAt(): number {
  return performance.timeOrigin + performance.now() - uptime() * 1000;
}
