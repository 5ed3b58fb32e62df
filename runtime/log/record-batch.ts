export type Headers = readonly (readonly [name: string, value: Buffer | null])[];

/** A record that was read. Its buffers are views of a whole fetch, so copy whatever is kept. */
export interface LogRecord {
  readonly offset: number;
  /** When it reached the log, on a topic with LogAppendTime; otherwise when it was written. */
  readonly timestamp: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: Headers;
  /** The value is `bytes[valueStart..valueEnd]`; reading it in place saves making a view for every record. */
  readonly bytes: Buffer;
  readonly valueStart: number;
  readonly valueEnd: number;
  /** Set on the one record that stands for a batch that cannot be read. Its value holds the batch's first bytes. */
  readonly fault: string | null;
}

/** Records on their way to one partition, kept in Kafka's own encoding so that sending them copies nothing twice. */
export declare class Records {
  readonly count: number;
  readonly byteLength: number;
  /** Copies the key and the first `valueLength` bytes of the value, so the caller may reuse its buffer. */
  add(key: string | Buffer | null, value: Buffer | null, valueLength?: number, headers?: Headers): this;
}
