import { readInt64, writeInt64 } from '../batch-format';
import type { TopicPartition } from '../log';
import type { Exchange } from './kafkajs';

/** Builds a request's body. The names `buf` and `buffer` let kafkajs take it for one of its own encoders. */
export class RequestWriter {
  buf: Buffer;
  private at = 0;

  constructor(capacity = 512) {
    this.buf = Buffer.allocUnsafe(capacity);
  }

  get buffer(): Buffer {
    return this.buf.subarray(0, this.at);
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

  /** Writes a length and returns that many bytes, which the caller fills before it writes anything else. */
  reserveBytes(length: number): Buffer {
    const at = this.int32(length).advance(length);
    return this.buf.subarray(at, this.at);
  }

  private text(text: string): this {
    const at = this.advance(Buffer.byteLength(text));
    this.buf.write(text, at);
    return this;
  }

  private advance(length: number): number {
    const start = this.at;
    this.at += length;
    if (this.at > this.buf.length) this.buf = Buffer.concat([this.buf.subarray(0, start)], this.at * 2);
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

export type Api = Readonly<{ apiName: string; apiKey: number; apiVersion: number }>;

export function exchange<Answer>(
  api: Api,
  body: RequestWriter,
  read: (from: ResponseReader) => Answer,
): Exchange<Answer> {
  return {
    request: { ...api, encode: () => body },
    response: {
      decode(payload): unknown {
        const reader = new ResponseReader(payload);
        return { answer: read(reader), clientSideThrottleTime: reader.throttleMs };
      },
      parse: ({ answer }: { answer: Answer }) => answer,
    },
  };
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

export function groupBy<Item, Key>(items: Iterable<Item>, keyFor: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyFor(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function keyOf({ topic, partition }: TopicPartition): string {
  return `${topic}/${partition}`;
}
