import { hasCode, messageOf } from '../errors';
import type { Processor } from '../service';
import type { StageEnvironment } from '../stages/stage';
import { StandbyLag } from '../stages/standby-lag';
import { Compaction } from '../store/compaction';
import { backoffMs } from '../time/backoff';
import { expiryTime, sleep, Wakeup } from '../time/clock';
import { Halt } from './faults';
import type { Pace } from './pace';
import type { PartitionCache } from './partition-cache';
import type { Replay } from './replay';
import type { Turns } from './turns';

/** A journal is read last in each fetch interval, once its processor has written. */
const FETCH_STAGE = 2;
const IDLE_MS = 60_000;
const TIDIED_ROWS = 2000;

/**
 * Keeps the cache of a partition that another process owns up to date, by following its journal. It writes nothing to
 * the log, and nothing trusts it: a takeover claims, fences and checks as any restore does, with less left to read.
 */
export class Standby<S> {
  private readonly abort = new AbortController();
  private readonly done: Promise<void>;
  private failures = 0;
  /** Why it is not following the journal, or null if it is. */
  problem: string | null = null;

  constructor(
    private readonly env: StageEnvironment<S>,
    private readonly processor: Processor<S, unknown>,
    private readonly cache: PartitionCache<S>,
    private readonly shared: Readonly<{ turns: Turns; pace: Pace }>,
    /** It begins when this resolves. */
    cacheIsFree: Promise<void>,
    public caughtUp: boolean,
  ) {
    this.done = cacheIsFree.then(() => this.run());
  }

  /** Resolves once it has let go of the cache, which stays open. */
  stop(): Promise<void> {
    this.abort.abort();
    return this.done;
  }

  /** No failure here ends the process, whose own partitions do not depend on it. */
  private async run(): Promise<void> {
    const { clock, logger } = this.env;
    const { signal } = this.abort;
    while (!signal.aborted) {
      try {
        const warmUp = (): Promise<Replay> => this.warmUp(signal);
        await this.follow(await (this.caughtUp ? warmUp() : this.shared.turns.take(warmUp, signal)), signal);
      } catch (error) {
        if (error === signal.reason) return;
        if (!hasCode(error, 'unavailable')) this.setCaughtUp(false);
        // A journal that has lost records is no reason to throw away what may be the last copy of them.
        if (!hasCode(error, 'unavailable') && !(error instanceof Halt)) this.cache.close({ discard: true });
        this.problem = messageOf(error);
        logger.warn({ partition: this.cache.journal.partition, reason: this.problem }, 'a standby is trying again');
        await sleep(clock, backoffMs(++this.failures), signal, 'poll');
      }
    }
  }

  private async warmUp(signal: AbortSignal): Promise<Replay> {
    let replay = await this.cache.open(signal);
    if (!replay.isResumed) this.setCaughtUp(false);
    await this.readToEnd(replay, signal);
    if (!replay.agreesWithFile) {
      this.setCaughtUp(false);
      replay = this.cache.rebuild();
      await this.readToEnd(replay, signal);
    }
    try {
      replay.checkHead(this.processor);
    } finally {
      // The owner may have mended the closed topic since, so the next try reads that again.
      if (replay.missingClosed) this.cache.close({ discard: true });
    }
    return replay;
  }

  private async readToEnd(replay: Replay, signal: AbortSignal): Promise<void> {
    replay.pace = this.shared.pace;
    await this.cache.readClosed(replay, signal);
    for (const { end } of await this.env.log.bounds([this.cache.journal])) await replay.upTo(end, signal);
  }

  private async follow(replay: Replay, signal: AbortSignal): Promise<void> {
    const { env, cache } = this;
    const { store } = replay;
    const lag = new StandbyLag(env, cache.journal, this.caughtUp);
    const wakeup = new Wakeup(env.clock);
    const cursor = env.log.follow(replay.position, wakeup.trigger, FETCH_STAGE);
    signal.addEventListener('abort', wakeup.trigger);
    let tidiedUpTo = store.file.replayPoint;
    let tidying: Compaction | null = null;
    try {
      while (!signal.aborted) {
        const page = cursor.take();
        store.now = expiryTime(env.clock);
        if (page) await replay.take(page, signal);
        // The owner has compacted. The file must not need what it now trims, nor keep the rows that have expired.
        const completeFrom = replay.progress?.completeFrom ?? 0;
        if (!tidying && completeFrom > tidiedUpTo) {
          tidying = Compaction.ofStandby(store, completeFrom, replay.closedCopies.upTo);
          tidiedUpTo = completeFrom;
        }
        if (tidying) await replay.pace.run(() => tidying?.tidy(TIDIED_ROWS), signal);
        if (tidying?.done) tidying = null;
        await lag.reached(replay.position.offset);
        this.setCaughtUp(lag.caughtUp);
        this.problem = null;
        if (lag.caughtUp) this.failures = 0;
        if (!page && !tidying) await wakeup.wait(IDLE_MS);
      }
    } finally {
      signal.removeEventListener('abort', wakeup.trigger);
      cursor.close();
    }
  }

  private setCaughtUp(caughtUp: boolean): void {
    if (caughtUp === this.caughtUp) return;
    this.caughtUp = caughtUp;
    this.env.onStandbyChange();
  }
}
