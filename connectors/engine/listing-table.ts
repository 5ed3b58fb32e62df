import type { Database, Statement } from 'better-sqlite3';
import { ByteReader, ByteWriter } from '../../runtime/codec/bytes';
import { codec } from '../../runtime/codec/codec';
import type { SavedTable, StoredRow } from '../kit/saved-table';
import { type Horizon, type ListingState, listingState, targetOf, wantedOf } from './listing-state';

export const STANDINGS = ['same', 'different', 'noSku', 'unknownSku', 'leftAlone'] as const;
export type Standing = (typeof STANDINGS)[number];
export type Entry = [id: string, row: ListingState];

const rows = codec(listingState);
/** The conditions by which rows are found. Each has an index, and takes one value. */
const SEARCHES = {
  ofSku: 'sku = ?',
  toRead: 'readAt <= ? ORDER BY readAt',
  waiting: 'waitsFor <= ?',
  inUpload: 'upload = ?',
  fitForUpload: 'fitForUpload = ?',
  withStanding: 'standing = ?',
} as const;

/** Every listing of a channel, in SQLite so that memory does not follow their number. */
export class ListingTable implements SavedTable {
  readonly name = 'belief';
  readonly counts: Record<Standing, number> = { same: 0, different: 0, noSku: 0, unknownSku: 0, leftAlone: 0 };
  private readonly out = new ByteWriter();
  private readonly statements = new Map<string, Statement>();

  constructor(
    private readonly db: Database,
    private readonly horizon: Horizon,
  ) {
    const sparse = ['readAt', 'waitsFor', 'upload', 'fitForUpload', 'unsaved'];
    db.exec(`
      CREATE TABLE belief (id TEXT PRIMARY KEY, row BLOB, sku TEXT, standing INT, ${sparse.join(' INT, ')} INT) WITHOUT ROWID;
      CREATE TABLE scanned (id TEXT PRIMARY KEY) WITHOUT ROWID;
      CREATE INDEX belief_sku ON belief (sku);
      CREATE INDEX belief_standing ON belief (standing) WHERE standing > 0;
      ${sparse.map((column) => `CREATE INDEX belief_${column} ON belief (${column}) WHERE ${column} IS NOT NULL`).join(';')}`);
  }

  get(id: string): ListingState | undefined {
    const bytes = this.sql('SELECT row FROM belief WHERE id = ?').pluck().get(id);
    return Buffer.isBuffer(bytes) ? decode(bytes) : undefined;
  }

  find(search: keyof typeof SEARCHES, value: string | number, limit = -1): Entry[] {
    const sparse = search === 'withStanding' ? 'standing > 0 AND ' : '';
    const found = this.sql<[string, Buffer]>(`SELECT id, row FROM belief WHERE ${sparse}${SEARCHES[search]} LIMIT +?`);
    return found
      .raw()
      .all(value, limit)
      .map(([id, bytes]) => [id, decode(bytes)]);
  }

  countFitForUpload(most: number): number {
    const count = 'SELECT count(*) FROM (SELECT 1 FROM belief WHERE fitForUpload = 1 LIMIT +?)';
    return this.sql<number>(count).pluck().get(most) ?? 0;
  }

  nextReadAt(): number {
    return this.sql<number | null>('SELECT min(readAt) FROM belief WHERE readAt IS NOT NULL').pluck().get() ?? Infinity;
  }

  /** Null deletes the row. */
  put(id: string, row: ListingState | null): void {
    this.out.length = 0;
    if (row) rows.write(this.out, row);
    this.write(id, row, row && this.out.view(), row && this.waitsFor(row), 1);
  }

  /** Notes that a scan of the marketplace has met this listing. */
  markScanned(id: string): void {
    this.sql('INSERT OR IGNORE INTO scanned VALUES (?)').run(id);
  }

  /** The listings that a scan has not met. It leaves the table ready for the next scan. */
  endScan(): string[] {
    const unmet = 'SELECT id FROM belief WHERE row IS NOT NULL AND id NOT IN (SELECT id FROM scanned)';
    const ids = this.sql<string>(unmet).pluck().all();
    this.db.exec('DELETE FROM scanned');
    return ids;
  }

  takeUnsaved(limit: number): StoredRow[] {
    const unsaved = this.sql<StoredRow>('SELECT id, row FROM belief WHERE unsaved = 1 LIMIT +?').raw().all(limit);
    for (const [id, bytes] of unsaved) {
      this.sql(bytes ? 'UPDATE belief SET unsaved = NULL WHERE id = ?' : 'DELETE FROM belief WHERE id = ?').run(id);
    }
    return unsaved;
  }

  /** A row with anything left to do waits for nothing, so that the new session looks at it at once. */
  restore(id: string, bytes: Buffer | null): void {
    const row = bytes && decode(bytes);
    this.write(id, row, bytes, row && (row.edit || standingOf(row) === 'different') ? -Infinity : null, null);
  }

  private write(
    id: string,
    row: ListingState | null,
    bytes: Buffer | null,
    waitsFor: number | null,
    unsaved: 1 | null,
  ): void {
    const before = STANDINGS[this.sql<number>('SELECT standing FROM belief WHERE id = ?').pluck().get(id) ?? -1];
    const standing = row && standingOf(row);
    if (before) this.counts[before]--;
    if (standing) this.counts[standing]++;
    const fit = row && standing === 'different' && waitsFor === null && isFitForUpload(row) ? 1 : null;
    const { sku = null, readAt = null, upload = null } = row ?? {};
    const columns = [sku, standing && STANDINGS.indexOf(standing), readAt, waitsFor, upload, fit, unsaved];
    this.sql('REPLACE INTO belief VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)').run(id, bytes, ...columns);
  }

  /** The time up to which orders must be booked before the row is worth another look. */
  private waitsFor(row: ListingState): number | null {
    const { bookedUpTo, sessionStart } = this.horizon;
    const isHeld = row.appliedBy === 0 && targetOf(row, this.horizon) < (wantedOf(row) ?? -Infinity);
    if (!isHeld) return row.edit?.at ?? null;
    return Math.max(sessionStart, row.falls.find(({ at }) => at > bookedUpTo)?.at ?? 0);
  }

  private sql<Result = unknown>(source: string): Statement<unknown[], Result> {
    const statement = this.statements.get(source) ?? this.db.prepare(source);
    this.statements.set(source, statement);
    return statement as Statement<unknown[], Result>;
  }
}

export function standingOf(row: ListingState): Standing {
  if (row.leaveAlone !== null) return 'leftAlone';
  if (row.sku === null) return 'noSku';
  if (row.available === null) return 'unknownSku';
  return wantedOf(row) === row.quantity ? 'same' : 'different';
}

/** An upload may be applied hours later, so it takes no zero, and no listing that is being sold or has been refused. */
function isFitForUpload(row: ListingState): boolean {
  return row.available !== 0 && row.upload === null && row.readAt === null && row.unapplied === 0;
}

function decode(bytes: Buffer): ListingState {
  return rows.read(new ByteReader(bytes));
}
