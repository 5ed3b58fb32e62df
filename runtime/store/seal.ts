import { closeSync, openSync, readFileSync, readSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { crc32c } from '@node-rs/crc32';
import { type Clock, sleep } from '../time/clock';
import type { TableSummary } from './sqlite-table';

// Checking each page and row of a large file takes seconds. A clean close therefore leaves a seal beside it: what that
// check would find, and one checksum of both. While that matches, not a bit has changed, and the check is not needed.

const SLICE_BYTES = 4 * 2 ** 20;
const CHECKSUM_BYTES = 4;

const sealPath = (path: string): string => `${path}-seal`;

/** For a file that has been closed. A seal only saves time, so a failure to write one is none. */
export async function writeSeal(
  path: string,
  tables: readonly TableSummary[],
  leastBytes: number,
  clock: Clock,
): Promise<void> {
  try {
    if (statSync(path).size < leastBytes) return;
    const seal = Buffer.concat([Buffer.alloc(CHECKSUM_BYTES), serialize(tables)]);
    seal.writeUInt32LE(await checksumOf(path, seal, clock));
    writeFileSync(sealPath(path), seal);
  } catch {}
}

/** Null unless the file is just as it was sealed. The seal is used up. */
export async function breakSeal(path: string, clock: Clock): Promise<TableSummary[] | null> {
  try {
    const seal = readFileSync(sealPath(path));
    rmSync(sealPath(path));
    const isIntact = seal.readUInt32LE() === (await checksumOf(path, seal, clock));
    return isIntact ? deserialize(seal.subarray(CHECKSUM_BYTES)) : null;
  } catch {
    return null;
  }
}

async function checksumOf(path: string, seal: Buffer, clock: Clock): Promise<number> {
  const slice = Buffer.allocUnsafe(Math.min(SLICE_BYTES, statSync(path).size));
  const file = openSync(path, 'r');
  try {
    let checksum = crc32c(seal.subarray(CHECKSUM_BYTES));
    for (let size = readSync(file, slice); size > 0; size = readSync(file, slice)) {
      checksum = crc32c(slice.subarray(0, size), checksum);
      await sleep(clock, 0);
    }
    return checksum;
  } finally {
    closeSync(file);
  }
}
