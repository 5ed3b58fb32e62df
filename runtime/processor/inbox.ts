import { crc32c } from '@node-rs/crc32';
import type { Cursor } from '../log/log';
import type { LogRecord } from '../log/record-batch';
import type { PackedTopic } from '../topic';
import type { Fingerprint } from './bookkeeping';

/** How far one partition of an inbox has been handled. */
export type InboxPosition = Readonly<{ offset: number; fingerprint: Fingerprint }>;

export function hashRecord({ bytes, valueStart, valueEnd }: LogRecord): number {
  return crc32c(bytes.subarray(valueStart, valueEnd));
}

/** One partition of an inbox, read a pack at a time. */
export class Inbox<M> {
  private records: readonly LogRecord[] = [];
  private index = 0;
  /** It is hashed only when the position is asked for, which is once in a batch. */
  private passed: LogRecord | null = null;

  constructor(
    readonly topic: PackedTopic<M>,
    private readonly cursor: Cursor,
    private reached: InboxPosition,
  ) {}

  get position(): InboxPosition {
    if (this.passed) {
      const fingerprint = { ...this.reached.fingerprint, lastRecordHash: hashRecord(this.passed) };
      this.reached = { offset: this.passed.offset + 1, fingerprint };
      this.passed = null;
    }
    return this.reached;
  }

  peek(): LogRecord | undefined {
    while (this.index >= this.records.length) {
      const page = this.cursor.take();
      this.records = page?.records ?? [];
      this.index = 0;
      if (!page) break;
    }
    return this.records[this.index];
  }

  /** Moves past the record that `peek` returned. */
  pass(record: LogRecord): void {
    this.index++;
    this.passed = record;
  }

  close(): void {
    this.cursor.close();
  }
}
