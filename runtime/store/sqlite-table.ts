import type { Database, Statement } from 'better-sqlite3';
import { damage } from './cache-file';
import { hashBytes } from './entry';
import type { Unsaved } from './memtable';

const CHECKSUM_BYTES = 4;

export type Saved = readonly [key: string, body: Buffer];

/** One table's saved entries. Each body carries a checksum, because SQLite does not notice a changed value. */
export class SqliteTable {
  private readonly select: Statement<[string], Buffer>;
  private readonly upsert: Statement<[string, Buffer, number | null]>;
  private readonly remove: Statement<[string]>;
  private readonly range: Statement<[string, number], [string, Buffer]>;
  private readonly earliest: Statement<[], number | null>;
  private readonly due: Statement<[number, number], string>;
  /** An empty table is not asked, which matters while a new catalogue is loading. */
  private empty: boolean;
  private scratch = Buffer.allocUnsafeSlow(256);

  constructor(
    db: Database,
    private readonly name: string,
  ) {
    const table = `"rows_${name}"`;
    db.exec(`
      CREATE TABLE IF NOT EXISTS ${table} (key TEXT PRIMARY KEY, body BLOB NOT NULL, due INTEGER) WITHOUT ROWID;
      CREATE INDEX IF NOT EXISTS "due_${name}" ON ${table} (due) WHERE due IS NOT NULL`);
    this.select = db.prepare<[string], Buffer>(`SELECT body FROM ${table} WHERE key = ?`).pluck();
    this.upsert = db.prepare(`INSERT OR REPLACE INTO ${table} VALUES (?, ?, ?)`);
    this.remove = db.prepare(`DELETE FROM ${table} WHERE key = ?`);
    this.range = db
      .prepare<[string, number], [string, Buffer]>(`SELECT key, body FROM ${table} WHERE key >= ? ORDER BY key LIMIT ?`)
      .raw();
    this.earliest = db.prepare<[], number | null>(`SELECT min(due) FROM ${table} WHERE due IS NOT NULL`).pluck();
    this.due = db
      .prepare<[number, number], string>(`SELECT key FROM ${table} WHERE due <= ? ORDER BY due, key LIMIT ?`)
      .pluck();
    this.empty = this.range.get('', 1) === undefined;
  }

  get(key: string): Buffer | undefined {
    const stored = this.empty ? undefined : this.select.get(key);
    return stored && this.checked(key, stored);
  }

  /** Rows from a key on, including it. */
  from(key: string, limit: number): Saved[] {
    return this.range.all(key, limit).map(([found, stored]) => [found, this.checked(found, stored)]);
  }

  earliestDue(): number {
    return this.earliest.get() ?? Infinity;
  }

  dueBy(time: number, limit: number): string[] {
    return this.due.all(time, limit);
  }

  write({ key, body, dueAt }: Unsaved): void {
    if (body.length === 0) {
      this.delete(key);
      return;
    }
    const size = body.length + CHECKSUM_BYTES;
    if (size > this.scratch.length) this.scratch = Buffer.allocUnsafeSlow(size * 2);
    this.scratch.set(body);
    this.scratch.writeInt32LE(hashBytes(body, 0, body.length), body.length);
    this.upsert.run(key, this.scratch.subarray(0, size), dueAt === Infinity ? null : dueAt);
    this.empty = false;
  }

  delete(key: string): void {
    if (!this.empty) this.remove.run(key);
  }

  private checked(key: string, stored: Buffer): Buffer {
    const end = stored.length - CHECKSUM_BYTES;
    if (end > 0 && stored.readInt32LE(end) === hashBytes(stored, 0, end)) return stored.subarray(0, end);
    throw damage(`the ${this.name} row ${key} fails its checksum`);
  }
}
