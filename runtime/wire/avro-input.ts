import { isUtf8 } from 'node:buffer';
import { badRecord } from '../errors';
import { Unusable } from './check';

/** avsc's cursor over bytes, from below its published interface. The version is pinned. */
const Tap: new (
  bytes: Buffer,
) => {
  readonly buf: Buffer;
  pos: number;
  isValid(): boolean;
  readLong(): number;
  readString(): unknown;
} = require('avsc/lib/utils').Tap;

const MAX_DEPTH = 64;
const MAX_LONG_BYTES = 10;
/** Seven bytes hold 49 bits, which a JavaScript number adds up exactly. */
const EXACT_LONG_BYTES = 7;
/** Nulls and empty records take no bytes, so the size of a record does not bound how many values it declares. */
const FREE_VALUES = 10_000;
const VALUES_PER_BYTE = 4;
const NOT_UTF8 = new Unusable('bytes that are not UTF-8');

/**
 * The bytes of one value, which nobody vouches for. Left alone, avsc believes an array's count, so five bytes can
 * exhaust the memory. It also gives up on a large long, and replaces broken UTF-8, which would change an identifier.
 */
export class AvroInput extends Tap {
  private valuesLeft = FREE_VALUES + VALUES_PER_BYTE * this.buf.length;
  private depth = 0;

  override readString(): unknown {
    const start = this.pos;
    const text = super.readString();
    if (typeof text !== 'string' || !text.includes('\ufffd')) return text;
    const end = this.pos;
    this.pos = start;
    this.readLong();
    const valid = isUtf8(this.buf.subarray(this.pos, end));
    this.pos = end;
    return valid ? text : NOT_UTF8;
  }

  readExactLong(): number | bigint {
    const start = this.pos;
    const rounded = this.readLong();
    if (this.pos - start <= EXACT_LONG_BYTES) return rounded;
    if (this.pos - start > MAX_LONG_BYTES) throw badRecord('the Avro value has a number with no end');
    const zigzag = this.buf.subarray(start, this.pos).reduceRight((sum, byte) => (sum << 7n) | BigInt(byte & 0x7f), 0n);
    return (zigzag >> 1n) ^ -(zigzag & 1n);
  }

  /** The number of items in the next block of an array or map; 0 ends it. */
  readBlockCount(): number {
    const count = this.readLong();
    // A negative count is followed by the block's size in bytes.
    if (count < 0) this.readLong();
    this.spend(Math.abs(count));
    return Math.abs(count);
  }

  enterRecord(fields: number): void {
    if (++this.depth > MAX_DEPTH) throw badRecord(`the Avro value is nested more than ${MAX_DEPTH} deep`);
    this.spend(fields);
  }

  leaveRecord(): void {
    this.depth--;
  }

  private spend(values: number): void {
    this.valuesLeft -= values;
    // This also refuses a count so long that it is not a number.
    if (!(this.valuesLeft >= 0)) throw badRecord('the Avro value declares more items than its bytes could hold');
  }
}
