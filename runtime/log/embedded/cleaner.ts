import { hasCode } from '../../errors';
import { type Clock, expiryTime, sleep } from '../../time/clock';
import { type LogRecord, Records, readBatches, sealBatches } from '../record-batch';
import type { BatchRow, BatchStore } from './batch-store';
import type { CommitQueue } from './commit-queue';
import type { Database } from './database';
import type { TopicStore } from './topic-store';

export const CLEAN_EVERY_MS = 5 * 60_000;
/** Bounds the memory of one compaction. What is left waits for the next. */
const MAX_KEYS = 1_000_000;
/** Bounds how long one deletion keeps the services waiting. */
const ROWS_PER_TRIM = 200;

/** Honours `retention.ms`, `cleanup.policy=compact` and `min.compaction.lag.ms`, in steps between other work. */
export class Cleaner {
  private readonly stopping = new AbortController();
  private running: Promise<void> | null = null;

  constructor(
    private readonly database: Database,
    private readonly topics: TopicStore,
    private readonly batches: BatchStore,
    private readonly queue: CommitQueue,
    private readonly clock: Clock,
  ) {}

  start(): void {
    this.running ??= this.run();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      await sleep(this.clock, CLEAN_EVERY_MS, signal, 'poll');
      try {
        await this.clean();
      } catch (error) {
        // The services meet the same disk fault and report it, and the next round makes up for this one.
        if (!signal.aborted && !hasCode(error, 'unavailable')) throw error;
      }
    }
  }

  private async clean(): Promise<void> {
    for (const { name, partitions, config } of this.topics.all()) {
      const compacted = config['cleanup.policy'] === 'compact';
      const keepMs = Number(compacted ? (config['min.compaction.lag.ms'] ?? 0) : (config['retention.ms'] ?? -1));
      // Input, which the log dates itself, waits for its reader even if that has never run.
      const readerless = config['message.timestamp.type'] === 'LogAppendTime' ? 0 : Number.POSITIVE_INFINITY;
      for (let partition = 0; keepMs >= 0 && partition < partitions; partition++) {
        await this.pause();
        const id = this.topics.idOf({ topic: name, partition });
        const cutoff = expiryTime(this.clock) - keepMs;
        await (compacted ? this.compact(id, cutoff) : this.expire(id, cutoff, this.slowestReader(id) ?? readerless));
      }
    }
  }

  private slowestReader(partition: number): number | null {
    return this.number(
      `SELECT min(coalesce(offset, 0)) FROM partitions JOIN subscriptions USING (topic)
       LEFT JOIN checkpoints ON partition = id AND checkpoints.reader = subscriptions.reader WHERE id = ?`,
      partition,
    );
  }

  private async expire(partition: number, cutoff: number, readUpTo: number): Promise<void> {
    const oldest = this.database.prepare<[number], Omit<BatchRow, 'bytes'>>(
      `SELECT next, timestamp FROM batches WHERE partition = ? ORDER BY next LIMIT ${ROWS_PER_TRIM}`,
    );
    for (;;) {
      const rows = oldest.all(partition);
      const kept = rows.findIndex(({ next, timestamp }) => timestamp >= cutoff || next > readUpTo);
      const last = rows[(kept < 0 ? rows.length : kept) - 1];
      if (!last) return;
      await this.queue.commit(() => this.batches.trim(partition, last.next));
      await this.pause();
    }
  }

  private async compact(partition: number, cutoff: number): Promise<void> {
    const compacted = this.number('SELECT compacted FROM partitions WHERE id = ?', partition) ?? 0;
    const size = 'SELECT total(length(bytes)) FROM batches WHERE partition = ?';
    const cleanBytes = this.number(`${size} AND next <= ?`, partition, compacted) ?? 0;
    const dirtyBytes = this.number(`${size} AND next > ? AND timestamp < ?`, partition, compacted, cutoff) ?? 0;
    // A pass reads the clean part again, so it waits until there is as much to gain.
    if (dirtyBytes === 0 || dirtyBytes < cleanBytes) return;

    const newest = new Map<string | undefined, number>();
    let horizon = compacted;
    for await (const rows of this.pages(partition, compacted)) {
      const young = rows.findIndex(({ timestamp }) => timestamp >= cutoff);
      for (const { bytes, next } of young < 0 ? rows : rows.slice(0, young)) {
        for (const record of readBatches(bytes, 0).records) newest.set(keyOf(record), record.offset);
        horizon = next;
      }
      if (young >= 0 || newest.size >= MAX_KEYS) break;
    }

    const survives = (record: LogRecord): boolean => record.offset >= (newest.get(keyOf(record)) ?? 0);
    for await (const rows of this.pages(partition, 0)) {
      const old = rows.filter(({ next }) => next <= horizon);
      if (old.length === 0) break;
      await this.queue.commit(() => old.map((row) => this.thin(partition, row, survives)));
    }
    const update = this.database.prepare('UPDATE partitions SET compacted = ? WHERE id = ?');
    await this.queue.commit(() => update.run(horizon, partition));
  }

  /** A sealed batch has consecutive offsets, so each run of survivors becomes a batch of its own. */
  private thin(
    partition: number,
    { bytes, next, timestamp }: BatchRow,
    survives: (record: LogRecord) => boolean,
  ): void {
    const { records } = readBatches(bytes, 0);
    const survivors = records.filter(survives);
    if (survivors.length === records.length || records.some(({ fault }) => fault !== null)) return;
    const runs: { baseOffset: number; records: Records }[] = [];
    for (const { offset, key, value, headers } of survivors) {
      const last = runs.at(-1);
      const run =
        last && last.baseOffset + last.records.count === offset ? last : { baseOffset: offset, records: new Records() };
      if (run !== last) runs.push(run);
      run.records.add(key, value, value?.length, headers);
    }
    const { compress } = this.batches;
    const sealed = runs.flatMap(({ records, baseOffset }) => sealBatches(records, { baseOffset, timestamp, compress }));
    this.batches.replace(partition, next, Buffer.concat(sealed));
  }

  private async *pages(partition: number, start: number): AsyncGenerator<BatchRow[]> {
    for (let from: number | undefined = start; from !== undefined; ) {
      await this.pause();
      const rows: BatchRow[] = this.batches.rows(partition, from);
      yield rows;
      from = rows.at(-1)?.next;
    }
  }

  private async pause(): Promise<void> {
    await sleep(this.clock, 0, this.stopping.signal);
    this.stopping.signal.throwIfAborted();
  }

  private number(sql: string, ...values: number[]): number | null {
    return (
      this.database
        .prepare<number[], number | null>(sql)
        .pluck()
        .get(...values) ?? null
    );
  }
}

function keyOf(record: LogRecord): string | undefined {
  return record.key?.toString('latin1');
}
