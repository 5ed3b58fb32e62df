import { misconfigured } from '../errors';
import type { LogRecord, Records } from '../log/record-batch';
import { ByteReader, ByteWriter } from './bytes';
import type { Codec } from './codec';
import { FORMAT_LEVEL } from './format-level';

/** A pack is handled whole, so its size bounds how long one can keep a live message waiting. */
const PACK_BYTES = 32 * 1024;

export type PackHeader = Readonly<{
  /** Who numbered these messages. '' for a command or for output such as the ledger's entries, which are never dropped as repeats. */
  source: string;
  /** The sender's settings, which the receiver must have read before it goes on. */
  settingsVersion: number;
  /** The format level at which the messages are packed. */
  formatLevel: number;
}>;

/** Packs the values bound for one partition into as few records as it can. */
export class PackWriter<T> {
  private readonly out = new ByteWriter();
  private sequence = 0;
  private loggedAt = 0;

  constructor(
    private readonly codec: Codec<T>,
    private readonly header: PackHeader,
    private readonly records: Pick<Records, 'add'>,
    private readonly packBytes = PACK_BYTES,
  ) {}

  add(value: T, sequence: number, loggedAt: number): void {
    // Messages with one sequence stay together, or the receiver would drop the later ones as repeats.
    if (this.out.length >= this.packBytes && (sequence !== this.sequence || this.header.source === '')) this.seal();
    if (this.out.length === 0) this.begin();
    this.out.integer(sequence - this.sequence);
    this.out.integer(loggedAt - this.loggedAt);
    this.codec.write(this.out, value, this.header.formatLevel);
    this.sequence = sequence;
    this.loggedAt = loggedAt;
  }

  /** Starts a pack. One that is sealed with no messages only tells the receiver to read the settings. */
  begin(): this {
    this.out.byte(this.header.formatLevel);
    this.out.text(this.header.source);
    this.out.integer(this.header.settingsVersion);
    this.sequence = 0;
    this.loggedAt = 0;
    return this;
  }

  seal(): void {
    if (this.out.length > 0) this.records.add(null, this.out.buffer, this.out.length);
    this.out.length = 0;
  }
}

/** Reads one record's messages in turn. `sequence` and `loggedAt` belong to the one that `next` last returned. */
export class PackReader<T> implements PackHeader {
  readonly source: string;
  readonly settingsVersion: number;
  readonly formatLevel: number;
  sequence = 0;
  loggedAt = 0;
  private readonly input: ByteReader;
  private readonly end: number;

  constructor(
    private readonly codec: Codec<T>,
    record: Pick<LogRecord, 'offset' | 'fault' | 'bytes' | 'valueStart' | 'valueEnd'>,
  ) {
    this.input = new ByteReader(record.bytes, record.valueStart);
    this.end = record.valueEnd;
    this.formatLevel = this.input.byte();
    checkFormat(record, this.formatLevel, FORMAT_LEVEL);
    this.source = this.input.text();
    this.settingsVersion = this.input.integer();
    if (this.input.at > this.end) throw new RangeError('a header runs past the end of its pack');
  }

  get done(): boolean {
    return this.input.at >= this.end;
  }

  next(): T {
    this.sequence += this.input.integer();
    this.loggedAt += this.input.integer();
    const value = this.codec.read(this.input, this.formatLevel);
    if (this.input.at > this.end) throw new RangeError('a message runs past the end of its pack');
    return value;
  }
}

/** Every format from 1 to `newest` is read. */
export function checkFormat(record: Pick<LogRecord, 'offset' | 'fault'>, found: number, newest: number): void {
  if (record.fault === null && found >= 1 && found <= newest) return;
  const problem = record.fault ?? `it has format ${found}, and this release reads up to ${newest}; upgrade Stockline`;
  throw misconfigured(`cannot read the internal record at offset ${record.offset}: ${problem}`);
}
