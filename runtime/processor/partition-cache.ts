import assert from 'node:assert';
import type { TopicPartition } from '../log/log';
import { requireTopic } from '../log/partitions';
import type { Processor } from '../service';
import type { StageEnvironment } from '../stages/stage';
import { cachePath } from '../store/cache-folder';
import { Store, type StoreOptions } from '../store/store';
import { expiryTime } from '../time/clock';
import { closedTopic, journalTopic } from '../topic';
import { BOOKKEEPING } from './bookkeeping';
import { Replay } from './replay';

/**
 * This process's copy of one partition's rows. It stays open as the partition goes from standby to owned and back, and
 * through a lost session, so that none of those takes time in proportion to the state.
 */
export class PartitionCache<S> {
  readonly journal: TopicPartition;
  readonly closed: TopicPartition;
  private current: Readonly<{ replay: Replay; options: StoreOptions }> | null = null;

  constructor(
    private readonly env: StageEnvironment<S>,
    private readonly processor: Processor<S, unknown>,
    partition: number,
  ) {
    this.journal = { topic: journalTopic(env.service, 'fixed').name, partition };
    this.closed = { topic: closedTopic(env.service).name, partition };
  }

  /** The journal's id and start, as `open` found them. */
  get found(): Readonly<{ id: string; start: number }> {
    assert(this.current, 'the cache is not open');
    return { id: this.current.options.journalId, start: this.current.options.journalStart };
  }

  /** A replay that goes on from what is in memory or, failing that, on disk. Ask `agreesWithFile` at its end. */
  async open(signal: AbortSignal): Promise<Replay> {
    const { env, journal } = this;
    const [{ id }, [{ start } = { start: 0 }]] = await Promise.all([
      requireTopic(env.log, journal.topic),
      env.log.bounds([journal]),
    ]);
    const path = cachePath(env.dataDir, env.service, journal.partition);
    const tables = [...BOOKKEEPING, ...this.processor.tables];
    const options = { path, journalId: id, journalStart: start, tables, cache: env.cache };
    const resumed = this.current?.options.journalId === id ? this.current.replay.again(start) : null;
    if (resumed) return this.use(resumed, options);
    this.close({ discard: false });
    return this.use(new Replay(env, await Store.open(options, env.clock, signal), journal), options);
  }

  /** A replay into an empty store, in place of the one that is open. */
  rebuild(): Replay {
    assert(this.current, 'the cache is not open');
    const { options } = this.current;
    this.close({ discard: true });
    return this.use(new Replay(this.env, Store.create(options), this.journal), options);
  }

  close(options: { discard: boolean }): void {
    this.current?.replay.store.close(options);
    this.current = null;
  }

  /** Gives an empty store what the closed topic has, up to the end that `findEnd` names, or else the one that it shows. */
  async readClosed(replay: Replay, signal: AbortSignal, findEnd?: () => Promise<number>): Promise<void> {
    if (!replay.needsClosed) return;
    const [bounds = { start: 0, end: 0 }] = await this.env.log.bounds([this.closed]);
    const end = (await findEnd?.()) ?? bounds.end;
    await replay.readClosed({ ...this.closed, start: bounds.start, end }, this.found.id, signal);
  }

  /** Closes it so that it opens quickly. */
  async seal(): Promise<void> {
    const store = this.current?.replay.store;
    this.current = null;
    await store?.seal(this.env.limits.minSealBytes, this.env.clock);
  }

  private use(replay: Replay, options: StoreOptions): Replay {
    replay.store.now = expiryTime(this.env.clock);
    this.current = { replay, options };
    return replay;
  }
}
