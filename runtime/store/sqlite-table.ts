import type { Database, Statement } from 'better-sqlite3';
import { damage } from './cache-file';
import { hashBytes } from './entry';
import { hashKey, KeyFilter } from './key-filter';
import type { Unsaved } from './memtable';

/** A call into SQLite costs about as much as storing a row, so rows go in this many at a time. */
const ROWS_AT_ONCE = 32;
const COLUMNS = 5;

export type Saved = readonly [key: string, body: Buffer];
type Row = [key: string, body: Buffer, checksum: number];

export function createTableSql(name: string): string {
  return `
    CREATE TABLE "rows_${name}" (key TEXT PRIMARY KEY, due INTEGER, seal INTEGER, checksum INTEGER, body BLOB)
      WITHOUT ROWID;
    CREATE INDEX "due_${name}" ON "rows_${name}" (due) WHERE due IS NOT NULL;`;
}

function sealOf(keyHash: number, due: number | null): number {
  return due === null ? keyHash : ~keyHash ^ due ^ (due / 2 ** 32);
}

/** One table's saved entries. Each has a checksum, because SQLite does not notice a changed value. */
export class SqliteTable {
  private readonly select: Statement<[string], [body: Buffer, checksum: number]>;
  /** By their number of rows. They are prepared when first needed, which many tables never are. */
  private readonly upserts = new Map<number, Statement<[unknown[]]>>();
  private readonly remove: Statement<[string]>;
  private readonly range: Statement<[string, number], Row>;
  private readonly earliest: Statement<[], number | null>;
  private readonly due: Statement<[number, number], string>;
  private readonly keys = new KeyFilter();

  constructor(
    private readonly db: Database,
    private readonly name: string,
  ) {
    const table = `"rows_${name}"`;
    this.select = db.prepare<[string], [Buffer, number]>(`SELECT body, checksum FROM ${table} WHERE key = ?`).raw();
    this.remove = db.prepare(`DELETE FROM ${table} WHERE key = ?`);
    this.range = db
      .prepare<[string, number], Row>(`SELECT key, body, checksum FROM ${table} WHERE key >= ? ORDER BY key LIMIT ?`)
      .raw();
    this.earliest = db.prepare<[], number | null>(`SELECT min(due) FROM ${table} WHERE due IS NOT NULL`).pluck();
    this.due = db
      .prepare<[number, number], string>(`SELECT key FROM ${table} WHERE due <= ? ORDER BY due, key LIMIT ?`)
      .pluck();
    // A row with a changed key or due time would never be asked for, so these cannot wait to be checked until it is read.
    const rows = db.prepare<[], [string, number | null, number]>(`SELECT key, due, seal FROM ${table}`).raw();
    for (const [key, due, seal] of rows.iterate()) {
      const hash = hashKey(String(key));
      if (typeof key !== 'string' || seal !== sealOf(hash, due))
        throw damage(`the ${name} key ${key} fails its checksum`);
      this.keys.add(hash);
    }
  }

  get(key: string): Buffer | undefined {
    const row = this.keys.mayHave(key) ? this.select.get(key) : undefined;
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
      const due = dueAt === Infinity ? null : dueAt;
      if (body.length === 0) {
        this.delete(key);
        continue;
      }
      const hash = hashKey(key);
      this.keys.add(hash);
      values.push(key, due, sealOf(hash, due), hashBytes(body, 0, body.length), body);
      if (values.length < ROWS_AT_ONCE * COLUMNS) continue;
      this.upsert(values);
      values = [];
    }
    for (let at = 0; at < values.length; at += COLUMNS) this.upsert(values.slice(at, at + COLUMNS));
  }

  delete(key: string): void {
    if (this.keys.mayHave(key)) this.remove.run(key);
  }

  private upsert(values: unknown[]): void {
    const rows = values.length / COLUMNS;
    const statement =
      this.upserts.get(rows) ??
      this.db.prepare(`REPLACE INTO "rows_${this.name}" VALUES ${Array(rows).fill('(?, ?, ?, ?, ?)')}`);
    this.upserts.set(rows, statement);
    statement.run(values);
  }

  private checked(key: string, body: Buffer | null, checksum: number): Buffer {
    if (Buffer.isBuffer(body) && checksum === hashBytes(body, 0, body.length)) return body;
    throw damage(`the ${this.name} row ${key} fails its checksum`);
  }
}
