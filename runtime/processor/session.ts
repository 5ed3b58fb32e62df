import { messageOf } from '../errors';
import type { Processor } from '../service';
import type { StageEnvironment } from '../stages/stage';
import { sleep, type Wakeup } from '../time/clock';
import { journalTopic } from '../topic';
import { type CacheState, type Caches, stateAfter } from './caches';
import { commit, type Sealed, send } from './commit';
import { endsSession, type Halt, serviceFailure } from './faults';
import type { Halts } from './halts';
import type { Ownership } from './ownership';
import { Partition } from './partition';
import { type Restored, restore } from './restore';
import { Scheduler } from './scheduler';
import { Barriers } from './timers';
import { Turns } from './turns';

/** The longest sleep, and so the soonest that a jump of the wall clock is noticed. */
export const IDLE_MS = 1000;
const TRIM_EVERY_MS = 30_000;

type Restoring = Readonly<{ abort: AbortController; done: Promise<void> }>;

/**
 * The life of one transactional writer. A failure of the log or the disk ends it, and drops all that it holds in
 * memory; the stage then starts another, which learns from the journal what really committed.
 */
export class Session<S, M> {
  readonly running = new Map<number, Partition<S, M>>();
  private readonly restoring = new Map<number, Restoring>();
  /** Set while the partitions' memory holds a batch that has not committed. */
  uncommitted: Promise<void> | null = null;
  private readonly ended = new AbortController();
  private readonly barriers: Barriers<S>;
  private readonly scheduler: Scheduler<S, M>;
  private failure: { error: unknown } | null = null;
  /** Journals with no standby here are read one at a time. Each then has the whole cache, so fewer rows reach SQLite twice. */
  private readonly turns = new Turns();
  private knownSettings = 0;
  private trimmedAt: number;

  constructor(
    private readonly env: StageEnvironment<S>,
    private readonly processor: Processor<S, M>,
    private readonly ownership: Ownership<S>,
    private readonly caches: Caches<S>,
    private readonly halts: Halts<S>,
    private readonly wakeup: Wakeup,
  ) {
    this.barriers = new Barriers(env, this.ended.signal, this.fail);
    this.scheduler = new Scheduler(env, processor.inboxes.length);
    this.trimmedAt = env.clock.elapsed();
  }

  /** Reports a failure from outside the loop, which the next step throws. */
  readonly fail = (error: unknown): void => {
    this.failure ??= { error };
    this.wakeup.trigger();
  };

  /** Lets go of the partitions that are no longer wanted, and starts to restore the new ones while the rest go on. */
  async reassign(wanted: readonly number[]): Promise<void> {
    const leaving = this.ownership.claimed.filter((index) => !wanted.includes(index));
    if (leaving.length > 0) await this.release(leaving);
    for (const index of wanted) {
      if (this.running.has(index) || this.restoring.has(index)) continue;
      const abort = new AbortController();
      const done = this.restore(index, abort.signal)
        .catch((error) => (error === abort.signal.reason ? undefined : this.onRestoreFailure(index, error)))
        .finally(() => this.restoring.delete(index));
      this.restoring.set(index, { abort, done });
    }
  }

  /** Does one batch, or waits for something to do. */
  async step(): Promise<void> {
    if (this.failure) throw this.failure.error;
    const { clock, settingsReader, limits } = this.env;
    const before = [...this.running.values()];
    const needed = Math.max(0, ...before.map(({ runner }) => runner.neededSettings));
    if (needed > this.knownSettings) await settingsReader.refresh();
    this.knownSettings = Math.max(settingsReader.version, needed);

    const started = clock.elapsed();
    const committed = await this.commit(() => this.scheduler.fill(before, this.knownSettings));
    const partitions = before.filter(({ index }) => this.running.has(index));
    for (const partition of partitions) partition.report();
    this.trimNowAndThen(partitions);

    if (committed) return sleep(clock, started + limits.commitGapMs - clock.elapsed());
    if (partitions.some(({ runner }) => runner.neededSettings > this.knownSettings)) return;
    const wakeAt = Math.min(...partitions.map((partition) => partition.wakeAt));
    return this.wakeup.wait(Math.min(IDLE_MS, wakeAt - clock.now()));
  }

  async close(error?: unknown): Promise<void> {
    // A batch that failed half-way is still in memory, where no query may see it.
    this.failure ??= { error };
    this.ended.abort();
    await this.abortRestores([...this.restoring.keys()]);
    const state = stateAfter(error) ?? stateAfter(this.failure.error) ?? 'current';
    for (const index of [...this.running.keys()]) this.closePartition(index, state);
  }

