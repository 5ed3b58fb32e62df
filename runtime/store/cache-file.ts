import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';

/** Where one partition of a service keeps its SQLite file; null when there is no data directory. */
export function cachePath(dataDir: string | null, service: string, partition: number): string | null {
  return dataDir === null ? null : join(dataDir, service, `${partition}.sqlite`);
}

export function cachedPartitions(dataDir: string | null, service: string): number[] {
  if (dataDir === null) return [];
  mkdirSync(join(dataDir, service), { recursive: true });
  return readdirSync(join(dataDir, service)).flatMap((name) =>
    /^\d+\.sqlite$/.test(name) ? [parseInt(name, 10)] : [],
  );
}

/**
 * Opens a SQLite file that only caches a topic. `identity` names the format and the topic's id. A file that has
 * another identity, is damaged, or is locked by a stalled process is replaced by an empty one.
 */
export function openCache(path: string | null, identity: string, check = checkEveryPage): Database.Database {
  if (path === null) return claim(new Database(':memory:'), identity);
  mkdirSync(dirname(path), { recursive: true });
  const db = new Database(path, { timeout: 0 });
  try {
    check(claim(db, identity));
    return db;
  } catch {
    discardCache(db);
    return claim(new Database(path), identity);
  }
}

/** Closes the file and deletes it. */
export function discardCache(db: Database.Database): void {
  db.close();
  if (!db.memory) for (const suffix of ['-wal', '']) rmSync(db.name + suffix, { force: true });
}

export function isDamage(error: unknown): boolean {
  const code = typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : '';
  return /^SQLITE_(CORRUPT|NOTADB|IOERR_SHORT_READ|READONLY_DBMOVED)/.test(code);
}

export function damage(message: string): Error {
  return new Database.SqliteError(message, 'SQLITE_CORRUPT');
}

function checkEveryPage(db: Database.Database): void {
  if (db.pragma('quick_check(1)', { simple: true }) !== 'ok') throw damage(`${db.name} is damaged`);
}

function claim(db: Database.Database, identity: string): Database.Database {
  db.pragma('locking_mode = EXCLUSIVE');
  // A new file holds nothing worth waiting for the disk for, and a process may make dozens.
  db.pragma('synchronous = OFF');
  db.pragma('journal_mode = WAL');
  db.pragma('cache_size = -2048');
  if (db.prepare('SELECT count(*) FROM sqlite_schema').pluck().get() === 0) {
    db.exec('CREATE TABLE identity (identity TEXT NOT NULL)');
    db.prepare('INSERT INTO identity VALUES (?)').run(identity);
  }
  if (db.prepare('SELECT identity FROM identity').pluck().get() !== identity) throw damage(`${db.name} is foreign`);
  // A power cut may lose the last transactions, which the topic still has, but cannot tear the file.
  db.pragma('synchronous = NORMAL');
  return db;
}
