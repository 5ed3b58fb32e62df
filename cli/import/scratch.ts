import Database from 'better-sqlite3';

/** A database for work that may not fit in memory. SQLite deletes its file at once, so even a kill leaves nothing. */
export function openScratch(tables: string): Database.Database {
  return new Database('').exec(`PRAGMA journal_mode = OFF; PRAGMA cache_size = -16384; ${tables}; BEGIN`);
}
