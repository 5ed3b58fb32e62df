import { existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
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
  const files = readdirSync(disk, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.sqlite'));
  for (const path of files.sort().map((name) => join(disk, name))) {
    const bytes = readFileSync(path);
    if (bytes.length >= PAGE_BYTES) HARMS[harm](path, bytes, random);
  }
  return harm;
}
