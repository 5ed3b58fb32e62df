import { crc32c } from '@node-rs/crc32';
import type { Statement } from 'better-sqlite3';
import { StocklineError } from '../errors';
import type { Table } from '../table';
import { type Clock, sleep } from '../time/clock';
import { ClosedRows } from './closed-rows';
import { hasSoundPages } from './page-check';
import type { RowCache } from './row-cache';
import { breakSeal, writeSeal } from './seal';
import { SqliteTable, type TableSummary } from './sqlite-table';
import { type FileOptions, StoreFiles } from './store-files';
import { StoredTable } from './stored-table';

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
  /** The size of the rows that the last compaction copied to the journal. */
  liveBytes: number;
  /** False from when it begins to read the closed topic until its journal has shown that nothing was missing there. */
  isWhole: boolean;
};

export type StoreOptions = FileOptions &
  Readonly<{
    /** The first offset that the journal still has. */
    journalStart: number;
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
    private readonly files: StoreFiles,
    private readonly options: StoreOptions,
    readonly file: FileState,
  ) {
    this.writeState = files.rows.prepare('INSERT INTO state VALUES (?, ?)');
    for (const table of options.tables) {
      const saved = new SqliteTable(files.rows, table);
      const closed = table.closes && files.closed ? new ClosedRows(files.closed, table.name) : null;
      this.tables.set(table.name, new StoredTable(table, saved, closed, options.cache, (write) => this.save(write)));
    }
  }

  /** An empty store, in place of any file that is there. */
  static create(options: StoreOptions): Store {
    const { path, journalStart: start } = options;
    if (path !== null) StoreFiles.delete(path);
    const empty = { commitHash: null, savedBytes: 0, liveBytes: 0, isWhole: true };
    return new Store(new StoreFiles(options), options, {
      builtFrom: start,
      replayPoint: start,
      commitOffset: start,
      ...empty,
    });
  }

  /** Keeps the file if it is whole, and the journal still has everything that came after it. Other work goes on. */
  static async open(options: StoreOptions, clock: Clock, signal?: AbortSignal): Promise<Store> {
    const { path } = options;
    const sealed = path === null ? null : await breakSeal(path, clock);
    if (path === null || !(sealed || (await hasSoundPages(path)))) return Store.create(options);
    const files = new StoreFiles(options);
    try {
      const stored = files.rows.prepare<[], { state: string; checksum: number }>('SELECT * FROM state').get();
      const file: FileState | null = JSON.parse(stored?.state ?? 'null');
      if (file?.isWhole && file.commitHash !== null && file.replayPoint >= options.journalStart) {
        const store = new Store(files, options, file);
        for (const _step of store.load(sealed)) {
          await sleep(clock, 0);
          signal?.throwIfAborted();
        }
        if (store.checksum() === stored?.checksum) return store;
      }
    } catch {
      // A failure that is not the old file's fault comes again with the new one.
    }
    files.close({ discard: false });
    signal?.throwIfAborted();
    return Store.create(options);
  }

  table<T>(table: Table<T>): StoredTable<T> {
    return this.named(table.name) as StoredTable<T>;
  }

  /** Takes the entries of a journal record that has committed at some offset from `offset` to `upTo`. */
  apply(table: string, bytes: Buffer, start: number, end: number, offset: number, upTo = offset): void {
    this.named(table).apply(bytes, start, end, offset, upTo);
  }

  /** Takes the entries of records of the closed topic. They must come before any of the journal's. */
  applyClosed(records: readonly Readonly<{ table: string; entries: Buffer }>[]): void {
    this.save(() => {
      for (const { table, entries } of records) this.named(table).closed?.append(entries, -1, -1);
      return 0;
    });
    this.check();
  }

  get closesRows(): boolean {
    return this.files.closed !== null;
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
    const { file } = this;
    const { rows, closed } = this.files;
    try {
      rows.exec('DELETE FROM state; BEGIN');
      closed?.exec('BEGIN');
      file.savedBytes += write(this.now);
      closed?.exec('COMMIT');
      rows.exec('COMMIT');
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

  close(options: { discard: boolean }): void {
    for (const table of this.tables.values()) this.options.cache.forget(table);
    this.files.close(options);
  }

  /** Closes it so that it opens quickly, if it has at least that many bytes. */
  async seal(leastBytes: number, clock: Clock): Promise<void> {
    const { path } = this.options;
    this.close({ discard: false });
    const tables = [...this.tables.values()].map(({ saved }) => saved.summary);
    if (path !== null && !this.failure) await writeSeal(path, tables, leastBytes, clock);
  }

  private *load(sealed: readonly TableSummary[] | null): Generator<void> {
    for (const [index, { saved, closed }] of [...this.tables.values()].entries()) {
      const summary = sealed?.[index];
      if (summary) saved.adopt(summary);
      else yield* saved.load();
      if (closed) yield* closed.load();
    }
  }

  private checksum(): number {
    const sums = [...this.tables.values()].map(({ saved, closed }) => [saved.checksum, closed?.checksum]);
    return crc32c(JSON.stringify([this.file, sums]));
  }

  private named(name: string): StoredTable<unknown> {
    const table = this.tables.get(name);
    if (table) return table;
    throw new StocklineError('misconfigured', `this release has no table called ${name}; upgrade Stockline`);
  }
}
