import { ONE_UNIT } from './quantity';

/** Above this length one native call beats a loop over the characters. */
const SHORT_TEXT = 48;
/** The same for a copy. */
export const SHORT_BYTES = 64;

/** One array for each length up to 15. Making a longer string from its codes is slower than a native call. */
const charCodes = Array.from({ length: 16 }, (_, length) => new Array<number>(length).fill(0));

/** The text in these bytes if it is short and all ASCII, as most identifiers are; otherwise null. */
function shortAscii(bytes: Buffer, start: number, size: number): string | null {
  const codes = charCodes[size];
  if (!codes) return null;
  let seen = 0;
  for (let i = 0; i < size; i++) {
    const code = bytes[start + i] ?? 0x80;
    seen |= code;
    codes[i] = code;
  }
  return seen < 0x80 ? String.fromCharCode.apply(null, codes) : null;
}

/** Returns where the copy ends. */
export function copyBytes(source: Buffer, start: number, end: number, target: Buffer, at: number): number {
  if (end - start > SHORT_BYTES) return at + source.copy(target, at, start, end);
  for (let from = start; from < end; from++) target[at + from - start] = source[from] ?? 0;
  return at + end - start;
}

/** A growable buffer with Avro's encodings of numbers and text. */
export class ByteWriter {
  buffer: Buffer;
  length = 0;

  constructor(capacity = 256) {
    this.buffer = Buffer.allocUnsafe(capacity);
  }

  reserve(bytes: number): void {
    if (this.length + bytes <= this.buffer.length) return;
    const grown = Buffer.allocUnsafe(Math.max(this.buffer.length * 2, this.length + bytes));
    this.buffer.copy(grown, 0, 0, this.length);
    this.buffer = grown;
  }

  byte(value: number): void {
    this.reserve(1);
    this.buffer[this.length++] = value;
  }

  integer(value: number): void {
    this.reserve(8);
    const { buffer } = this;
    let at = this.length;
    let low: number;
    if (value === (value << 2) >> 2) low = (value << 1) ^ (value >> 31);
    else {
      if (!Number.isInteger(value) || Math.abs(value) >= 2 ** 52) throw new RangeError(`${value} cannot be packed`);
      // Bit operators hold 32 bits, so the lowest 28 are split off first.
      const zigzag = value >= 0 ? value * 2 : -value * 2 - 1;
      low = Math.floor(zigzag / 2 ** 28);
      for (let bits = zigzag - low * 2 ** 28, left = 4; left > 0; left--, bits >>= 7) buffer[at++] = bits | 0x80;
    }
    for (; low > 0x7f; low >>= 7) buffer[at++] = low | 0x80;
    buffer[at++] = low;
    this.length = at;
  }

  /**
   * Whole units are an integer. Anything else, which format level 1 cannot hold, is a double of its thousandths after
   * the bytes 0x80 0x00. Those spell zero the long way, so no integer starts with them.
   */
  quantity(value: number, level: number): void {
    if (value % ONE_UNIT === 0 && Math.abs(value) < 2 ** 52 * ONE_UNIT) {
      this.integer(value / ONE_UNIT);
      return;
    }
    if (level < 2 || !Number.isInteger(value)) throw new RangeError(`${value} thousandths cannot be packed`);
    this.byte(0x80);
    this.byte(0);
    this.decimal(value);
  }

  decimal(value: number): void {
    this.reserve(8);
    this.length = this.buffer.writeDoubleLE(value, this.length);
  }

  text(value: string): void {
    const size = value.length;
    if (size <= SHORT_TEXT) {
      this.reserve(size + 1);
      const { buffer } = this;
      const start = this.length + 1;
      let seen = 0;
      for (let i = 0; i < size; i++) {
        const code = value.charCodeAt(i);
        seen |= code;
        buffer[start + i] = code;
      }
      if (seen < 0x80) {
        buffer[start - 1] = size << 1;
        this.length = start + size;
        return;
      }
    }
    const byteLength = Buffer.byteLength(value);
    this.integer(byteLength);
    this.reserve(byteLength);
    this.length += this.buffer.write(value, this.length);
  }

  bytes(value: Buffer): void {
    this.integer(value.length);
    this.raw(value, 0, value.length);
  }

  raw(source: Buffer, start: number, end: number): void {
    this.reserve(end - start);
    this.length = copyBytes(source, start, end, this.buffer, this.length);
  }

  view(): Buffer {
    return this.buffer.subarray(0, this.length);
  }
}

/** Reads what a `ByteWriter` wrote. It checks no value, so it is not for outside input. */
export class ByteReader {
  constructor(
    public buffer: Buffer,
    public at = 0,
  ) {}

  byte(): number {
    return this.buffer[this.at++] ?? 0;
  }

  integer(): number {
    let byte = this.byte();
    let low = byte & 0x7f;
    for (let shift = 7; byte > 0x7f && shift < 28; shift += 7) {
      byte = this.byte();
      low |= (byte & 0x7f) << shift;
    }
    if (byte <= 0x7f) return (low >> 1) ^ -(low & 1);
    let high = 0;
    for (let shift = 0; byte > 0x7f; shift += 7) {
      byte = this.byte();
      high |= (byte & 0x7f) << shift;
    }
    const half = high * 2 ** 27 + (low >> 1);
    return low & 1 ? -half - 1 : half;
  }

  quantity(): number {
    if (this.buffer[this.at] !== 0x80 || this.buffer[this.at + 1] !== 0) return this.integer() * ONE_UNIT;
    this.at += 2;
    return this.decimal();
  }

  decimal(): number {
    this.at += 8;
    return this.buffer.readDoubleLE(this.at - 8);
  }

  text(): string {
    const size = this.size();
    const start = this.at;
    this.at += size;
    return shortAscii(this.buffer, start, size) ?? this.buffer.toString('utf8', start, this.at);
  }

  /** A copy, because a view would keep a whole fetch or chunk alive. */
  bytes(): Buffer {
    const size = this.size();
    this.at += size;
    return Buffer.from(this.buffer.subarray(this.at - size, this.at));
  }

  /** The length of what follows. A negative one would move the reader back, and it might never end. */
  size(): number {
    const size = this.integer();
    if (size < 0 || this.at + size > this.buffer.length) throw new RangeError(`a length of ${size} does not fit`);
    return size;
  }
}
