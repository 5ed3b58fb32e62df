import { crc32c } from '@node-rs/crc32';
import type { Database, Statement } from 'better-sqlite3';
import { ByteReader, ByteWriter } from '../codec/bytes';
import { BlockIndex } from './block-index';
import { damage } from './cache-file';
import { copyEntry, hashBytes, readBodyLength, readExpiresAt } from './entry';
import type { Unsaved } from './memtable';
import type { Saved } from './sqlite-table';

const BLOCK_BYTES = 16 * 1024;
const SUMMARIES_AT_ONCE = 2000;
/** A summary is a block's three numbers, the checksum of its entries, and then the hash of each key. */
const HASHES_AT = 3 * 8 + 4;

/** `since` and `upTo` bound the journal offsets of its entries. Both are -1 if they came from the closed topic. */
export type Block = Readonly<{ since: number; upTo: number; expiresAt: number; checksum: number }>;

export function createClosedSql(table: string): string {
  return `CREATE TABLE "blocks_${table}" (id INTEGER PRIMARY KEY, entries BLOB);
    CREATE TABLE "summaries_${table}" (id INTEGER PRIMARY KEY, summary BLOB);`;
}

const keyBytes = new ByteWriter();
const scratch = new ByteWriter(2 * BLOCK_BYTES);

/**
 * One table's closed rows and deletions. They are appended in blocks and never rewritten, so storing one costs the same
 * however many there are. A key's newest entry counts. Blocks go in the order in which they came, so that a deletion
 * outlasts what it has deleted. Every read is checked against the summaries, and those against the store's checksum.
 */
export class ClosedRows {
  /** The sum of the summaries' checksums. */
  checksum = 0;
  /** The id of the oldest block. */
  first = 1;
  private blocks: Block[] = [];
  private readonly index = new BlockIndex();
  private lastRead: Readonly<{ id: number; bytes: Buffer }> | null = null;
  private readonly select: Statement<[number], unknown>;
  private readonly insertBlock: Statement<[number, Buffer]>;
  private readonly insertSummary: Statement<[number, Buffer]>;
  private readonly summaries: Statement<[number, number], [id: number, summary: Buffer]>;

  constructor(
    private readonly db: Database,
    private readonly name: string,
  ) {
    this.select = db.prepare<[number]>(`SELECT entries FROM "blocks_${name}" WHERE id = ?`).pluck();
    this.insertBlock = db.prepare(`REPLACE INTO "blocks_${name}" VALUES (?, ?)`);
    this.insertSummary = db.prepare(`REPLACE INTO "summaries_${name}" VALUES (?, ?)`);
    const summaries = `SELECT id, summary FROM "summaries_${name}" WHERE id >= ? ORDER BY id LIMIT ?`;
    this.summaries = db.prepare<[number, number], [number, Buffer]>(summaries).raw();
  }

  /** The id of the next block. */
  get end(): number {
    return this.first + this.blocks.length;
  }

  block(id: number): Block | undefined {
    return this.blocks[id - this.first];
  }

  /** Builds the index of an old file, some summaries at each step. Nothing else may be called until it has ended. */
  *load(): Generator<void> {
    for (;;) {
      const page = this.summaries.all(this.end, SUMMARIES_AT_ONCE);
      if (this.blocks.length === 0) this.first = page[0]?.[0] ?? 1;
      for (const [, summary] of page) this.register(summary);
      if (page.length < SUMMARIES_AT_ONCE) return;
      yield;
    }
  }

  /** The body of the key's newest entry in the blocks from `first` on. It is empty if that is a deletion. */
  get(key: string, first = this.first): Buffer | undefined {
    if (first >= this.end) return undefined;
    keyBytes.length = 0;
    keyBytes.text(key);
    const hash = hashBytes(keyBytes.buffer, 0, keyBytes.length);
    for (let id = this.index.newest(hash, first, this.end); id >= 0; id = this.index.newest(hash, first, id)) {
      const body = bodyIn(this.read(id), keyBytes.view());
      if (body) return body;
    }
    return undefined;
  }

