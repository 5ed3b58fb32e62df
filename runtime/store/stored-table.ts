import { ByteReader } from '../codec/bytes';
import type { KeyRange, Table } from '../table';
import type { ClosedRows } from './closed-rows';
import { isClosed, readRow } from './entry';
import { Memtable, type Unsaved } from './memtable';
import type { ChunkHolder, RowCache } from './row-cache';
import { keyAfter, type SqliteTable } from './sqlite-table';

const HIGH_SURVIVAL = 0.6;
const MAX_CHUNKS_AHEAD = 96;

/** Writes entries to SQLite in one transaction with the journal offset that they bring the file up to. */
export type Saver = (write: (now: number) => number) => void;

/** The committed rows of one table in one partition: the recent ones in memory, and the rest in SQLite. */
export class StoredTable<T> implements ChunkHolder {
  readonly memtable: Memtable;
  /** No row is due before this. It may be too early, until `due` has looked. */
  nextDueAt: number;
  /** The share of the last save's bytes that no newer entry had replaced. */
  private survival = 0;

  constructor(
    readonly table: Table<T>,
    readonly saved: SqliteTable,
    /** Null unless the table closes rows. A key that is in both counts as `saved` has it. */
    readonly closed: ClosedRows | null,
    cache: RowCache,
    private readonly saver: Saver,
  ) {
    this.memtable = new Memtable({ take: (bytes) => cache.lend(this, bytes) });
    this.nextDueAt = saved.earliestDue();
  }

  apply(record: Buffer, start: number, end: number, journalOffset: number, upTo: number): void {
    this.nextDueAt = Math.min(this.nextDueAt, this.memtable.append(record, start, end, journalOffset, upTo));
  }

  get(key: string, now: number): T | undefined {
    const recent = this.memtable.find(key);
    if (recent) return this.memtable.bodyLength === 0 ? undefined : readRow(recent, this.table, now);
    const body = this.saved.get(key) ?? this.closed?.get(key);
    return body?.length ? readRow(new ByteReader(body), this.table, now) : undefined;
  }

  /** The keys of the closed rows that `scan` leaves out, with some that are gone. A row that changes may come again. */
  *closedKeys(): Generator<string> {
    const { closed } = this;
    for (let id = 0; closed; id++) {
      this.save(Infinity);
      id = Math.max(id, closed.first);
      if (id >= closed.end) return;
      for (const [key] of closed.entries(id)) if (id >= closed.first && !this.isReplaced(key, id)) yield key;
    }
  }

  /** Whether the key has a newer entry than the one in that block of closed rows. */
  isReplaced(key: string, block: number): boolean {
    return this.memtable.hasUnsaved(key) || (this.saved.get(key) ?? this.closed?.get(key, block + 1)) !== undefined;
  }

  scan({ prefix = '', after = null, limit }: KeyRange, now: number): [string, T][] {
    this.save(Infinity);
    const rows: [string, T][] = [];
    let from = after !== null && compareKeys(after, prefix) >= 0 ? keyAfter(after) : prefix;
    // A prefix may cover far fewer rows than the limit, so the pages start small.
    for (let size = 32; rows.length < limit; size *= 4) {
      const wanted = Math.min(size, limit - rows.length);
      const page = this.saved.from(from, wanted);
      for (const [key, body] of page) {
        if (!key.startsWith(prefix)) return rows;
        const row = readRow(new ByteReader(body), this.table, now);
        if (row !== undefined) rows.push([key, row]);
        from = keyAfter(key);
      }
      if (page.length < wanted) break;
    }
    return rows;
  }

  /** The keys that are due by a time, oldest first. */
  due(by: number, limit: number): string[] {
    if (this.nextDueAt > by) return [];
    this.save(Infinity);
    this.nextDueAt = this.saved.earliestDue();
    return this.saved.dueBy(by, limit);
  }

  /** Leaves out closed rows. It counts expired ones, until a compaction has dropped them. */
  count(): number {
    this.save(Infinity);
    return this.saved.count();
  }

  saveOneChunk(): void {
    this.save(this.memtable.savedChunks + 1);
  }

  evict(chunkCount: number): void {
    if (!this.memtable.isSaved(chunkCount)) {
      // When rows seldom change again in memory, holding them saves nothing, and a larger run lets more of them share
      // each page that is written. The run grows with the pressure, so a quiet service never pauses for long.
      const ahead = this.survival > HIGH_SURVIVAL ? Math.min(chunkCount ** 3, MAX_CHUNKS_AHEAD) : 0;
      this.save(Math.max(chunkCount, ahead));
    }
    for (let left = chunkCount; left > 0; left--) this.memtable.dropOldest();
  }

  private save(chunkCount: number): void {
    if (this.memtable.isSaved(chunkCount)) return;
    this.saver((now) => {
      const entries: Unsaved[] = [];
      const covered = this.memtable.save(chunkCount, now, (entry) => entries.push(entry));
      const open = this.closed ? this.saveClosed(this.closed, entries) : entries;
      this.saved.write(open);
      this.survival = open.reduce((sum, { key, start, end }) => sum + key.length + end - start, 0) / covered;
      return covered;
    });
  }

  /** Returns the other entries. A deletion is kept even if no closed row is here, as the closed topic may have one. */
  private saveClosed(rows: ClosedRows, entries: readonly Unsaved[]): Unsaved[] {
    const [closed, open]: [Unsaved[], Unsaved[]] = [[], []];
    for (const entry of entries) (isClosed(entry.bytes, entry.start, entry.end) ? closed : open).push(entry);
    rows.write(closed);
    this.saved.delete(closed.map(({ key }) => key));
    return open;
  }
}

/** The order of SQLite, which compares UTF-8 bytes where JavaScript compares UTF-16 units. */
export function compareKeys(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}
