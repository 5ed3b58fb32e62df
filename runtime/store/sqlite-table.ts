import type { Database, Statement } from 'better-sqlite3';
import { damage } from './cache-file';
import { hashBytes } from './entry';
import type { Unsaved } from './memtable';

/** A call into SQLite costs about as much as storing a row, so rows go in this many at a time. */
const ROWS_AT_ONCE = 32;
const COLUMNS = 4;

export type Saved = readonly [key: string, body: Buffer];
type Row = [key: string, body: Buffer, checksum: number];

/** One table's saved entries. Each has a checksum, because SQLite does not notice a changed value. */
export class SqliteTable {
  private readonly select: Statement<[string], [body: Buffer, checksum: number]>;
  private readonly upsertOne: Statement<[unknown[]]>;
  private readonly upsertMany: Statement<[unknown[]]>;
  private readonly remove: Statement<[string]>;
  private readonly range: Statement<[string, number], Row>;
  private readonly earliest: Statement<[], number | null>;
  private readonly due: Statement<[number, number], string>;
  /** An empty table is not asked, which matters while a new catalogue is loading. */
  private empty: boolean;

  constructor(
    db: Database,
    private readonly name: string,
  ) {
    const table = `"rows_${name}"`;
    db.exec(`
      CREATE TABLE IF NOT EXISTS ${table} (key TEXT PRIMARY KEY, body BLOB, checksum INTEGER, due INTEGER) WITHOUT ROWID;
      CREATE INDEX IF NOT EXISTS "due_${name}" ON ${table} (due) WHERE due IS NOT NULL`);
    const upsert = (rows: number): Statement<[unknown[]]> =>
      db.prepare(`INSERT OR REPLACE INTO ${table} VALUES ${Array(rows).fill('(?, ?, ?, ?)')}`);
    this.upsertOne = upsert(1);
    this.upsertMany = upsert(ROWS_AT_ONCE);
    this.select = db.prepare<[string], [Buffer, number]>(`SELECT body, checksum FROM ${table} WHERE key = ?`).raw();
    this.remove = db.prepare(`DELETE FROM ${table} WHERE key = ?`);
    this.range = db
      .prepare<[string, number], Row>(`SELECT key, body, checksum FROM ${table} WHERE key >= ? ORDER BY key LIMIT ?`)
      .raw();
    this.earliest = db.prepare<[], number | null>(`SELECT min(due) FROM ${table} WHERE due IS NOT NULL`).pluck();
    this.due = db
      .prepare<[number, number], string>(`SELECT key FROM ${table} WHERE due <= ? ORDER BY due, key LIMIT ?`)
      .pluck();
    this.empty = this.range.get('', 1) === undefined;
  }

  get(key: string): Buffer | undefined {
    const row = this.empty ? undefined : this.select.get(key);
    return row && this.checked(key, row[0], row[1]);
  }

  /** Rows from a key on, including it. */
  from(key: string, limit: number): Saved[] {
    return this.range.all(key, limit).map(([found, body, checksum]) => [found, this.checked(found, body, checksum)]);
  }

  earliestDue(): number {
    return this.earliest.get() ?? Infinity;
  }

  dueBy(time: number, limit: number): string[] {
    return this.due.all(time, limit);
  }

  /** No key may come twice. Key order lets SQLite visit each page once. */
  write(entries: Unsaved[]): void {
    let values: unknown[] = [];
    for (const { key, body, dueAt } of entries.sort((a, b) => (a.key < b.key ? -1 : 1))) {
      if (body.length === 0) this.delete(key);
      else values.push(key, body, hashBytes(body, 0, body.length), dueAt === Infinity ? null : dueAt);
      if (values.length < ROWS_AT_ONCE * COLUMNS) continue;
      this.upsertMany.run(values);
      values = [];
    }
    for (let at = 0; at < values.length; at += COLUMNS) this.upsertOne.run(values.slice(at, at + COLUMNS));
    this.empty &&= entries.every(({ body }) => body.length === 0);
  }

  delete(key: string): void {
    if (!this.empty) this.remove.run(key);
  }

  private checked(key: string, body: Buffer | null, checksum: number): Buffer {
    if (body && checksum === hashBytes(body, 0, body.length)) return body;
    throw damage(`the ${this.name} row ${key} fails its checksum`);
  }
}
