import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, StocklineError } from '../../errors';
import { type Database, Sqlite } from '../../sqlite';

export type { Database };

const FORMAT = 1;
/** How long a write waits for another process's write. */
const BUSY_MS = 15_000;
const WAL_LIMIT_BYTES = 64 * 2 ** 20;

const TABLES = `
  CREATE TABLE topics (name TEXT PRIMARY KEY, id TEXT NOT NULL, partitions INTEGER NOT NULL, config TEXT NOT NULL);
  CREATE TABLE partitions (
    id INTEGER PRIMARY KEY, topic TEXT NOT NULL, number INTEGER NOT NULL,
    start INTEGER NOT NULL DEFAULT 0, end INTEGER NOT NULL DEFAULT 0, compacted INTEGER NOT NULL DEFAULT 0,
    UNIQUE (topic, number));
  CREATE TABLE batches (
    partition INTEGER NOT NULL, next INTEGER NOT NULL, timestamp INTEGER NOT NULL, bytes BLOB NOT NULL,
    UNIQUE (partition, next));
  CREATE TABLE writers (id TEXT PRIMARY KEY, epoch INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE rosters (reader TEXT PRIMARY KEY, members TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE subscriptions (topic TEXT, reader TEXT, PRIMARY KEY (topic, reader)) WITHOUT ROWID;
  CREATE TABLE checkpoints (
    partition INTEGER, reader TEXT, offset INTEGER NOT NULL, note TEXT NOT NULL,
    PRIMARY KEY (partition, reader)) WITHOUT ROWID;
  PRAGMA user_version = ${FORMAT};`;

/** Opens the log's file, or a database in memory, and gives a new one its tables. */
export function openDatabase(file: string | null): Database {
  let database: Database | undefined;
  try {
    // The log holds buyers' addresses, so other users of the machine are kept out.
    if (file !== null) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    database = new Sqlite(file ?? ':memory:', { timeout: BUSY_MS });
    prepare(database);
    return database;
  } catch (cause) {
    database?.close();
    throw new StocklineError('misconfigured', `cannot open the embedded log ${file}: ${messageOf(cause)}`, { cause });
  }
}

function prepare(database: Database): void {
  database.pragma('journal_mode = WAL');
  // This file is the only copy of the stock, so a commit must survive a power cut as well as a crash.
  database.pragma('synchronous = FULL');
  // On macOS a plain fsync leaves the data in the drive's cache.
  database.pragma('fullfsync = ON');
  database.pragma(`journal_size_limit = ${WAL_LIMIT_BYTES}`);
  const format = (): unknown => database.pragma('user_version', { simple: true });
  // The second look is under the write lock, because another process may be creating the same file.
  if (format() === 0) database.transaction(() => format() === 0 && database.exec(TABLES)).immediate();
  if (format() !== FORMAT) {
    throw new Error(`it has format ${format()}, and this release reads format ${FORMAT}; upgrade Stockline`);
  }
}
