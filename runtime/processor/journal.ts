import { FORMAT_LEVEL } from '../codec/format-level';
import { checkFormat } from '../codec/pack';
import type { LogPosition } from '../log/log';
import { readRange } from '../log/read';
import type { Records } from '../log/record-batch';
import type { StageEnvironment } from '../stages/stage';
import { cachePath, isDamage } from '../store/cache-file';
import { Compaction } from '../store/compaction';
import type { JournalRecord } from '../store/journal-writer';
import { Store } from '../store/store';
import type { Table } from '../table';
import { sleep } from '../time/clock';
import { journalTopic, missingTopic } from '../topic';

const MIN_COMPACTION_ROWS = 500;
/** More than a record's key and lengths take. */
const FRAMING_BYTES = 48;

/** One partition's journal, and the store that mirrors it. */
export class Journal {
  private compaction: Compaction | null = null;
  /** A compaction's own commits add to the journal, and must not be reason enough for the next. */
  private changedSinceCompaction = true;

  private constructor(
    readonly id: string,
    /** Where the journal starts, or could be trimmed to. */
    public start: LogPosition,
    readonly store: Store,
    private readonly minTrimBytes: number,
  ) {}

  /** Reads the journal to its end. Earlier owners must have been fenced, or that would not be the end. */
  static async restore<S>(
    env: StageEnvironment<S>,
    partition: number,
    tables: readonly Table<unknown>[],
    signal: AbortSignal,
  ): Promise<Journal> {
    const topic = journalTopic(env.service, 'fixed').name;
    const info = (await env.log.describe([topic])).get(topic);
    const [journal] = await env.log.bounds([{ topic, partition }]);
    if (!info || !journal) throw missingTopic(topic);
    signal.throwIfAborted();
    const path = cachePath(env.dataDir, env.service, partition);
    const store = Store.open({ path, journalId: info.id, journal, tables, cache: env.cache });
    store.now = env.clock.now();
    try {
      const from = { topic, partition, offset: Math.max(store.file.checkpoint, journal.start) };
      await replay(env, store, from, journal.end, signal);
    } catch (error) {
      store.close({ discard: isDamage(error) });
      throw error;
    }
    return new Journal(info.id, { topic, partition, offset: journal.start }, store, env.limits.minTrimBytes);
  }

  get isCompacting(): boolean {
    return this.compaction !== null;
  }

  /** Copies more old rows than the batch changed, so that a compaction always catches up. */
  write(
    records: Records,
    changes: readonly JournalRecord[],
    rowsChanged: number,
    { now, formatLevel }: Readonly<{ now: number; formatLevel: number }>,
  ): void {
    this.store.now = now;
    // Every commit changes the row that holds its progress.
    this.changedSinceCompaction ||= rowsChanged > 1;
    const old = this.compaction?.slice(Math.max(MIN_COMPACTION_ROWS, 2 * rowsChanged), formatLevel) ?? [];
    this.store.check();
    const all = [...old, ...changes];
    records.expect(all.reduce((bytes, { value }) => bytes + value.length + FRAMING_BYTES, 0));
    for (const { table, value } of all) records.add(table, value);
  }

  /** Mirrors changes that have committed, the first of them at or after `offset`. */
  committed(changes: readonly JournalRecord[], offset: number): void {
    for (const { table, value } of changes) this.store.apply(table, value, 1, value.length, offset);
    if (this.compaction?.done) {
      this.compaction.finish();
      this.start = { ...this.start, offset: this.compaction.from };
      this.compaction = null;
    }
  }

  startCompactionIfWorthwhile({ idle }: { idle: boolean }): void {
    if (this.compaction || !this.changedSinceCompaction) return;
    this.compaction = Compaction.whenWorthwhile(this.store, this.start.offset, this.minTrimBytes, idle);
    this.changedSinceCompaction = this.compaction === null;
  }
}

/** Applies a journal's records to a store. */
export async function replay(
  env: Pick<StageEnvironment<unknown>, 'log' | 'clock' | 'cache'>,
  store: Store,
  from: LogPosition,
  end: number,
  signal?: AbortSignal,
): Promise<void> {
  for await (const { records } of readRange(env, from, end, signal)) {
    for (const record of records) {
      checkFormat(record, record.bytes[record.valueStart] ?? 0, FORMAT_LEVEL);
      store.apply(String(record.key), record.bytes, record.valueStart + 1, record.valueEnd, record.offset);
    }
    env.cache.shrink();
    store.check();
    await sleep(env.clock, 0);
  }
}
