import { crc32c } from '@node-rs/crc32';
import type { Bounds, LogPosition, TopicPartition, Write } from '../log/log';
import { Records } from '../log/record-batch';
import { TO_JOURNAL } from '../store/closed-compaction';
import { Compaction } from '../store/compaction';
import type { JournalRecord } from '../store/journal-writer';
import type { Store } from '../store/store';
import { progressTable } from './bookkeeping';
import type { ClosedCopier } from './closed-copier';
import { journalLoss } from './faults';

const MIN_COMPACTION_ROWS = 500;
/** More than a record's key and lengths take. */
const FRAMING_BYTES = 48;

/** A batch's writes of state. `committed` takes their offsets, in the same order. */
export type Prepared = Readonly<{ writes: readonly Write[]; committed(offsets: readonly number[]): void }>;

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
    /** Null if no table closes rows. */
    readonly closed: ClosedCopier | null,
    /** A replay from here gives every row. Null if only format level 1 has been written, which does not say. */
    public completeFrom: number | null,
    private readonly minTrimBytes: number,
  ) {
    this.id = id;
    // The last owner may have compacted, and not yet trimmed.
    this.start = { topic, partition, offset: Math.max(start, Math.min(completeFrom ?? 0, store.file.replayPoint)) };
    this.end = end;
  }

  get needsCommit(): boolean {
    return this.compaction !== null || this.awaitsTrim;
  }

  /** Where its topics could be trimmed to. */
  get starts(): LogPosition[] {
    return this.closed ? [this.start, this.closed.start] : [this.start];
  }

  /** Copies more old rows than the batch changed, so that a compaction always catches up. */
  prepare(
    changes: readonly JournalRecord[],
    rowsChanged: number,
    { expiryTime, formatLevel }: Readonly<{ expiryTime: number; formatLevel: number }>,
  ): Prepared {
    this.store.now = expiryTime;
    // Every commit changes the row that holds its progress, and the one after a compaction that of the closed topic.
    this.changedSinceCompaction ||= rowsChanged > (this.closed?.unstored ? 2 : 1);
    const copier = this.compaction?.isAtClosedTopic ? this.closed : null;
    const old = this.compaction?.slice(Math.max(MIN_COMPACTION_ROWS, 2 * rowsChanged), formatLevel) ?? [];
    this.store.check();
    const all = copier ? changes : [...old, ...changes];
    const records = new Records();
    records.compress = true;
    records.expect(all.reduce((bytes, { value }) => bytes + value.length + FRAMING_BYTES, 0));
    for (const { table, value } of all) records.add(table, value);
    const { topic, partition } = this.start;
    return {
      writes: [{ topic, partition, records }, ...(copier && old.length > 0 ? [copier.writeOf(old)] : [])],
      committed: ([offset = 0, closedOffset = 0]) => {
        if (copier && old.length > 0 && !copier.committed(old, closedOffset)) this.compaction = null;
        this.mirror(changes, offset, all.length);
        this.noteCompaction();
      },
    };
  }

  startCompactionIfWorthwhile({ idle, formatLevel }: Readonly<{ idle: boolean; formatLevel: number }>): void {
    if (this.needsCommit) return;
    const plan = (formatLevel >= 2 && this.closed?.plan) || TO_JOURNAL;
    // The store has every row, so it can mend a closed topic, or a journal that has lost its head or does not say where that is.
    if (formatLevel >= 2 && ((this.completeFrom ?? -1) < this.start.offset || this.closed?.isHarmed)) {
      this.compaction = Compaction.ofEverything(this.store, plan);
    } else if (this.changedSinceCompaction) {
      this.compaction = Compaction.whenWorthwhile(this.store, this.start.offset, this.minTrimBytes, idle, plan);
      this.changedSinceCompaction = this.compaction === null;
    }
  }

  /** Applies the changes of a commit of `count` records, the first of them at `offset`. */
  private mirror(changes: readonly JournalRecord[], offset: number, count: number): void {
    if (offset < this.end)
      throw journalLoss(this.start, `has lost its records from offset ${offset} to ${this.end - 1}`);
    this.end = offset + count;
    for (const { table, value } of changes) {
      this.store.apply(table, value, 1, value.length, offset, this.end - 1);
      if (table === progressTable.name) this.store.noteCommit(offset, crc32c(value));
    }
  }

  private noteCompaction(): void {
    const { compaction } = this;
    if (this.awaitsTrim) {
      this.start = { ...this.start, offset: Math.max(this.start.offset, this.completeFrom ?? 0) };
      this.closed?.stored();
    }
    this.awaitsTrim = false;
    if (!compaction?.done) return;
    compaction.finish();
    if (compaction.isAtClosedTopic) this.closed?.finish(compaction.from, compaction.closed.expiresAt, this.store.now);
    this.completeFrom = Math.max(this.completeFrom ?? 0, compaction.from);
    this.awaitsTrim = true;
    this.compaction = null;
  }
}
