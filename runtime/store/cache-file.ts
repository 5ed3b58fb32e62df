import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { crc32c } from '@node-rs/crc32';
import { type Database, Sqlite } from '../sqlite';

/**
 * Opens a SQLite file that only caches a topic. `identity` names the format and the topic's id, and `tables` creates
 * what it holds. A file that has another identity or other tables, fails `check`, or is locked by a stalled process is
 * replaced by an empty one. If it is not `logged`, a crash may tear it, and `check` must find that out.
 */
export function openCache(
  path: string | null,
  identity: string,
  tables: string,
  { check = checkEveryPage, logged = true } = {},
): Database {
  if (path !== null) mkdirSync(dirname(path), { recursive: true });
  const db = new Sqlite(path ?? ':memory:', { timeout: 0 });
  try {
    if (setUp(db, identity, tables, logged) === 'old') check(db);
    return db;
  } catch {
    discardCache(db);
    const fresh = new Sqlite(db.name);
    setUp(fresh, identity, tables, logged);
    return fresh;
  }
}

/** Closes the file and deletes it. */
export function discardCache(db: Database): void {
  db.close();
  if (!db.memory) deleteCache(db.name);
}

export function deleteCache(path: string): void {
  for (const suffix of ['-wal', '']) rmSync(path + suffix, { force: true });
}

export function isDamage(error: unknown): boolean {
  const code = typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : '';
  return /^SQLITE_(CORRUPT|NOTADB|IOERR_SHORT_READ|READONLY_DBMOVED)/.test(code);
}

export function damage(message: string): Error {
  return new Sqlite.SqliteError(message, 'SQLITE_CORRUPT');
}

/** Finds broken pages and indexes. SQLite has no checksums, so a changed key or value passes. */
function checkEveryPage(db: Database): void {
  if (db.pragma('integrity_check(1)', { simple: true }) !== 'ok') throw damage(`${db.name} is damaged`);
}

function setUp(db: Database, identity: string, tables: string, logged: boolean): 'new' | 'old' {
  db.pragma('locking_mode = EXCLUSIVE');
  // A new file holds nothing worth waiting for the disk for, and a process may make dozens.
  db.pragma('synchronous = OFF');
  // SQLite's defensive mode would keep the log on.
  db.unsafeMode(!logged).pragma(`journal_mode = ${logged ? 'WAL' : 'OFF'}`);
  db.unsafeMode(false);
  db.pragma('cache_size = -1024');
  // Each WAL checkpoint waits for the disk twice, with the whole thread behind it.
  db.pragma('wal_autocheckpoint = 4000');
  const schema = db.prepare('SELECT group_concat(name || tbl_name || sql) FROM sqlite_schema').pluck();
  // The schema as SQLite holds it is a part of the identity, because damage can rename a table or a column.
  const fullIdentity = (): string => `${identity} ${crc32c(`${tables} ${schema.get()}`)}`;
  const isNew = schema.get() === null;
  if (isNew) {
    db.exec(`BEGIN; CREATE TABLE identity (identity TEXT NOT NULL); ${tables}`);
    db.prepare('INSERT INTO identity VALUES (?)').run(fullIdentity());
    db.exec('COMMIT');
  } else {
    // This asks by writing, because a damaged header can make a file read-only.
    const same = db.prepare('UPDATE identity SET identity = identity WHERE identity = ?').run(fullIdentity());
    if (same.changes !== 1) throw damage(`${db.name} is foreign`);
  }
  // A power cut may lose the last transactions, which the topic still has, but cannot tear the file.
  if (logged) db.pragma('synchronous = NORMAL');
  return isNew ? 'new' : 'old';
}