  /** Keeps queries waiting from the first change until it has committed. Returns whether there was any. */
  private async commit(makeBatches: () => Promise<Sealed<S>[]>): Promise<boolean> {
    let release = (): void => {};
    this.uncommitted = new Promise((resolve) => {
      release = resolve;
    });
    try {
      const batches = await makeBatches();
      if (batches.length === 0) return false;
      await commit(this.env, this.ownership.writer, batches, () => {
        this.uncommitted = null;
        release();
      });
      return true;
    } catch (error) {
      this.fail(error);
      throw error;
    } finally {
      this.uncommitted = null;
      release();
    }
  }

  get failed(): boolean {
    return this.failure !== null;
  }

  private async restore(index: number, signal: AbortSignal): Promise<void> {
    const { env } = this;
    const started = env.clock.elapsed();
    await this.ownership.claim(index);
    // The last owner may have written at a higher format level, and writing its rows at ours would drop fields.
    await env.settingsReader.refresh();
    const wasCaughtUp = this.caches.statusOf(index).caughtUp;
    const cache = await this.caches.borrow(index);
    let partition: Partition<S, M> | undefined;
    try {
      const replay = (): Promise<Restored> => restore(env, this.processor, this.ownership, cache, signal);
      const restored = await (wasCaughtUp ? replay() : this.turns.take(replay, signal));
      partition = new Partition(env, this.processor, restored, {
        trimsFrom: env.clock.elapsed() + (wasCaughtUp ? env.limits.trimGraceMs : 0),
        barriers: this.barriers,
        setAside: this.halts.requestsFor(index),
        wake: this.wakeup.trigger,
        onHalt: (halt) => this.halt(index, halt),
      });
      await send(env, [{ outbox: partition.outbox, rows: partition.outbox.leftovers }]);
      signal.throwIfAborted();
    } catch (error) {
      partition?.close();
      const state = error === signal.reason ? null : stateAfter(error);
      this.caches.giveBack(index, state ?? (wasCaughtUp ? 'current' : 'behind'));
      throw error;
    }
    this.running.set(index, partition);
    const seconds = (env.clock.elapsed() - started) / 1000;
    env.meters.restoreDuration.observe({ service: env.service }, seconds);
    env.logger.info({ partition: index, seconds: Number(seconds.toFixed(3)), standby: wasCaughtUp }, 'restored');
    this.wakeup.trigger();
  }

  private onRestoreFailure(index: number, error: unknown): void {
    if (endsSession(error)) this.fail(error);
    else this.halt(index, serviceFailure(journalTopic(this.env.service, 'fixed').name, error, null));
  }

  /** Its claim is released with the next `reassign`. */
  private halt(index: number, halt: Halt): void {
    this.closePartition(index, 'closed');
    this.halts.add(index, halt);
  }

  private closePartition(index: number, state: CacheState): void {
    this.running.get(index)?.close();
    if (this.running.delete(index)) this.caches.giveBack(index, state);
  }

  private async abortRestores(indexes: readonly number[]): Promise<void> {
    const restores = indexes.flatMap((index) => this.restoring.get(index) ?? []);
    for (const { abort } of restores) abort.abort();
    await Promise.all(restores.map(({ done }) => done));
  }

  private async release(indexes: readonly number[]): Promise<void> {
    await this.abortRestores(indexes);
    const partitions = indexes.flatMap((index) => this.running.get(index) ?? []);
    // Saying that the outbox has been sent spares the next owner from sending alerts and dead letters again.
    const untidy = partitions.filter(({ outbox }) => outbox.hasSentRows);
    if (!this.failed) await this.commit(() => Promise.all(untidy.map((partition) => partition.seal())));
    for (const { index } of partitions) this.closePartition(index, stateAfter(this.failure?.error) ?? 'current');
    // After a failure a commit may be in doubt, and the next owner must fence this writer.
    if (!this.failed) await Promise.all(indexes.map((index) => this.ownership.release(index)));
  }

  /** Deletes what no restore can need: inbox records that have been handled, and the journal before its last compaction. */
  private trimNowAndThen(partitions: readonly Partition<S, M>[]): void {
    const { clock, log, logger } = this.env;
    const periodic = clock.elapsed() - this.trimmedAt >= TRIM_EVERY_MS;
    if (periodic) this.trimmedAt = clock.elapsed();
    const positions = partitions.flatMap((partition) => partition.takeTrims(periodic));
    if (positions.length === 0) return;
    log
      .trim(positions)
      .catch((error) => logger.warn({ reason: messageOf(error) }, 'could not trim; a later trim will'));
  }
}
