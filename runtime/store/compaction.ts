import { ByteReader } from '../codec/bytes';
import { FORMAT_LEVEL } from '../codec/format-level';
import { ClosedCompaction, type ClosedPlan, TO_JOURNAL } from './closed-compaction';
import { readIsExpired } from './entry';
import { type JournalRecord, JournalWriter } from './journal-writer';
import { keyAfter } from './sqlite-table';
import type { Store } from './store';
import type { StoredTable } from './stored-table';

const SLICE_BYTES = 2 ** 20;
/** How much the journal must have grown, as a multiple of the rows that the last compaction copied. */
const GROWTH_UNDER_LOAD = 4;
const GROWTH_WHEN_IDLE = 0.5;
const IDLE_SHARE_OF_MINIMUM = 0.25;

/**
 * One pass that appends every saved row to the journal again, after which the journal before `from` can be deleted.
 * So a restore takes time in proportion to the state, and not to its age. Expired rows are dropped on the way.
 * Closed rows come last, and go where its plan says.
 */
export class Compaction {
  /** Everything before this offset is in SQLite, or has been replaced by a later entry. Final once it is done. */
  from = 0;
  readonly closed: ClosedCompaction;
  private savedBytes: number | null = null;
  private readonly remaining: StoredTable<unknown>[];
  private nextKey = '';
  private liveBytes = 0;

  private constructor(
    private readonly store: Store,
    /** Rows from before this offset are saved first, so that their part of the journal can go too. */
    private readonly saveUpTo: number,
    plan: ClosedPlan,
  ) {
    this.closed = new ClosedCompaction(store, plan);
    this.remaining = [...store.tables.values()];
  }

  /** Under load compactions are rare, so that they add little to the writes. With time to spare they keep restores short. */
  static whenWorthwhile(
    store: Store,
    journalStart: number,
    minBytes: number,
    idle = false,
    plan = TO_JOURNAL,
  ): Compaction | null {
    const { replayPoint, savedBytes, liveBytes } = store.file;
    if (!idle) {
      const worthwhile = Math.max(minBytes, GROWTH_UNDER_LOAD * liveBytes);
      return replayPoint > journalStart && savedBytes >= worthwhile ? new Compaction(store, -1, plan) : null;
    }
    const worthwhile = Math.max(IDLE_SHARE_OF_MINIMUM * minBytes, GROWTH_WHEN_IDLE * liveBytes);
    let bytes = savedBytes;
    for (const { memtable } of store.tables.values()) bytes += memtable.unsavedBytes;
    return bytes >= worthwhile ? Compaction.ofEverything(store, plan) : null;
  }

  /** After this one, a restore needs nothing from before the newest commit. */
  static ofEverything(store: Store, plan = TO_JOURNAL): Compaction {
    return new Compaction(store, store.file.commitOffset, plan);
  }

  /** For a store whose journal another process has compacted, and will trim to `completeFrom`. Use `tidy`. */
  static ofStandby(store: Store, completeFrom: number, copiedUpTo: number): Compaction {
    return new Compaction(store, completeFrom - 1, { copyTo: 'nowhere', copiedUpTo });
  }

  get done(): boolean {
    return this.remaining.length === 0 && this.closed.done;
  }

  /** Whether the next slice is for the closed topic, and not for the journal. */
  get isAtClosedTopic(): boolean {
    return this.remaining.length === 0 && this.closed.plan.copyTo === 'topic';
  }

  /** The next rows. They must go in front of the batch's own entries, which are newer. */
  slice(rowCount: number, formatLevel: number): JournalRecord[] {
    if (this.savedBytes === null) {
      const behind = this.remaining.find(({ memtable }) => memtable.unsavedSince <= this.saveUpTo);
      behind?.saveOneChunk();
      if (behind) return [];
      ({ replayPoint: this.from, savedBytes: this.savedBytes } = this.store.file);
    }
    const writer = new JournalWriter(formatLevel);
    const stored = this.remaining[0];
    if (!stored) {
      const bytes = this.closed.slice(writer, this.from, rowCount, SLICE_BYTES);
      if (!this.isAtClosedTopic) this.liveBytes += bytes;
      return writer.finish();
    }
    if (this.nextKey === '') stored.saved.beginWalk();
    const rows = stored.saved.from(this.nextKey, rowCount);
    const expired: string[] = [];
    const byteLimit = this.liveBytes + SLICE_BYTES;
    let visited = 0;
    for (const [key, body] of rows) {
      if (this.liveBytes >= byteLimit) break;
      visited++;
      stored.saved.walked(key);
      if (readIsExpired(new ByteReader(body), this.store.now)) {
        expired.push(key);
        continue;
      }
      this.liveBytes += key.length + body.length;
      if (!stored.memtable.hasUnsaved(key)) writer.copy(stored.table.name, key, body);
    }
    if (visited === rows.length && rows.length < rowCount) {
      stored.saved.endWalk();
      this.remaining.shift();
      this.nextKey = '';
    } else this.nextKey = keyAfter(rows[visited - 1]?.[0] ?? '');
    if (expired.length > 0) {
      this.store.save(() => {
        stored.saved.delete(expired);
        return 0;
      });
    }
    return writer.finish();
  }

  /** Does to the file what a slice does, and copies nothing to the journal. */
  tidy(rowCount: number): void {
    this.slice(rowCount, FORMAT_LEVEL);
    if (this.done) this.finish();
    this.store.check();
  }

  /** Call once the last slice has committed. */
  finish(): void {
    this.store.save(() => {
      this.store.file.liveBytes = this.liveBytes;
      return -(this.savedBytes ?? 0);
    });
  }
}
