import { createHash, randomUUID } from 'node:crypto';
import {
  closeSync,
  fstatSync,
  fsyncSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { FORMAT_LEVEL, readableLevel } from '../codec/format-level';
import { misconfigured, type StocklineError } from '../errors';

/**
 * A backup is the magic line, the format level at which its rows are packed, frames, and the SHA-256 of all that. A frame is the lengths of its label
 * and body, the label as JSON, and the deflated body.
 */
const MAGIC = Buffer.from('Stockline backup\n');
const START = MAGIC.length + 1;
const LENGTHS_BYTES = 8;
const CHECKSUM_BYTES = 32;
const READ_BYTES = 2 ** 20;

export type Frame<L> = Readonly<{ label: L; body(): Buffer }>;

/** Writes beside the file and then renames, so the name never stands for half a backup. */
export class FileWriter<L> {
  private readonly hash = createHash('sha256');
  private readonly partial: string;
  private readonly descriptor: number;
  bytes = 0;

  constructor(private readonly path: string) {
    this.partial = `${path}.${randomUUID().slice(0, 8)}.partial`;
    // It holds buyers' and bidders' addresses.
    this.descriptor = openSync(this.partial, 'wx', 0o600);
    this.write(Buffer.concat([MAGIC, Buffer.of(FORMAT_LEVEL)]));
  }

  add(label: L, body: Buffer): void {
    const [name, packed] = [Buffer.from(JSON.stringify(label)), deflateRawSync(body, { level: 1 })];
    const lengths = Buffer.alloc(LENGTHS_BYTES);
    lengths.writeUInt32LE(name.length, 0);
    lengths.writeUInt32LE(packed.length, 4);
    this.write(Buffer.concat([lengths, name, packed]));
  }

  finish(): void {
    this.write(this.hash.copy().digest());
    fsyncSync(this.descriptor);
    renameSync(this.partial, this.path);
    const folder = openSync(dirname(this.path), 'r');
    fsyncSync(folder);
    closeSync(folder);
  }

  /** Leaves nothing behind unless `finish` has been called. */
  close(): void {
    closeSync(this.descriptor);
    rmSync(this.partial, { force: true });
  }

  private write(bytes: Buffer): void {
    writeFileSync(this.descriptor, bytes);
    this.hash.update(bytes);
    this.bytes += bytes.length;
  }
}

/** Checks the whole file when it opens, and keeps it open, so that a newer backup cannot take its place in between. */
export class FileReader<L> {
  readonly checksum: string;
  readonly formatLevel: number;
  private readonly descriptor: number;
  private readonly end: number;

  constructor(private readonly path: string) {
    this.descriptor = openSync(path, 'r');
    try {
      this.end = fstatSync(this.descriptor).size - CHECKSUM_BYTES;
      this.checksum = this.check();
      this.formatLevel = readableLevel(this.read(MAGIC.length, 1).readUInt8(), path);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  *frames(): Generator<Frame<L>> {
    for (let at = START; at < this.end; ) {
      const lengths = this.read(at, LENGTHS_BYTES);
      const [labelBytes, bodyBytes] = [lengths.readUInt32LE(0), lengths.readUInt32LE(4)];
      const bodyAt = at + LENGTHS_BYTES + labelBytes;
      const label: L = JSON.parse(String(this.read(at + LENGTHS_BYTES, labelBytes)));
      yield { label, body: () => inflateRawSync(this.read(bodyAt, bodyBytes)) };
      at = bodyAt + bodyBytes;
    }
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private check(): string {
    if (!startsAsBackup(this.descriptor)) throw this.refusal('is not a Stockline backup');
    const hash = createHash('sha256');
    for (let at = 0; at < this.end; at += READ_BYTES) hash.update(this.read(at, Math.min(READ_BYTES, this.end - at)));
    const digest = hash.digest();
    if (this.end < START || !digest.equals(this.read(this.end, CHECKSUM_BYTES))) {
      throw this.refusal('is damaged or cut short: its checksum is wrong');
    }
    return digest.toString('hex');
  }

  private refusal(problem: string): StocklineError {
    return misconfigured(`${this.path} ${problem}`);
  }

  private read(at: number, length: number): Buffer {
    return readAt(this.descriptor, at, length);
  }
}

/** A mistyped name must not cost a file that is something else. An empty file, as `mktemp` makes, may go. */
export function checkReplaceable(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || (stats.isFile() && stats.size === 0)) return;
  const descriptor = stats.isFile() ? openSync(path, 'r') : null;
  const isBackup = descriptor !== null && startsAsBackup(descriptor);
  if (descriptor !== null) closeSync(descriptor);
  if (!isBackup) throw misconfigured(`${path} exists and is not a backup; choose another name`);
}

function startsAsBackup(descriptor: number): boolean {
  return fstatSync(descriptor).isFile() && readAt(descriptor, 0, MAGIC.length).equals(MAGIC);
}

function readAt(descriptor: number, at: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, length, at));
}
