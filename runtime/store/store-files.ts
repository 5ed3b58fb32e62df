import type { Database } from 'better-sqlite3';
import type { Table } from '../table';
import { deleteCache, discardCache, openCache } from './cache-file';
import { createClosedSql } from './closed-rows';
import { createTableSql } from './sqlite-table';

const FILE_FORMAT = 5;
const STATE_TABLE = 'CREATE TABLE state (state TEXT, checksum INTEGER);';

export type FileOptions = Readonly<{ path: string | null; journalId: string; tables: readonly Table<unknown>[] }>;

const closedPath = (path: string): string => `${path.replace(/\.sqlite$/, '')}.closed.sqlite`;

/** A store's SQLite files. Closed rows have their own, so that no check of the other has to read them. */
export class StoreFiles {
  readonly rows: Database;
  /** Null if no table closes rows. */
  readonly closed: Database | null;

  constructor({ path, journalId, tables }: FileOptions) {
    const open = (at: string | null, sql: string): Database =>
      openCache(at, `rows ${FILE_FORMAT} of ${journalId}`, sql, { check: () => {}, logged: false });
    const closedSql = tables.map(({ name, closes }) => (closes ? createClosedSql(name) : '')).join('');
    this.rows = open(path, STATE_TABLE + tables.map(createTableSql).join(''));
    this.closed = closedSql ? open(path && closedPath(path), closedSql) : null;
  }

  static delete(path: string): void {
    for (const file of [path, closedPath(path)]) deleteCache(file);
  }

  close({ discard }: { discard: boolean }): void {
    for (const db of [this.rows, this.closed]) {
      if (db && discard) discardCache(db);
      else db?.close();
    }
  }
}
