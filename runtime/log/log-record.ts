export type Headers = readonly (readonly [name: string, value: Buffer | null])[];

/** A record that was read. Its buffers are views of a whole fetch, so copy whatever is kept. */
export interface LogRecord {
  readonly offset: number;
  /** When it reached the log, on a topic with LogAppendTime; otherwise when it was written. */
  readonly timestamp: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: Headers;
  /**
   * The value is `bytes[valueStart..valueEnd]`; reading it in place saves making a view for every record. The range
   * is empty for a null value.
   */
  readonly bytes: Buffer;
  readonly valueStart: number;
  readonly valueEnd: number;
  /** Set on the one record that stands for a batch that cannot be read. Its value holds the batch's first bytes. */
  readonly fault: string | null;
}

/**
 * `next` is where reading resumes. It passes markers and aborted records, so a page may have no records. All of a page
 * was written in one leader `epoch`. The embedded log has no leaders, and so no epochs.
 */
export type Page = Readonly<{ records: readonly LogRecord[]; next: number; epoch?: number }>;

const FAULT_SAMPLE_BYTES = 64 * 1024;
const NO_HEADERS: Headers = [];

export function faultRecord(batch: Buffer, offset: number, timestamp: number, fault: string): LogRecord {
  const bytes = batch.subarray(0, FAULT_SAMPLE_BYTES);
  return {
    offset,
    timestamp,
    key: null,
    value: bytes,
    headers: [],
    bytes,
    valueStart: 0,
    valueEnd: bytes.length,
    fault,
  };
}

/** Steps through the variable-length fields of records, and throws at the end of the bytes. */
export class FieldReader {
  constructor(
    readonly bytes: Buffer,
    public at: number,
  ) {}

  varint(): number {
    const first = this.bytes[this.at++] ?? 0x80;
    if (first < 0x80) return (first >>> 1) ^ -(first & 1);
    // Arithmetic in place of shifts keeps a timestamp of more than 32 bits exact.
    let half = (first & 0x7f) >>> 1;
    for (let scale = 64; scale <= 2 ** 62; scale *= 128) {
      const byte = this.bytes[this.at++] ?? 0x80;
      half += (byte & 0x7f) * scale;
      if (byte < 0x80) return first & 1 ? -half - 1 : half;
    }
    throw new Error('a number in it has no end');
  }

  /** Passes a field that starts with its length, and returns that length: -1 for null. */
  skipField(): number {
    const length = this.varint();
    if (length < -1 || this.at + length > this.bytes.length) throw new Error('a field runs past its end');
    if (length > 0) this.at += length;
    return length;
  }

  field(): Buffer | null {
    const length = this.skipField();
    return length < 0 ? null : this.bytes.subarray(this.at - length, this.at);
  }
}

/** Holds only positions, because most readers want the value in place and never ask for the rest. */
export class StoredRecord implements LogRecord {
  readonly fault = null;

  constructor(
    readonly offset: number,
    readonly timestamp: number,
    readonly bytes: Buffer,
    private readonly keyAt: number,
    readonly valueStart: number,
    readonly valueEnd: number,
    private readonly hasValue: boolean,
  ) {}

  get key(): Buffer | null {
    return new FieldReader(this.bytes, this.keyAt).field();
  }

  get value(): Buffer | null {
    return this.hasValue ? this.bytes.subarray(this.valueStart, this.valueEnd) : null;
  }

  get headers(): Headers {
    if (this.bytes[this.valueEnd] === 0) return NO_HEADERS;
    const reader = new FieldReader(this.bytes, this.valueEnd);
    return Array.from({ length: reader.varint() }, () => [reader.field()?.toString() ?? '', reader.field()]);
  }
}
