import { type Database, Sqlite } from '../sqlite';

/**
 * A database for work that may not fit in memory. SQLite deletes its file at once, so even a kill leaves nothing.
 * Nothing reads the file again, so one transaction that never commits saves the cost of all the others.
 */
export function openScratch(tables: string, cacheMib = 16): Database {
  return new Sqlite('')
    .unsafeMode(true)
    .exec(`PRAGMA journal_mode = OFF; PRAGMA cache_size = -${cacheMib * 1024}; ${tables}; BEGIN`);
}
