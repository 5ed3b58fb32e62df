import type { ByteReader, ByteWriter } from '../codec/bytes';
import type { Table } from '../table';

/**
 * An entry is one version of one row, and has the same bytes in the journal, in memory and in SQLite:
 * the key, a three-byte length, and a body. The body is a byte of flags, the row's times and then the packed row, or is
 * empty if the row was deleted. Compaction copies a body as it is, so each says at which format level it was packed.
 */
const LENGTH_BYTES = 3;
const HAS_DUE = 1;
const HAS_EXPIRY = 2;
/** The flags' other bits hold the format level, less one. */
const LEVEL_SHIFT = 2;

/** In memory, this bit of the length marks an entry that a newer one has replaced. */
export const REPLACED = 2 ** 23;
/** With its key and the entries before it, a row must fit a record of 8 MiB, which is all that some brokers take. */
const MAX_ROW_BYTES = REPLACED - 64 * 1024;

export function writeEntry<T>(out: ByteWriter, table: Table<T>, key: string, row: T | undefined, level: number): void {
  const start = beginEntry(out, key);
  if (row !== undefined) {
    const dueAt = table.dueAt?.(row) ?? null;
    const expiresAt = table.expiresAt?.(row) ?? null;
    out.byte((dueAt === null ? 0 : HAS_DUE) | (expiresAt === null ? 0 : HAS_EXPIRY) | ((level - 1) << LEVEL_SHIFT));
    if (dueAt !== null) out.integer(Math.ceil(dueAt));
    if (expiresAt !== null) out.integer(Math.ceil(expiresAt));
    table.codec.write(out, row, level);
  }
  if (out.length - start > MAX_ROW_BYTES)
    throw new RangeError(`the ${table.name} row ${key} has ${out.length - start} bytes, and may have ${MAX_ROW_BYTES}`);
  endEntry(out, start);
}

export function copyEntry(out: ByteWriter, key: string, body: Buffer, from = 0, to = body.length): void {
  const start = beginEntry(out, key);
  out.raw(body, from, to);
  endEntry(out, start);
}

function beginEntry(out: ByteWriter, key: string): number {
  out.text(key);
  out.reserve(LENGTH_BYTES);
  out.length += LENGTH_BYTES;
  return out.length;
}

function endEntry({ buffer, length }: ByteWriter, start: number): void {
  const size = length - start;
  buffer[start - 3] = size;
  buffer[start - 2] = size >> 8;
  buffer[start - 1] = size >> 16;
}

/** Call after the key. Returns the body's length, and leaves the reader at the body. */
export function readBodyLength(input: ByteReader): number {
  return input.byte() | (input.byte() << 8) | (input.byte() << 16);
}

export function markReplaced(bytes: Buffer, keyEnd: number): void {
  bytes[keyEnd + 2] = (bytes[keyEnd + 2] ?? 0) | (REPLACED >> 16);
}

/** Infinity for a row with no timer. */
export function readDueAt(body: ByteReader): number {
  return body.byte() & HAS_DUE ? body.integer() : Infinity;
}

/** Undefined if the row has expired. */
export function readRow<T>(body: ByteReader, table: Table<T>, now: number): T | undefined {
  const level = ((body.buffer[body.at] ?? 0) >> LEVEL_SHIFT) + 1;
  return readIsExpired(body, now) ? undefined : table.codec.read(body, level);
}

/** Leaves the reader at the packed row. */
export function readIsExpired(body: ByteReader, now: number): boolean {
  return readExpiresAt(body) <= now;
}

/** Infinity for a row that never expires. */
export function readExpiresAt(body: ByteReader): number {
  const flags = body.byte();
  if (flags & HAS_DUE) body.integer();
  return flags & HAS_EXPIRY ? body.integer() : Infinity;
}

/** Whether a body is that of a closed row or a deletion, if its table closes rows. */
export function isClosed(bytes: Buffer, start: number, end: number): boolean {
  return start === end || ((bytes[start] ?? 0) & (HAS_DUE | HAS_EXPIRY)) === HAS_EXPIRY;
}

/** Takes four bytes at a step. No step loses a bit, so a change within any four of them always shows. */
export function hashBytes(bytes: Buffer, start: number, end: number): number {
  let hash = end - start;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    const low = (bytes[at] ?? 0) | ((bytes[at + 1] ?? 0) << 8);
    hash = mix(hash ^ low ^ ((bytes[at + 2] ?? 0) << 16) ^ ((bytes[at + 3] ?? 0) << 24));
  }
  for (let shift = 0; at < end; at++, shift += 8) hash ^= (bytes[at] ?? 0) << shift;
  return mix(mix(hash));
}

function mix(value: number): number {
  const product = Math.imul(value, 0x9e3779b1);
  return product ^ (product >>> 15);
}