  /** A block's entries, whether or not later ones have replaced them. */
  entries(id: number): Saved[] {
    const entries: Saved[] = [];
    for (const input = new ByteReader(this.read(id)); input.at < input.buffer.length; ) {
      const key = input.text();
      const end = readBodyLength(input) + input.at;
      entries.push([key, input.buffer.subarray(input.at, end)]);
      input.at = end;
    }
    return entries;
  }

  /** No key may come twice. */
  write(entries: readonly Unsaved[]): void {
    let [since, upTo] = [Infinity, -1];
    scratch.length = 0;
    for (const [position, { key, bytes, start, end, chunk }] of entries.entries()) {
      copyEntry(scratch, key, bytes, start, end);
      since = Math.min(since, chunk.unsavedSince);
      upTo = Math.max(upTo, chunk.upTo);
      if (scratch.length < BLOCK_BYTES && position < entries.length - 1) continue;
      this.append(scratch.view(), since, upTo);
      [since, upTo, scratch.length] = [Infinity, -1, 0];
    }
  }

  /** Adds a block of entries, as the journal has them. */
  append(entries: Buffer, since: number, upTo: number): void {
    const hashes: number[] = [];
    let expiresAt = 0;
    for (const input = new ByteReader(entries); input.at < entries.length; ) {
      const start = input.at;
      input.at = input.size() + input.at;
      hashes.push(hashBytes(entries, start, input.at));
      const end = readBodyLength(input) + input.at;
      if (end > input.at) expiresAt = Math.max(expiresAt, readExpiresAt(input));
      input.at = end;
    }
    const summary = Buffer.allocUnsafe(HASHES_AT + 4 * hashes.length);
    let at = [since, upTo, expiresAt].reduce((next, number) => summary.writeDoubleLE(number, next), 0);
    at = summary.writeUInt32LE(crc32c(entries), at);
    for (const hash of hashes) at = summary.writeInt32LE(hash, at);
    this.insertBlock.run(this.end, entries);
    this.insertSummary.run(this.end, summary);
    this.register(summary);
  }

  /** Drops that many of the oldest blocks. */
  drop(count: number): void {
    for (const [id, summary] of this.summaries.all(this.first, count)) {
      this.checksum = (this.checksum - crc32c(summary, id)) | 0;
    }
    this.first += count;
    this.blocks = this.blocks.slice(count);
    this.index.dropBefore(this.first);
    for (const kind of ['blocks', 'summaries'])
      this.db.exec(`DELETE FROM "${kind}_${this.name}" WHERE id < ${this.first}`);
  }

  private register(summary: Buffer): void {
    const id = this.end;
    const [since, upTo, expiresAt] = [summary.readDoubleLE(0), summary.readDoubleLE(8), summary.readDoubleLE(16)];
    this.blocks.push({ since, upTo, expiresAt, checksum: summary.readUInt32LE(24) });
    this.index.add(id, summary.subarray(HASHES_AT));
    this.checksum = (this.checksum + crc32c(summary, id)) | 0;
  }

  private read(id: number): Buffer {
    if (this.lastRead?.id === id) return this.lastRead.bytes;
    const bytes = this.select.get(id);
    if (!Buffer.isBuffer(bytes) || crc32c(bytes) !== this.block(id)?.checksum) {
      throw damage(`block ${id} of the closed ${this.name} rows is missing, or fails its checksum`);
    }
    this.lastRead = { id, bytes };
    return bytes;
  }
}

/** `key` is as an entry has it, with its length. */
function bodyIn(block: Buffer, key: Buffer): Buffer | undefined {
  for (const input = new ByteReader(block); input.at < block.length; ) {
    const start = input.at;
    input.at = input.size() + input.at;
    // Keys of one block tend to differ at their ends.
    let left = input.at - start === key.length ? key.length : -1;
    while (left > 0 && block[start + left - 1] === key[left - 1]) left--;
    const end = readBodyLength(input) + input.at;
    if (left === 0) return block.subarray(input.at, end);
    input.at = end;
  }
  return undefined;
}
