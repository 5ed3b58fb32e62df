import type BetterSqlite3 from 'better-sqlite3';

/**
 * No one release of better-sqlite3 has binaries for every Node that Stockline runs on. 12.9 is the last with them for
 * Node 20. 13 has them for Node-API 10, which came with Node 22.14, and crashes without it. npm installs the ones that fit.
 */
export const SQLITE_PACKAGE = Number(process.versions.napi) >= 10 ? 'better-sqlite3-13' : 'better-sqlite3';
export const Sqlite: typeof BetterSqlite3 = require(SQLITE_PACKAGE);
export type Database = BetterSqlite3.Database;
