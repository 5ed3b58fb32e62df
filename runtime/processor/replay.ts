import { crc32c } from '@node-rs/crc32';
import { FORMAT_LEVEL } from '../codec/format-level';
import { checkFormat } from '../codec/pack';
import type { Bounds, LogAccess, Page, ReadPosition, TopicPartition } from '../log/log';
import { readRange } from '../log/read';
import type { LogRecord } from '../log/record-batch';
import type { Processor } from '../service';
import type { RowCache } from '../store/row-cache';
import type { Store } from '../store/store';
import {
  CLOSED_COPIES_KEY,
  type ClosedCopies,
  closedCopiesTable,
  NO_CLOSED_COPIES,
  PROGRESS_KEY,
  type Progress,
  progressTable,
} from './bookkeeping';
import { ClosedReceipts, closedRecordsOf } from './closed-topic';
import { journalLoss } from './faults';
import { Pace } from './pace';

/** Applies one partition's journal to a store, and halts if part of it is missing. */
export class Replay {
  /** A standby sets a slower one. */
  pace: Pace;
  /** The hash of the newest commit in the store's file, until the journal has shown that commit too. */
  private awaitedCommit: number | null;
  private next: number;
  /** Set from when the closed topic is read until `checkHead` has found it whole. */
  private receipts: ClosedReceipts | null = null;
  private epoch: number | undefined;
  /** The number of the last commit that was replayed. */
  private commit: number | null;

  constructor(
    private readonly source: LogAccess & Readonly<{ cache: RowCache }>,
    readonly store: Store,
    private readonly journal: TopicPartition,
    /** For a store that is open already: where to go on from, and how far the journal had been read into it. */
    private readonly resumed: Readonly<{ from: number; readUpTo: number }> | null = null,
  ) {
    this.pace = new Pace(source.clock);
    this.awaitedCommit = store.file.commitHash;
    this.next = resumed?.from ?? store.file.replayPoint;
    this.commit = this.next === 0 ? 0 : null;
  }

  /** False if the file holds a commit that the journal does not, in which case none of its rows may be used. */
  get agreesWithFile(): boolean {
    return this.awaitedCommit === null && this.next >= (this.resumed?.readUpTo ?? 0);
  }

  get isResumed(): boolean {
    return this.resumed !== null;
  }

  get position(): ReadPosition {
    return { ...this.journal, offset: this.next, epoch: this.epoch };
  }

  /**
   * Another replay into the same store, which may have had commits since. It begins at the last of them, to see that
   * the journal still has it. Null if the store has no commit, or the journal now starts later than that.
   */
  again(journalStart: number): Replay | null {
    const { commitOffset, commitHash } = this.store.file;
    const from = this.awaitedCommit === null ? commitOffset : Math.min(commitOffset, this.next);
    if (commitHash === null || from < journalStart) return null;
    const readUpTo = Math.max(this.next, this.resumed?.readUpTo ?? 0);
    const replay = new Replay(this.source, this.store, this.journal, { from, readUpTo });
    replay.receipts = this.receipts;
    return replay;
  }

  get progress(): Progress | undefined {
    return this.store.table(progressTable).get(PROGRESS_KEY, 0);
  }

  get closedCopies(): ClosedCopies {
    return this.store.table(closedCopiesTable).get(CLOSED_COPIES_KEY, 0) ?? NO_CLOSED_COPIES;
  }

  /** True of an empty store whose journal has been trimmed. It must `readClosed` before anything else. */
  get needsClosed(): boolean {
    const { closesRows, file } = this.store;
    return closesRows && file.commitHash === null && file.builtFrom > 0;
  }

  /** The offsets of the closed topic that should have been read, and were not. Ask at the end. */
  get missingClosed(): Bounds | undefined {
    return this.receipts?.findMissing(this.closedCopies, this.store.file.builtFrom);
  }

  /** The range's end must have been found after the journal's start. */
  async readClosed(
    { start, end, ...at }: TopicPartition & Bounds,
    journalId: string,
    signal?: AbortSignal,
  ): Promise<void> {
    const receipts = new ClosedReceipts(at);
    this.receipts = receipts;
    this.store.file.isWhole = false;
    const apply = (page: Page): void => {
      const closed = closedRecordsOf(page, at, journalId);
      for (const { record } of closed) receipts.add(record);
      this.store.applyClosed(
        closed.map(({ table, record }) => ({
          table,
          entries: record.bytes.subarray(record.valueStart + 1, record.valueEnd),
        })),
      );
    };
    for await (const page of readRange(this.source, { ...at, offset: start }, end, signal)) {
      await this.pace.runPage(page, apply, signal);
    }
  }

  async upTo(end: number, signal?: AbortSignal): Promise<void> {
    for await (const page of readRange(this.source, { ...this.journal, offset: this.next }, end, signal)) {
      await this.take(page, signal);
    }
  }

  /** The page must begin at `position`. */
  take(page: Page, signal?: AbortSignal): Promise<void> {
    return this.pace.runPage(page, (slice) => this.applyPage(slice), signal);
  }

  private applyPage({ records, next, epoch }: Page): void {
    for (const record of records) this.apply(record);
    this.next = next;
    this.epoch = epoch;
    this.source.cache.shrink();
    this.store.check();
  }

  /** Call at the end. A journal that compaction has trimmed is whole, and one that has lost more of its head is not. */
  checkHead({ findMissingRows }: Pick<Processor<unknown, unknown>, 'findMissingRows'>): void {
    const { store, progress } = this;
    const { builtFrom } = store.file;
    if (builtFrom === 0) return;
    const lost = (why: string): Error =>
      journalLoss(this.journal, `has lost its records before offset ${builtFrom}: ${why}`);
    if (!progress) throw lost('no commit is left');
    const { completeFrom } = progress;
    if (completeFrom !== null && completeFrom < builtFrom) throw lost(`its rows begin at offset ${completeFrom}`);
    const missing = completeFrom === null && findMissingRows?.((table) => store.table(table));
    if (missing) throw lost(missing);
    if (!this.receipts) return;
    const run = this.missingClosed;
    if (run) throw journalLoss(this.receipts.at, `has lost records between offsets ${run.start} and ${run.end - 1}`);
    this.receipts = null;
    store.file.isWhole = true;
    store.save(() => 0);
  }

  private apply(record: LogRecord): void {
    const { bytes, valueStart, valueEnd, offset } = record;
    if (record.fault !== null) throw journalLoss(this.journal, `cannot be read at offset ${offset}: ${record.fault}`);
    checkFormat(record, bytes[valueStart] ?? 0, FORMAT_LEVEL);
    // At format level 1, a new owner's first record has no entries.
    if (valueEnd === valueStart + 1) return;
    const table = String(record.key);
    this.store.apply(table, bytes, valueStart + 1, valueEnd, offset);
    if (table === progressTable.name) this.onCommit(offset, crc32c(bytes.subarray(valueStart, valueEnd)));
  }

  private onCommit(offset: number, hash: number): void {
    const commit = this.progress?.commit ?? 0;
    const last = this.commit ?? commit;
    // A compaction copies the last commit's progress, and format level 1 numbers no commits.
    if (commit !== last && commit !== last + 1) {
      throw journalLoss(this.journal, `has lost commits: at offset ${offset}, number ${commit} follows ${last}`);
    }
    this.commit = commit;
    if (hash === this.awaitedCommit && offset >= this.store.file.commitOffset) this.awaitedCommit = null;
    if (this.awaitedCommit === null) this.store.noteCommit(offset, hash);
  }
}
