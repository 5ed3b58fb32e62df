import { existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Sqlite } from '../../runtime/sqlite';
import type { Random } from '../audit/random';

const PAGE_BYTES = 4096;

/** Each is given the path of a SQLite file, and its bytes. */
const HARMS: Record<string, (path: string, bytes: Buffer, random: Random) => void> = {
  deleted: (path) => rmSync(path),
  truncated: (path, bytes, random) => truncateSync(path, random.between(0, bytes.length)),
  'a page overwritten'(path, bytes, random) {
    const start = random.between(0, bytes.length / PAGE_BYTES - 1) * PAGE_BYTES;
    writeFileSync(path, bytes.fill(random.pick([0, 0x55, 0xff]), start, Math.min(bytes.length, start + PAGE_BYTES)));
  },
  'a bit flipped'(path, bytes, random) {
    // Most of a small file is empty, so the flip is aimed at a byte that is in use.
    for (let tries = 0; tries < 1000; tries++) {
      const at = random.between(0, bytes.length - 1);
      if (bytes[at] === 0) continue;
      bytes[at] ^= 1 << random.between(0, 7);
      break;
    }
    writeFileSync(path, bytes);
  },
};

/** Harms the disk of a process that is not running, and says how. */
export function harmDisk(disk: string, random: Random): string {
  if (!existsSync(disk) || random.chance(0.2)) {
    rmSync(disk, { recursive: true, force: true });
    return 'wiped';
  }
  const harm = random.pick(Object.keys(HARMS));
  for (const path of filesOn(disk)) {
    const bytes = readFileSync(path);
    if (bytes.length >= PAGE_BYTES) HARMS[harm](path, bytes, random);
  }
  return harm;
}

/** Remembers a disk's rows. The function that it returns puts one that has changed back in each file, if there is any. */
export function keepOlderRows(disk: string): (random: Random) => boolean {
  const rowFiles = () =>
    filesOn(disk).filter((path) => !/changelog|ledger\.changes|mailer\.outbox/.test(path.slice(disk.length)));
  const copies = new Map(rowFiles().map((path) => [path, readFileSync(path)]));
  return (random) =>
    rowFiles().filter((path) => copies.has(path) && putBack(copies.get(path), path, random)).length > 0;
}

function putBack(older: Buffer, path: string, random: Random): boolean {
  writeFileSync(`${path}.older`, older);
  const db = new Sqlite(path);
  try {
    db.prepare('ATTACH ? AS older').run(`${path}.older`);
    const tables = db
      .prepare<[], string>("SELECT name FROM older.sqlite_schema WHERE name LIKE 'rows%' AND name NOT GLOB 'rows__*'")
      .pluck()
      .all();
    const changed = tables.flatMap((table) => {
      const keys = db.prepare(`SELECT key FROM (SELECT * FROM older."${table}" EXCEPT SELECT * FROM main."${table}")`);
      return keys
        .pluck()
        .all()
        .map((key) => ({ table, key }));
    });
    if (changed.length === 0) return false;
    const { table, key } = random.pick(changed);
    db.prepare(`REPLACE INTO main."${table}" SELECT * FROM older."${table}" WHERE key = ?`).run(key);
    return true;
  } catch (error) {
    // Another fault has damaged one of the two files already.
    if (error instanceof Sqlite.SqliteError) return false;
    throw error;
  } finally {
    db.close();
    rmSync(`${path}.older`);
  }
}

function filesOn(disk: string): string[] {
  const names = existsSync(disk) ? readdirSync(disk, { recursive: true, encoding: 'utf8' }) : [];
  return names
    .filter((name) => name.endsWith('.sqlite'))
    .sort()
    .map((name) => join(disk, name));
}
