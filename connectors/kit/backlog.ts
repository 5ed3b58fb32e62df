import type { Database, Statement } from 'better-sqlite3';
import { ByteReader, ByteWriter } from '../../runtime/codec/bytes';
import type { Codec } from '../../runtime/codec/codec';
import type { Retry } from './retry';
import type { SavedTable, StoredRow } from './saved-table';

/** What goes first: whatever stops a sale that cannot be honoured. */
export const RANKS = { zero: 0, rejection: 1, fall: 2, rise: 3, outcome: 4, retry: 5, firstLoad: 6 } as const;
const PARKED = 100;
/** Which of a backlog's rows may be sent, as the last rank that may. */
const LAST_RANKS = { none: -1, zeros: RANKS.zero, all: PARKED - 1 } as const;
const WAKE_LIMIT = 1000;
/** With a bare parameter here, SQLite would plan the statement again at every call. */
const LIMIT = 'LIMIT +?';

/** Lower ranks go first, and within a rank lower turns. */
export type QueueSpot = Readonly<{ rank: number; turn: number }>;

export type RowKind<T> = Readonly<{
  name: string;
  codec: Codec<T>;
  /** Null if there is nothing to send. */
  spotOf(row: T): QueueSpot | null;
}>;

/** Rows in the order in which they are to be sent. They are in SQLite so that memory does not follow the catalogue. */
export class Backlog<T extends Retry> implements SavedTable {
  readonly name: string;
  sendable: keyof typeof LAST_RANKS = 'none';
  readonly inFlight = new Set<string>();
  private readonly out = new ByteWriter();
  private readonly select: Statement<[string], Buffer | null>;
  private readonly upsert: Statement<[string, Buffer | null, number | null, number | null, number]>;
  private readonly ranked: Statement<[number, number], [string, Buffer]>;
  private readonly firstSpot: Statement<[number], QueueSpot>;
  private readonly due: Statement<[number], [string, Buffer]>;
  private readonly unsavedRows: Statement<[number], StoredRow>;
  private readonly markSaved: Statement<[string]>;
  private readonly remove: Statement<[string]>;
  private readonly countQueued: Statement<[], number>;

  constructor(
    db: Database,
    private readonly kind: RowKind<T>,
  ) {
    const { name } = kind;
    this.name = name;
    db.exec(`
      CREATE TABLE ${name} (key TEXT PRIMARY KEY, row BLOB, rank INT, turn INT, unsaved INT) WITHOUT ROWID;
      CREATE INDEX ${name}_queue ON ${name} (rank, turn) WHERE rank IS NOT NULL;
      CREATE INDEX ${name}_unsaved ON ${name} (unsaved) WHERE unsaved = 1`);
    const rows = <P extends unknown[], R>(columns: string, rest: string): Statement<P, R> =>
      db.prepare<P, R>(`SELECT ${columns} FROM ${name} WHERE ${rest}`);
    this.select = rows<[string], Buffer | null>('row', 'key = ?').pluck();
    this.ranked = rows<[number, number], [string, Buffer]>('key, row', `rank <= ? ORDER BY rank, turn ${LIMIT}`).raw();
    this.firstSpot = rows('rank, turn', 'rank >= ? ORDER BY rank, turn LIMIT 1');
    this.due = rows<[number], [string, Buffer]>('key, row', `rank = ${PARKED} AND turn <= ? LIMIT ${WAKE_LIMIT}`).raw();
    this.unsavedRows = rows<[number], StoredRow>('key, row', `unsaved = 1 ${LIMIT}`).raw();
    this.countQueued = rows<[], number>('count(*)', 'rank IS NOT NULL').pluck();
    this.upsert = db.prepare(`REPLACE INTO ${name} VALUES (?, ?, ?, ?, ?)`);
    this.markSaved = db.prepare(`UPDATE ${name} SET unsaved = 0 WHERE key = ?`);
    this.remove = db.prepare(`DELETE FROM ${name} WHERE key = ?`);
  }

  get(key: string): T | undefined {
    const bytes = this.select.get(key);
    return bytes ? this.decode(bytes) : undefined;
  }

  /** Null deletes the row. */
  put(key: string, row: T | null): void {
    this.out.length = 0;
    if (row) this.kind.codec.write(this.out, row);
    const spot = row && !this.inFlight.has(key) ? this.spotOf(row) : null;
    this.upsert.run(key, row && this.out.view(), spot?.rank ?? null, spot?.turn ?? null, 1);
  }

  /** The row stays out of the queue, whatever changes it, until it is released. */
  markInFlight(key: string, row: T): void {
    this.inFlight.add(key);
    this.put(key, row);
  }

  /** Gives `change` the row as it is now, which may be newer than the one that was sent, unless it has been deleted. */
  release(key: string, change: (row: T) => T | null): void {
    const row = this.get(key);
    if (!this.inFlight.delete(key)) throw new Error(`${this.name} ${key} was not in flight`);
    if (row) this.put(key, change(row));
  }

  first(limit: number): [key: string, row: T][] {
    return this.ranked.all(LAST_RANKS[this.sendable], limit).map(([key, bytes]) => [key, this.decode(bytes)]);
  }

  /** Null if nothing can be sent now. */
  firstRank(): number | null {
    const rank = this.firstSpot.get(0)?.rank ?? PARKED;
    return rank <= LAST_RANKS[this.sendable] ? rank : null;
  }

  /** Returns parked rows whose time has come to the queue, and says when the next one's comes. */
  wake(now: number): number {
    for (const [key, bytes] of this.due.all(now)) this.put(key, { ...this.decode(bytes), notBefore: 0 });
    return this.firstSpot.get(PARKED)?.turn ?? Infinity;
  }

  /** The rows that are queued, parked or in flight. */
  pending(): number {
    return (this.countQueued.get() ?? 0) + this.inFlight.size;
  }

  takeUnsaved(limit: number): StoredRow[] {
    const rows = this.unsavedRows.all(limit);
    for (const [key, bytes] of rows) (bytes ? this.markSaved : this.remove).run(key);
    return rows;
  }

  restore(key: string, bytes: Buffer | null): void {
    if (!bytes) return void this.remove.run(key);
    const spot = this.spotOf(this.decode(bytes));
    this.upsert.run(key, bytes, spot?.rank ?? null, spot?.turn ?? null, 0);
  }

  private spotOf(row: T): QueueSpot | null {
    const spot = this.kind.spotOf(row);
    return spot && row.notBefore > 0 ? { rank: PARKED, turn: row.notBefore } : spot;
  }

  private decode(bytes: Buffer): T {
    return this.kind.codec.read(new ByteReader(bytes));
  }
}
