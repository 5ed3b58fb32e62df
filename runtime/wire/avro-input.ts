import { isUtf8 } from 'node:buffer';
import { badRecord } from '../errors';
import { Unusable } from './check';

const MAX_LONG_BYTES = 10;
/** Seven bytes hold 49 bits, which a JavaScript number adds up exactly. */
const EXACT_LONG_BYTES = 7;
/** Nulls and empty records take no bytes, so the size of a record does not bound how many values it claims. */
const FREE_VALUES = 10_000;
const VALUES_PER_BYTE = 4;
const NOT_UTF8 = new Unusable('bytes that are not UTF-8');

/**
 * Reads Avro's encodings in place from bytes that nobody vouches for. avsc's own reader believes an array's count, so
 * five bytes can exhaust the memory, and it loses the sign or the digits of a large long.
 */
export class AvroInput {
  private bytes: Buffer = Buffer.alloc(0);
  private start = 0;
  private at = 0;
  private end = 0;
  private valuesLeft = 0;
  /** The whole record, a character for each byte. Slicing this costs far less than decoding each string. */
  private latin1: string | null = null;

  open(bytes: Buffer, start: number, end: number): void {
    this.bytes = bytes;
    this.start = start;
    this.at = start;
    this.end = end;
    this.valuesLeft = FREE_VALUES + VALUES_PER_BYTE * (end - start);
    this.latin1 = null;
  }

  finish(): void {
    if (this.at < this.end) throw badRecord('the Avro value has more bytes than its schema describes');
  }

  /** Counts values against the record's allowance. */
  spend(values: number): void {
    this.valuesLeft -= values;
    if (this.valuesLeft < 0) throw badRecord('the Avro value claims more items than its bytes could hold');
  }

  /** Passes some bytes, and returns where they start. */
  advance(length: number): number {
    if (length < 0 || length > this.end - this.at) throw badRecord('the Avro value ends before its schema does');
    this.at += length;
    return this.at - length;
  }

  /** Rounded if it is beyond 2^53, which no field's range allows. */
  long(): number {
    const from = this.at;
    const first = this.byte();
    if (first < 0x80) return (first >> 1) ^ -(first & 1);
    let half = (first & 0x7f) >> 1;
    for (let scale = 64, length = 1; length < EXACT_LONG_BYTES; scale *= 128, length++) {
      const byte = this.byte();
      half += (byte & 0x7f) * scale;
      if (byte < 0x80) return first & 1 ? -half - 1 : half;
    }
    this.at = from;
    return Number(this.bigLong());
  }

  bigLong(): bigint {
    let zigzag = 0n;
    for (let length = 0; length < MAX_LONG_BYTES; length++) {
      const byte = this.byte();
      zigzag |= BigInt(byte & 0x7f) << BigInt(7 * length);
      if (byte < 0x80) return (zigzag >> 1n) ^ -(zigzag & 1n);
    }
    throw badRecord('the Avro value has a number with no end');
  }

  boolean(): boolean {
    const byte = this.byte();
    if (byte > 1) throw badRecord(`the Avro value has ${byte} where its schema has a boolean`);
    return byte === 1;
  }

  float(): number {
    return this.bytes.readFloatLE(this.advance(4));
  }

  double(): number {
    return this.bytes.readDoubleLE(this.advance(8));
  }

  slice(length: number): Buffer {
    return this.bytes.subarray(this.advance(length), this.at);
  }

  string(): string | Unusable {
    const from = this.advance(this.long());
    const { bytes, at, start } = this;
    let seen = 0;
    for (let i = from; i < at; i++) seen |= bytes[i] ?? 0;
    if (seen >= 0x80) return isUtf8(bytes.subarray(from, at)) ? bytes.toString('utf8', from, at) : NOT_UTF8;
    this.latin1 ??= bytes.toString('latin1', start, this.end);
    return this.latin1.slice(from - start, at - start);
  }

  /** Reads the index of a union's branch or an enum's symbol. */
  choose<T>(choices: readonly T[]): T {
    const index = this.long();
    const chosen = choices[index];
    if (chosen === undefined)
      throw badRecord(`the Avro value takes choice ${index} where its schema has no such choice`);
    return chosen;
  }

  /** The number of items in the next block of an array or map; 0 ends it. */
  block(): number {
    const count = this.long();
    // A negative count is followed by the block's size in bytes.
    if (count < 0) this.long();
    this.spend(Math.abs(count));
    return Math.abs(count);
  }

  private byte(): number {
    return this.bytes[this.advance(1)] ?? 0;
  }
}
