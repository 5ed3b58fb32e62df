import type { Describe, IndexedJournal, IndexedRows } from '../../domain/indexed';
import type { Environment } from '../../domain/service';
import { ByteReader } from '../../runtime/codec/bytes';
import { FORMAT_LEVEL } from '../../runtime/codec/format-level';
import { checkFormat } from '../../runtime/codec/pack';
import { closedRecordsOf } from '../../runtime/processor/closed-topic';
import { readBodyLength, readRow } from '../../runtime/store/entry';
import type { Table } from '../../runtime/table';
import { expiryTime } from '../../runtime/time/clock';
import { closesRows, type Read, readOn } from './closed-rows';
import type { IndexFile, Progress } from './index-file';
import type { Pace } from './pace';

/** Entries are merged by key until there are this many, or the fetches that they keep alive are this large. */
const MERGED_ROWS = 25_000;
const MERGED_BYTES = 24 * 2 ** 20;

/** A part of one partition that is still to be read. */
export type Unread = Readonly<{ from: Progress; end: number }>;
type Reading = { progress: Progress; readonly end: number; readonly pages: AsyncGenerator<Read> };
/** The newest version of a row, still packed. A deleted one has no bytes. */
type Entry = Readonly<{ table: Table<unknown>; bytes: Buffer | null; at: number; stamp: Progress }>;
type Merging = IndexedRows & Readonly<{ describe: Describe<unknown, unknown>; entries: Map<string, Entry> }>;

/** Brings the index up to date with one service's journal. Of a row that changes often, only the last version is unpacked. */
export class JournalIndexer {
  private readonly merging: readonly Merging[];
  private mergedBytes = 0;

  constructor(
    private readonly env: Environment,
    readonly journal: IndexedJournal,
    private readonly file: IndexFile,
    private readonly pace: Pace,
  ) {
    this.merging = journal.rows.map((rows) => ({ ...rows, describe: rows.open(env), entries: new Map() }));
  }

  async index(unread: readonly Unread[], signal: AbortSignal): Promise<void> {
    const { env, pace } = this;
    const done = new AbortController();
    const stop = (): void => done.abort();
    signal.addEventListener('abort', stop);
    const all = unread.map(({ from, end }) => ({
      progress: from,
      end,
      pages: readOn(env, this.journal.service, { from, end }, done.signal),
    }));
    try {
      for (let open: Reading[] = all; open.length > 0; open = open.filter((it) => it.progress.offset < it.end)) {
        const pages = await pace.wait(Promise.all(open.map((reading) => reading.pages.next())));
        for (const [at, reading] of open.entries()) {
          const page = pages[at];
          if (page && !page.done) await pace.run(this.merge(page.value, reading));
          const rows = this.merging.reduce((count, { entries }) => count + entries.size, 0);
          if (rows >= MERGED_ROWS || this.mergedBytes >= MERGED_BYTES) await this.write(all);
        }
      }
      await this.write(all);
    } finally {
      signal.removeEventListener('abort', stop);
      stop();
      for (const { pages } of all) void pages.return(undefined);
    }
  }

  private *merge({ page, isClosed }: Read, reading: Reading): Generator<void> {
    const stamp = reading.progress;
    const { next, epoch } = page;
    const records = isClosed
      ? closedRecordsOf(page, stamp, stamp.topicId)
      : page.records.map((record) => ({ table: String(record.key), record }));
    for (const { table: name, record } of records) {
      const { bytes, valueStart, valueEnd } = record;
      if (record.fault !== null) throw new Error(`${stamp.topic} cannot be read at ${record.offset}: ${record.fault}`);
      this.mergedBytes += valueEnd - valueStart;
      const into = this.merging.find(({ tables }) => tables.some((table) => table.name === name));
      const table = into?.tables.find((each) => each.name === name);
      if (!into || !table) continue;
      checkFormat(record, bytes[valueStart] ?? 0, FORMAT_LEVEL);
      for (const input = new ByteReader(bytes, valueStart + 1); input.at < valueEnd; ) {
        const key = input.text();
        const length = readBodyLength(input);
        if (length > 0) into.entries.set(key, { table, bytes, at: input.at, stamp });
        else if (into.tables.length === 1) into.entries.set(key, { table, bytes: null, at: 0, stamp });
        input.at += length;
      }
      yield;
    }
    const closed = isClosed && stamp.closed;
    reading.progress = closed ? { ...stamp, closed: { ...closed, offset: next } } : { ...stamp, offset: next, epoch };
  }

  private async write(readings: readonly Reading[]): Promise<void> {
    const { file, pace } = this;
    const now = expiryTime(this.env.clock);
    for (const { kind, describe, entries } of this.merging) {
      // In key order, neighbours share the pages that are written.
      for (const [key, { table, bytes, at, stamp }] of [...entries].sort(([a], [b]) => (a < b ? -1 : 1))) {
        const row = bytes ? readRow(new ByteReader(bytes, at), table, now) : undefined;
        const described = row === undefined ? null : describe(key, row, stamp.partition);
        const value = described instanceof Promise ? await pace.wait(described) : described;
        file.put(kind, key, value, row === undefined ? null : (table.expiresAt?.(row) ?? null), stamp);
        if (pace.isDue) await pace.rest();
      }
      entries.clear();
    }
    this.mergedBytes = 0;
    for (const reading of readings) {
      const { progress } = reading;
      if (progress.wholeAt === null || progress.offset < progress.wholeAt) continue;
      for (const rows of this.merging) {
        await pace.run(file.delete([rows.kind], (index) => index.olderThan(progress, closesRows(rows))));
      }
      reading.progress = { ...progress, wholeAt: null };
    }
    await pace.run(file.commit(readings.map(({ progress }) => progress)));
  }
}
