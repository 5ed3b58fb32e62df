import { crc32c } from '@node-rs/crc32';
import type { LogAccess, LogPosition, TopicPartition, Write } from '../log/log';
import { Records } from '../log/record-batch';
import type { ClosedPlan } from '../store/closed-compaction';
import type { JournalRecord } from '../store/journal-writer';
import type { ClosedCopies } from './bookkeeping';
import { closedKey } from './closed-topic';
import { hashRecord } from './inbox';
import { recordBefore } from './inbox-check';

type Run = Readonly<{ start: number; end: number; checksum: number; lastRecordHash: number }>;

/** Writes the closed rows that one partition's compactions hand it to the closed topic, and keeps the account of them. */
export class ClosedCopier {
  /** Where the topic could be trimmed to. */
  start: LogPosition;
  /** The account after a compaction, until a commit has stored it. */
  unstored: ClosedCopies | null = null;
  private run: Run | null = null;

  private constructor(
    private readonly at: TopicPartition,
    private readonly journalId: string,
    private copies: ClosedCopies,
    /** The topic lacks some of what was copied to it, so the next compaction must copy everything again. */
    public isHarmed: boolean,
  ) {
    this.start = { ...at, offset: isHarmed ? 0 : copies.start };
  }

  /** Looks at both ends of the topic. A store that needed what lies between has read it. */
  static async open(
    source: LogAccess,
    at: TopicPartition,
    journalId: string,
    copies: ClosedCopies,
  ): Promise<ClosedCopier> {
    if (copies.runs.length === 0) return new ClosedCopier(at, journalId, copies, false);
    const [bounds = { start: 0, end: 0 }] = await source.log.bounds([at]);
    const last = await recordBefore(source, { ...at, offset: copies.end }, bounds);
    const isWhole = bounds.start <= copies.start && last !== undefined && hashRecord(last) === copies.lastRecordHash;
    return new ClosedCopier(at, journalId, copies, !isWhole);
  }

  get plan(): ClosedPlan {
    return { copyTo: 'topic', copiedUpTo: this.isHarmed ? -1 : this.copies.upTo };
  }

  writeOf(slice: readonly JournalRecord[]): Write {
    const records = new Records();
    records.compress = true;
    for (const { table, value } of slice) records.add(closedKey(table, this.journalId), value);
    return { ...this.at, records };
  }

  /** Returns false if the topic has lost records, in which case the compaction must be given up. */
  committed(slice: readonly JournalRecord[], offset: number): boolean {
    const { run } = this;
    if (offset < (run?.end ?? (this.isHarmed ? 0 : this.copies.end))) {
      this.run = null;
      this.isHarmed = true;
      return false;
    }
    const hashes = slice.map(({ value }) => crc32c(value));
    const checksum = hashes.reduce((sum, hash) => (sum + hash) | 0, run?.checksum ?? 0);
    this.run = {
      start: run?.start ?? offset,
      end: offset + slice.length,
      checksum,
      lastRecordHash: hashes.at(-1) ?? 0,
    };
    return true;
  }

  /** Ends a compaction, which has copied all that the journal has before `upTo`. Runs that have expired are let go. */
  finish(upTo: number, expiresAt: number, now: number): void {
    const { run, copies, isHarmed } = this;
    const firstKept = isHarmed ? -1 : copies.runs.findIndex((each) => each.expiresAt > now);
    const runs = firstKept < 0 ? [] : copies.runs.slice(firstKept);
    if (run)
      runs.push({ since: this.plan.copiedUpTo, start: run.start, end: run.end, checksum: run.checksum, expiresAt });
    const { end, lastRecordHash } = run ?? (isHarmed ? { end: 0, lastRecordHash: 0 } : copies);
    this.copies = { upTo: Math.max(upTo, copies.upTo), start: runs[0]?.start ?? end, end, lastRecordHash, runs };
    this.unstored = this.copies;
    this.run = null;
    this.isHarmed = false;
  }

  /** Call once a commit has stored the account. No trim may come before that. */
  stored(): void {
    this.start = { ...this.at, offset: this.copies.start };
    this.unstored = null;
  }
}
