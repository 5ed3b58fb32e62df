import type { StageEnvironment } from '../stage';
import type { Partition } from './partition';

/** While live messages keep coming, the other work goes in slices this many times smaller than a batch. */
const SLICES = 8;
const LIVE_FOR_MS = 500;

/** Decides what goes into a batch: the live inbox, then timers, then bulk, with some of each so that none starves. */
export class Scheduler<S, M> {
  private turn = 0;
  private liveAt = -Infinity;

  constructor(
    private readonly env: StageEnvironment<S>,
    private readonly lanes: number,
  ) {}

  fill(partitions: readonly Partition<S, M>[], knownSettings: number): void {
    const { clock, limits } = this.env;
    const now = clock.now();
    for (const partition of partitions) partition.begin(now);
    // Under a backlog a batch serves few partitions, which keeps its writes large, and they take turns to go first.
    const first = this.turn++ % Math.max(1, partitions.length);
    const order = [...partitions.slice(first), ...partitions.slice(0, first)];
    const spend = (budget: number, run: (partition: Partition<S, M>, work: number) => number): number => {
      let left = budget;
      for (const partition of order) if (left > 0) left -= run(partition, left);
      return budget - left;
    };

    if (spend(limits.batchWork, (partition, work) => partition.read(0, work, knownSettings)) > 0) {
      this.liveAt = clock.elapsed();
    }
    const slice = limits.batchWork / (clock.elapsed() - this.liveAt < LIVE_FOR_MS ? SLICES : 1);
    spend(slice, (partition, work) => partition.fireTimers(work));
    for (let lane = 1; lane < this.lanes; lane++) {
      spend(slice, (partition, work) => partition.read(lane, work, knownSettings));
    }
  }
}
