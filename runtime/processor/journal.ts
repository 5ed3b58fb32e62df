import { crc32c } from '@node-rs/crc32';
import type { Bounds, LogPosition, TopicPartition } from '../log/log';
import { Records } from '../log/record-batch';
import { Compaction } from '../store/compaction';
import type { JournalRecord } from '../store/journal-writer';
import type { Store } from '../store/store';
import { progressTable } from './bookkeeping';
import { journalLoss } from './faults';

const MIN_COMPACTION_ROWS = 500;
/** More than a record's key and lengths take. */
const FRAMING_BYTES = 48;

/** One partition's journal, and the store that mirrors it. */
export class Journal {
  readonly id: string;
  /** Where the journal starts, or could be trimmed to. */
  start: LogPosition;
  /** The next commit lies at or after this offset. */
  end: number;
  private compaction: Compaction | null = null;
  /** A compaction's own commits add to the journal, and must not be reason enough for the next. */
  private changedSinceCompaction = true;
  /** Set from the end of a compaction until a commit has stored `completeFrom`. No trim may come before that. */
  private awaitsTrim = false;

  constructor(
    { id, topic, partition, start, end }: TopicPartition & Bounds & Readonly<{ id: string }>,
    readonly store: Store,
    /** A replay from here gives every row. Null if only format level 1 has been written, which does not say. */
    public completeFrom: number | null,
    private readonly minTrimBytes: number,
  ) {
    this.id = id;
    this.start = { topic, partition, offset: start };
    this.end = end;
  }

  get needsCommit(): boolean {
    return this.compaction !== null || this.awaitsTrim;
  }

  /** Copies more old rows than the batch changed, so that a compaction always catches up. */
  recordsFor(
    changes: readonly JournalRecord[],
    rowsChanged: number,
    { expiryTime, formatLevel }: Readonly<{ expiryTime: number; formatLevel: number }>,
  ): Records {
    this.store.now = expiryTime;
    // Every commit changes the row that holds its progress.
    this.changedSinceCompaction ||= rowsChanged > 1;
    const old = this.compaction?.slice(Math.max(MIN_COMPACTION_ROWS, 2 * rowsChanged), formatLevel) ?? [];
    this.store.check();
    const all = [...old, ...changes];
    const records = new Records();
    records.compress = true;
    records.expect(all.reduce((bytes, { value }) => bytes + value.length + FRAMING_BYTES, 0));
    for (const { table, value } of all) records.add(table, value);
    return records;
  }

  /** Mirrors the changes of a commit of `count` records, the first of them at `offset`. */
  committed(changes: readonly JournalRecord[], offset: number, count: number): void {
    if (offset < this.end)
      throw journalLoss(this.start, `has lost its records from offset ${offset} to ${this.end - 1}`);
    this.end = offset + count;
    for (const { table, value } of changes) {
      this.store.apply(table, value, 1, value.length, offset);
      if (table === progressTable.name) this.store.noteCommit(offset, crc32c(value));
    }
    if (this.awaitsTrim) this.start = { ...this.start, offset: Math.max(this.start.offset, this.completeFrom ?? 0) };
    this.awaitsTrim = false;
    if (!this.compaction?.done) return;
    this.compaction.finish();
    this.completeFrom = Math.max(this.completeFrom ?? 0, this.compaction.from);
    this.awaitsTrim = true;
    this.compaction = null;
  }

  startCompactionIfWorthwhile({ idle, formatLevel }: Readonly<{ idle: boolean; formatLevel: number }>): void {
    if (this.needsCommit) return;
    // The store has every row, so it can mend a journal that has lost its head, or that does not say where its head is.
    if (formatLevel >= 2 && (this.completeFrom ?? -1) < this.start.offset) {
      this.compaction = Compaction.ofEverything(this.store);
    } else if (this.changedSinceCompaction) {
      this.compaction = Compaction.whenWorthwhile(this.store, this.start.offset, this.minTrimBytes, idle);
      this.changedSinceCompaction = this.compaction === null;
    }
  }
}
