import type { Database, Statement } from 'better-sqlite3';
import { ByteWriter } from '../codec/bytes';
import type { Table } from '../table';
import { damage } from './cache-file';
import { hashBytes } from './entry';
import { type FilterState, hashKey, KeyFilter } from './key-filter';
import type { Unsaved } from './memtable';

/** A call into SQLite costs about as much as storing a row, so rows go in this many at a time. */
const ROWS_AT_ONCE = 32;
const ROWS_CHECKED_AT_ONCE = 1000;
/** A stored value is the body's length, a checksum of the key and the body, and then the body. */
const HEADER_BYTES = 8;
/** With a bare parameter here, SQLite compiles the statement again at each call, which is most of a short scan's cost. */
const LIMIT = 'LIMIT +?';

export type Saved = readonly [key: string, body: Buffer];

/** All that `load` learns of a table. */
export type TableSummary = Readonly<{ checksum: number; keys: FilterState }>;

/** Every column costs time on every write, so only a table with a timer has one for it. */
export function createTableSql({ name, dueAt }: Table<unknown>): string {
  const table = `CREATE TABLE "rows_${name}" (key TEXT PRIMARY KEY, value BLOB${dueAt ? ', due INTEGER' : ''}) WITHOUT ROWID;`;
  return dueAt ? `${table} CREATE INDEX "due_${name}" ON "rows_${name}" (due) WHERE due IS NOT NULL;` : table;
}

/** The first possible key after this one. */
export function keyAfter(key: string): string {
  return `${key}\0`;
}

const values = new ByteWriter();

/** One table's saved entries. Each has a checksum, because SQLite does not notice a changed key or value. */
export class SqliteTable {
  /** The sum of all the rows' checksums. Unlike any one of them, it shows a row that is missing, or sound but old. */
  checksum = 0;
  private readonly name: string;
  private readonly selectChecksums: Statement<[keys: string], Buffer | null>;
  private readonly select: Statement<[string], unknown>;
  /** By their number of rows. They are prepared when first needed, which many tables never are. */
  private readonly upserts = new Map<number, Statement<unknown[]>>();
  private readonly remove: Statement<[string]>;
  private readonly range: Statement<[string, number], [keys: string, values: Buffer | null]>;
  private readonly timer: Readonly<{
    earliest: Statement<[], number | null>;
    due: Statement<[number, number], string>;
  }> | null = null;
  private keys = new KeyFilter();
  /** Takes the place of a crowded filter, once a walk has read every row. */
  private nextKeys: KeyFilter | null = null;

  constructor(
    private readonly db: Database,
    { name, dueAt }: Table<unknown>,
  ) {
    const table = `"rows_${name}"`;
    const plucked = <A extends unknown[], R>(sql: string): Statement<A, R> => db.prepare<A, R>(sql).pluck();
    this.name = name;
    this.select = plucked(`SELECT value FROM ${table} WHERE key = ?`);
    this.selectChecksums = plucked(`SELECT CAST(group_concat(substr(saved.value, 5, 4), '') AS BLOB)
      FROM json_each(?) AS wanted CROSS JOIN ${table} AS saved ON saved.key = wanted.value`);
    this.remove = db.prepare(`DELETE FROM ${table} WHERE key = ?`);
    // A buffer for each row would cost several times as much as reading the row.
    const range = `SELECT json_group_array(key), CAST(group_concat(value, '') AS BLOB)
      FROM (SELECT key, value FROM ${table} WHERE key >= ? ORDER BY key ${LIMIT})`;
    this.range = db.prepare<[string, number], [string, Buffer | null]>(range).raw();
    if (dueAt) {
      this.timer = {
        earliest: plucked(`SELECT min(due) FROM ${table} WHERE due IS NOT NULL`),
        due: plucked(`SELECT key FROM ${table} WHERE due <= ? ORDER BY due, key ${LIMIT}`),
      };
    }
  }

  /** Reads and checks every row of an old file, a page at each step. Nothing else may be called until it has ended. */
  *load(): Generator<void> {
    for (let page = this.from('', ROWS_CHECKED_AT_ONCE); page.length > 0; ) {
      for (const [key, body] of page) {
        const hash = hashKey(key);
        this.keys.add(hash);
        this.checksum = (this.checksum + (hash ^ hashBytes(body, 0, body.length))) | 0;
      }
      if (page.length < ROWS_CHECKED_AT_ONCE) return;
      yield;
      page = this.from(keyAfter(page.at(-1)?.[0] ?? ''), ROWS_CHECKED_AT_ONCE);
    }
  }

