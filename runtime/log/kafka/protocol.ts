import { groupBy } from '../../collections';
import { readInt64, writeInt64 } from '../batch-format';
import type { TopicPartition } from '../log';

/** Bytes that are longer than this go to the socket as they are, and are not copied. */
const COPIED_BYTES = 1024;

export class RequestWriter {
  private buf: Buffer;
  private at = 0;
  private readonly finished: Buffer[] = [];

  constructor(capacity = 512) {
    this.buf = Buffer.allocUnsafe(capacity);
  }

  parts(): Buffer[] {
    return [...this.finished, this.buf.subarray(0, this.at)];
  }

  int8(value: number): this {
    const at = this.advance(1);
    this.buf.writeInt8(value, at);
    return this;
  }

  int16(value: number): this {
    const at = this.advance(2);
    this.buf.writeInt16BE(value, at);
    return this;
  }

  int32(value: number): this {
    const at = this.advance(4);
    this.buf.writeInt32BE(value, at);
    return this;
  }

  int64(value: number): this {
    const at = this.advance(8);
    writeInt64(this.buf, value, at);
    return this;
  }

  string(text: string | null): this {
    return text === null ? this.int16(-1) : this.int16(Buffer.byteLength(text)).text(text);
  }

  /** Newer requests give a length as an unsigned varint, plus one so that 0 can mean null. */
  compactLength(length: number): this {
    let rest = length + 1;
    for (; rest > 0x7f; rest >>>= 7) this.int8((rest & 0x7f) - 0x80);
    return this.int8(rest);
  }

  compactString(text: string): this {
    return this.compactLength(Buffer.byteLength(text)).text(text);
  }

  /** Newer requests end their header and each structure with a count of tagged fields. */
  noTags(): this {
    return this.int8(0);
  }

  array<Item>(items: readonly Item[], write: (item: Item) => void): this {
    this.int32(items.length);
    for (const item of items) write(item);
    return this;
  }

  /** The bytes must not change until the request has been sent. */
  raw(bytes: Buffer): this {
    if (bytes.length <= COPIED_BYTES) {
      const at = this.advance(bytes.length);
      this.buf.set(bytes, at);
    } else {
      this.finished.push(this.buf.subarray(0, this.at), bytes);
      this.buf = this.buf.subarray(this.at);
      this.at = 0;
    }
    return this;
  }

  private text(text: string): this {
    const at = this.advance(Buffer.byteLength(text));
    this.buf.write(text, at);
    return this;
  }

  private advance(length: number): number {
    const start = this.at;
    this.at += length;
    if (this.at > this.buf.length) this.buf = Buffer.concat([this.buf.subarray(0, start)], 2 * this.at + 512);
    return start;
  }
}

export class ResponseReader {
  /** How long a quota asks this connection to wait before its next request. */
  throttleMs = 0;
  private at = 0;

  constructor(private readonly source: Buffer) {}

  skip(length: number): this {
    this.advance(length);
    return this;
  }

  throttle(): this {
    this.throttleMs = this.int32();
    return this;
  }

  int16(): number {
    return this.source.readInt16BE(this.advance(2));
  }

  int32(): number {
    return this.source.readInt32BE(this.advance(4));
  }

  int64(): number {
    return readInt64(this.source, this.advance(8));
  }

  /** Null reads as empty, here and in the strings and arrays below. */
  bytes(length = this.int32()): Buffer {
    return this.source.subarray(this.advance(length), this.at);
  }

  string(length = this.int16()): string {
    return this.source.toString('utf8', this.advance(length), this.at);
  }

  array<Item>(read: () => Item, length = this.int32()): Item[] {
    const items: Item[] = [];
    for (let i = 0; i < length; i++) items.push(read());
    return items;
  }

  compactLength(): number {
    return this.unsigned() - 1;
  }

  compactString(): string {
    return this.string(this.compactLength());
  }

  skipTags(): this {
    for (let tags = this.unsigned(); tags > 0; tags--) {
      this.unsigned();
      this.skip(this.unsigned());
    }
    return this;
  }

  private unsigned(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.source.readUInt8(this.advance(1));
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  private advance(length: number): number {
    const start = this.at;
    this.at += Math.max(length, 0);
    if (this.at > this.source.length) throw new Error("the broker's answer is cut short");
    return start;
  }
}

export type Api = Readonly<{ apiKey: number; apiVersion: number }>;

/** One request, and how to read its answer. */
export type Exchange<Answer> = Readonly<{ api: Api; body: RequestWriter; read(from: ResponseReader): Answer }>;

export function exchange<Answer>(api: Api, body: RequestWriter, read: Exchange<Answer>['read']): Exchange<Answer> {
  return { api, body, read };
}

/** A request as it goes down the socket. */
export function frame({ api, body }: Exchange<unknown>, correlationId: number, clientId: string): Buffer[] {
  const header = new RequestWriter(64).int32(0).int16(api.apiKey).int16(api.apiVersion);
  const parts = [...header.int32(correlationId).string(clientId).parts(), ...body.parts()];
  parts[0]?.writeInt32BE(parts.reduce((size, part) => size + part.length, -4));
  return parts;
}

/** Requests list partitions under their topics. */
export function byTopic<Item extends TopicPartition, Entry>(
  items: Iterable<Item>,
  entryOf: (item: Item) => Entry,
): { topic: string; partitions: Entry[] }[] {
  return Array.from(
    groupBy(items, (item) => item.topic),
    ([topic, group]) => ({ topic, partitions: group.map(entryOf) }),
  );
}

export function keyOf({ topic, partition }: TopicPartition): string {
  return `${topic}/${partition}`;
}
