import type { Database } from 'better-sqlite3';
import type { Indexed } from '../../domain/indexed';
import { discardCache, openCache } from '../../runtime/store/cache-file';
import { DocumentIndex, documentsSql, type Stamp } from './document-index';
import { DELIVERIES, LOTS, ORDERS } from './kinds';
import { STOCK_SQL, StockIndex } from './stock-index';

/** Raise this when a document, its text or its facets change. A file of another format is rebuilt from the journals. */
const FORMAT = 1;
const CACHE_KIB = 32 * 1024;

const TABLES = `
  CREATE TABLE progress (topic TEXT, partition INTEGER, progress TEXT NOT NULL, PRIMARY KEY (topic, partition));
  ${STOCK_SQL}${[ORDERS, DELIVERIES, LOTS].map(documentsSql).join('')}`;

/** How far one partition of a journal has been indexed. */
export type Progress = Stamp &
  Readonly<{
    topic: string;
    topicId: string;
    offset: number;
    epoch?: number;
    /** The settings that its rows were described under. */
    settings: string;
    /** Set while it is being read again from its start: by this offset, every row has been seen. */
    wholeAt: number | null;
    /** How far the closed topic has been read, and must be before the journal is read on. */
    closed?: Readonly<{ topicId: string; offset: number; end: number }>;
  }>;

/** The index, in one SQLite file. Questions see what has been written, whether or not that has committed. */
export class IndexFile {
  readonly stock: StockIndex;
  readonly documents: Readonly<{ [K in 'order' | 'delivery' | 'lot']: DocumentIndex<Indexed[K]> }>;
  private readonly progress = new Map<string, Progress>();

  private constructor(private readonly db: Database) {
    db.pragma(`cache_size = -${CACHE_KIB}`);
    this.stock = new StockIndex(db);
    this.documents = {
      order: new DocumentIndex(db, ORDERS),
      delivery: new DocumentIndex(db, DELIVERIES),
      lot: new DocumentIndex(db, LOTS),
    };
    for (const stored of db.prepare<[], string>('SELECT progress FROM progress').pluck().all()) {
      const progress: Progress = JSON.parse(stored);
      this.progress.set(`${progress.topic} ${progress.partition}`, progress);
    }
  }

  /** Checking every page would hold up the thread for seconds, so other damage is found when it is read. */
  static open(path: string | null, deploymentId: string): IndexFile {
    return new IndexFile(
      openCache(path, `search ${FORMAT} ${deploymentId}`, TABLES, { check: (db) => void new IndexFile(db) }),
    );
  }

  progressOf(topic: string, partition: number): Progress | undefined {
    return this.progress.get(`${topic} ${partition}`);
  }

  put(kind: keyof Indexed, key: string, value: unknown, expiresAt: number | null, stamp: Stamp): void {
    if (!this.db.inTransaction) this.db.exec('BEGIN');
    if (kind === 'name') this.stock.putName(key, value as Indexed['name'] | null);
    else if (kind === 'stock') this.stock.putStock(key, value as Indexed['stock'] | null);
    else (this.documents[kind] as DocumentIndex<unknown>).put(key, value, expiresAt, stamp);
  }

  /** Deletes the documents of these kinds that `keysOf` names. It yields between them. */
  *delete(kinds: readonly (keyof Indexed)[], keysOf: (index: DocumentIndex<unknown>) => string[]): Generator<void> {
    for (const kind of kinds) {
      if (kind === 'name' || kind === 'stock') continue;
      const index = this.documents[kind] as DocumentIndex<unknown>;
      for (const key of keysOf(index)) {
        if (!this.db.inTransaction) this.db.exec('BEGIN');
        index.delete(key);
        yield;
      }
    }
  }

  /** Commits what has been put, with the offsets after it. It yields between small pieces of the work. */
  *commit(reached: readonly Progress[]): Generator<void> {
    if (!this.db.inTransaction && reached.length === 0) return;
    if (!this.db.inTransaction) this.db.exec('BEGIN');
    for (const index of [this.stock, ...Object.values(this.documents)]) yield* index.save();
    const save = this.db.prepare('REPLACE INTO progress VALUES (?, ?, ?)');
    for (const each of reached) {
      save.run(each.topic, each.partition, JSON.stringify(each));
      this.progress.set(`${each.topic} ${each.partition}`, each);
    }
    this.db.exec('COMMIT');
  }

  /** What has not committed is lost. */
  close({ discard }: Readonly<{ discard: boolean }>): void {
    if (discard) discardCache(this.db);
    else this.db.close();
  }
}
