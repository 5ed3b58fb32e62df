import type { Cursor } from '../log/log';
import type { LogRecord } from '../log/record-batch';
import type { PackedTopic } from '../topic';

/** One partition of an inbox, read a pack at a time. */
export class Inbox<M> {
  private records: readonly LogRecord[] = [];
  private index = 0;

  constructor(
    readonly topic: PackedTopic<M>,
    private readonly cursor: Cursor,
    /** The next offset to handle. */
    public offset: number,
  ) {}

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
    this.offset = record.offset + 1;
  }

  close(): void {
    this.cursor.close();
  }
}
