import { copyBytes, SHORT_BYTES } from '../codec/bytes';
import { FieldReader, type Headers } from './log-record';

/** A broker refuses a batch of more than 1 MiB unless it is told otherwise. */
const MAX_BATCH_BYTES = 900_000;

const FIRST_CAPACITY = 256;
const EMPTY = Buffer.alloc(0);

/** The records of one batch, without the batch's header. `codec` is set if they are compressed. */
export type BatchBody = Readonly<{ bytes: Buffer; count: number; codec?: number }>;

/** Records on their way to one partition, kept in Kafka's own encoding so that sending them copies nothing twice. */
export class Records {
  /** Set it only where Stockline is the sole reader, because many clients, such as kafkajs, cannot read lz4. */
  compress = false;
  private full: BatchBody[] | null = null;
  private fullCount = 0;
  private fullBytes = 0;
  private buffer: Buffer = EMPTY;
  private used = 0;
  private openCount = 0;

  get count(): number {
    return this.fullCount + this.openCount;
  }

  get byteLength(): number {
    return this.fullBytes + this.used;
  }

  /** Copies the key and the first `valueLength` bytes of the value, so the caller may reuse its buffer. */
  add(key: string | Buffer | null, value: Buffer | null, valueLength?: number, headers?: Headers): this {
    const keyBytes = key === null ? -1 : typeof key === 'string' ? utf8Length(key) : key.length;
    const valueBytes = value === null ? -1 : Math.min(valueLength ?? value.length, value.length);
    const fieldBytes = sizeOfField(keyBytes) + sizeOfField(valueBytes) + (headers ? sizeOfHeaders(headers) : 1);
    // The length, attributes, timestamp and offset in front of the fields never take more than this.
    const most = fieldBytes + 12;
    if (this.used + most > MAX_BATCH_BYTES && this.openCount > 0) this.closeBatch();
    if (this.used + most > this.buffer.length) this.grow(this.used + most);

    const buffer = this.buffer;
    let at = writeRecordStart(buffer, this.used, this.openCount++, fieldBytes);
    at = typeof key === 'string' ? writeText(buffer, at, key, keyBytes) : writeBytes(buffer, at, key, keyBytes);
    at = writeBytes(buffer, at, value, valueBytes);
    at = writeVarint(buffer, at, headers?.length ?? 0);
    if (headers) {
      for (const [name, bytes] of headers) {
        at = writeText(buffer, at, name, utf8Length(name));
        at = writeBytes(buffer, at, bytes, bytes?.length ?? -1);
      }
    }
    this.used = at;
    return this;
  }

  /**
   * Makes room for about this many more bytes. A buffer that has grown to fit is mostly waste, and what is in use during
   * a commit is freed only by a full garbage collection.
   */
  expect(bytes: number): void {
    const needed = Math.min(this.used + Math.ceil(bytes), MAX_BATCH_BYTES);
    if (needed > this.buffer.length) this.resize(needed);
  }

  /** The records so far, split into batches. Only a batch of one record can exceed `MAX_BATCH_BYTES`. */
  bodies(): BatchBody[] {
    if (this.openCount === 0) return [];
    return this.full ? [...this.full, this.openBody()] : [this.openBody()];
  }

  private openBody(): BatchBody {
    return { bytes: this.buffer.subarray(0, this.used), count: this.openCount };
  }

  private closeBatch(): void {
    this.full ??= [];
    this.full.push(this.openBody());
    this.fullCount += this.openCount;
    this.fullBytes += this.used;
    this.buffer = EMPTY;
    this.used = 0;
    this.openCount = 0;
  }

  private grow(needed: number): void {
    const roomy = Math.min(Math.max(this.buffer.length * 4, FIRST_CAPACITY), MAX_BATCH_BYTES);
    this.resize(Math.max(needed, roomy));
  }

  private resize(bytes: number): void {
    const larger = Buffer.allocUnsafe(bytes);
    if (this.used > 0) this.buffer.copy(larger, 0, 0, this.used);
    this.buffer = larger;
  }
}

/** One batch with the records of several. Each record holds its place in its batch, so each is numbered again. */
export function joinBodies(bodies: readonly BatchBody[]): BatchBody {
  const joined = Buffer.allocUnsafe(bodies.reduce((sum, { bytes, count }) => sum + bytes.length + count * 5, 0));
  let at = 0;
  let count = 0;
  for (const { bytes } of bodies) {
    for (const reader = new FieldReader(bytes, 0); reader.at < bytes.length; ) {
      const end = reader.varint() + reader.at;
      reader.at += 2;
      reader.varint();
      at = writeRecordStart(joined, at, count++, end - reader.at);
      at += bytes.copy(joined, at, reader.at, end);
      reader.at = end;
    }
  }
  return { bytes: joined.subarray(0, at), count };
}

function writeRecordStart(buffer: Buffer, start: number, index: number, fieldBytes: number): number {
  const at = writeVarint(buffer, start, 2 + sizeOfVarint(index) + fieldBytes);
  // A record has no attributes, and takes its batch's timestamp.
  buffer[at] = 0;
  buffer[at + 1] = 0;
  return writeVarint(buffer, at + 2, index);
}

function utf8Length(text: string): number {
  if (text.length > SHORT_BYTES) return Buffer.byteLength(text);
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) > 0x7f) return Buffer.byteLength(text);
  return text.length;
}

function sizeOfVarint(value: number): number {
  return value < 0x40 ? 1 : value < 0x2000 ? 2 : value < 0x10_0000 ? 3 : value < 0x800_0000 ? 4 : 5;
}

/** A length of -1 stands for null. */
function sizeOfField(length: number): number {
  return length < 0 ? 1 : sizeOfVarint(length) + length;
}

function sizeOfHeaders(headers: Headers): number {
  let size = sizeOfVarint(headers.length);
  for (const [name, bytes] of headers) size += sizeOfField(utf8Length(name)) + sizeOfField(bytes?.length ?? -1);
  return size;
}

function writeVarint(buffer: Buffer, start: number, value: number): number {
  let at = start;
  let rest = ((value << 1) ^ (value >> 31)) >>> 0;
  for (; rest > 0x7f; rest >>>= 7) buffer[at++] = (rest & 0x7f) | 0x80;
  buffer[at++] = rest;
  return at;
}

function writeText(buffer: Buffer, start: number, text: string, length: number): number {
  const at = writeVarint(buffer, start, length);
  if (length !== text.length || length > SHORT_BYTES) buffer.write(text, at);
  else for (let i = 0; i < length; i++) buffer[at + i] = text.charCodeAt(i);
  return at + length;
}

function writeBytes(buffer: Buffer, start: number, bytes: Buffer | null, length: number): number {
  const at = writeVarint(buffer, start, length);
  return bytes === null ? at : copyBytes(bytes, 0, length, buffer, at);
}
