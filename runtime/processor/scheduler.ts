import type { StageEnvironment } from '../stages/stage';
import type { Sealed } from './commit';
import type { Partition } from './partition';

/** While live messages keep coming, the other work in a commit is this many times smaller than it could be. */
const BULK_SHARE = 8;
const LIVE_FOR_MS = 500;
/**
 * One partition's part of a commit is two to this many times smaller than the whole, and is turned into bytes before the
 * next begins. Its objects then die young, which spares the garbage collector most of its work.
 */
const PARTITION_SHARE = 12;
/** Output that is merged at the end of a batch counts too, or fifty channels would make a commit fifty times larger. */
const WORK_PER_OUTPUT = 0.25;

type WorkLeft = { live: number; timers: number; bulk: number };

/** Decides what goes into a commit: the live inbox, then timers, then bulk, with some of each so that none starves. */
export class Scheduler<S, M> {
  private first = 0;
  private liveAt = -Infinity;

  constructor(
    private readonly env: StageEnvironment<S>,
    private readonly inboxCount: number,
  ) {}

  async fill(partitions: readonly Partition<S, M>[], knownSettings: number): Promise<Sealed<S>[]> {
    const { clock, limits } = this.env;
    const now = clock.now();
    const deadline = clock.elapsed() + limits.batchMs;
    const slice = limits.batchWork / Math.min(PARTITION_SHARE, 2 * partitions.length);
    const rest = limits.batchWork / (clock.elapsed() - this.liveAt < LIVE_FOR_MS ? BULK_SHARE : 1);
    const left = { live: limits.batchWork, timers: rest, bulk: rest };
    const batches: Sealed<S>[] = [];
    // Under a backlog there is not room for every partition, so they take turns to go first.
    this.first = (this.first + 1) % Math.max(1, partitions.length);
    for (const partition of [...partitions.slice(this.first), ...partitions.slice(0, this.first)]) {
      if (batches.length > 0 && clock.elapsed() >= deadline) break;
      try {
        partition.begin(now, deadline);
        if (partition.outbox.fullReason === null) this.run(partition, slice, left, knownSettings);
        if (!partition.needsCommit) continue;
        const { context } = partition.runner;
        const handled = context.work;
        batches.push(await partition.seal());
        const output = (context.work - handled) * WORK_PER_OUTPUT;
        for (const kind of ['live', 'timers', 'bulk'] as const) left[kind] -= output;
      } catch (error) {
        partition.recover(error);
      }
    }
    return batches;
  }

  private run({ runner, steps }: Partition<S, M>, slice: number, left: WorkLeft, knownSettings: number): void {
    // Timers and bulk get their share of the time as well, however slow the work before them was.
    const shareMs = this.env.limits.batchMs / BULK_SHARE;
    const live = runner.read(0, Math.min(slice, left.live), knownSettings);
    if (live > 0) this.liveAt = this.env.clock.elapsed();
    left.live -= live;
    steps.allow(shareMs);
    if (left.timers > 0) left.timers -= runner.fireTimers(Math.min(slice, left.timers));
    steps.allow(shareMs);
    for (let priority = 1; priority < this.inboxCount; priority++) {
      left.bulk -= runner.read(priority, Math.min(slice, left.bulk), knownSettings);
    }
  }
}