  get summary(): TableSummary {
    return { checksum: this.checksum, keys: this.keys.state };
  }

  /** Does what `load` does, for a file that is known not to have changed. */
  adopt({ checksum, keys }: TableSummary): void {
    this.checksum = checksum;
    this.keys = new KeyFilter(keys);
  }

  /** Call before a compaction reads every row, and `endWalk` after it. Only one may be under way. */
  beginWalk(): void {
    this.nextKeys = this.keys.isCrowded ? new KeyFilter() : null;
  }

  walked(key: string): void {
    this.nextKeys?.add(hashKey(key));
  }

  endWalk(): void {
    this.keys = this.nextKeys ?? this.keys;
    this.nextKeys = null;
  }

  count(): number {
    return Number(this.db.prepare(`SELECT count(*) FROM "rows_${this.name}"`).pluck().get());
  }

  get(key: string): Buffer | undefined {
    const value = this.keys.mayHave(key) ? this.select.get(key) : undefined;
    return value === undefined ? undefined : this.bodyAt(value, 0, key);
  }

  /** Rows from a key on, including it. */
  from(key: string, limit: number): Saved[] {
    const [keys = '[]', joined] = this.range.get(key, limit) ?? [];
    let at = 0;
    return (JSON.parse(keys) as string[]).map((found) => {
      const body = this.bodyAt(joined, at, found);
      at += HEADER_BYTES + body.length;
      return [found, body];
    });
  }

  earliestDue(): number {
    return this.timer?.earliest.get() ?? Infinity;
  }

  dueBy(time: number, limit: number): string[] {
    return this.timer?.due.all(time, limit) ?? [];
  }

  /** No key may come twice. Key order lets SQLite visit each page once. */
  write(entries: Unsaved[]): void {
    entries.sort((a, b) => (a.key < b.key ? -1 : 1));
    let rows: Unsaved[] = [];
    const deleted: string[] = [];
    for (const entry of entries) {
      if (entry.end === entry.start) deleted.push(entry.key);
      else if (rows.push(entry) === ROWS_AT_ONCE) {
        this.upsert(rows);
        rows = [];
      }
    }
    for (const entry of rows) this.upsert([entry]);
    this.delete(deleted);
  }

  delete(keys: readonly string[]): void {
    for (const key of this.subtractChecksums(keys)) this.remove.run(key);
  }

  /** For rows that are about to be replaced or deleted. Returns the keys that may have one. */
  private subtractChecksums(keys: readonly string[]): string[] {
    const known = keys.filter((key) => this.keys.mayHave(key));
    const checksums = known.length > 0 && this.selectChecksums.get(JSON.stringify(known));
    for (let at = 0; checksums && at < checksums.length; at += 4) {
      this.checksum = (this.checksum - checksums.readInt32LE(at)) | 0;
    }
    return known;
  }

  private upsert(rows: readonly Unsaved[]): void {
    this.subtractChecksums(rows.map(({ key }) => key));
    const columns: unknown[] = [];
    values.length = 0;
    for (const { key, bytes, start, end, dueAt } of rows) {
      const hash = hashKey(key);
      this.keys.add(hash);
      this.nextKeys?.add(hash);
      const at = values.length;
      values.reserve(HEADER_BYTES + end - start);
      values.buffer.writeInt32LE(end - start, at);
      const checksum = hash ^ hashBytes(bytes, start, end);
      this.checksum = (this.checksum + checksum) | 0;
      values.length = values.buffer.writeInt32LE(checksum, at + 4);
      values.raw(bytes, start, end);
      columns.push(key, values.buffer.subarray(at, values.length));
      if (this.timer) columns.push(dueAt === Infinity ? null : dueAt);
    }
    const row = this.timer ? '(?, ?, ?)' : '(?, ?)';
    const statement =
      this.upserts.get(rows.length) ??
      this.db.prepare(`REPLACE INTO "rows_${this.name}" VALUES ${Array(rows.length).fill(row)}`);
    this.upserts.set(rows.length, statement);
    statement.run(...columns);
  }

  private bodyAt(stored: unknown, at: number, key: string): Buffer {
    const start = at + HEADER_BYTES;
    if (Buffer.isBuffer(stored) && start <= stored.length) {
      const end = start + stored.readUInt32LE(at);
      const sound =
        end <= stored.length && stored.readInt32LE(at + 4) === (hashKey(key) ^ hashBytes(stored, start, end));
      if (sound) return stored.subarray(start, end);
    }
    throw damage(`the ${this.name} row ${key} fails its checksum`);
  }
}
