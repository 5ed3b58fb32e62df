import { hasCode } from '../errors';
import type { Processor } from '../service';
import type { StageEnvironment, StandbyStatus } from '../stages/stage';
import { isDamage } from '../store/cache-file';
import { Pace } from './pace';
import { PartitionCache } from './partition-cache';
import { Standby } from './standby';
import { Turns } from './turns';

/** What a cache is fit for when it is given back. One that is `current` has the partition's last commit, or nearly. */
export type CacheState = 'current' | 'behind' | 'closed' | 'damaged';

/** Null if the failure was the log's, or there was none. A store takes only what has committed, so it is then sound. */
export function stateAfter(error: unknown): CacheState | null {
  if (error === undefined || hasCode(error, 'unavailable', 'fenced', 'out_of_range')) return null;
  return isDamage(error) ? 'damaged' : 'closed';
}

type Slot<S> = {
  readonly cache: PartitionCache<S>;
  standby: Standby<S> | null;
  lent: boolean;
  /** Whether it was current when it was given back, until a standby takes it on. */
  current: boolean;
  /** Resolves when every earlier user of the cache has let go of it. */
  free: Promise<void>;
};

/** One processor's caches. Each is lent to the session that owns its partition, kept up by a standby, or closed. */
export class Caches<S> {
  private readonly slots = new Map<number, Slot<S>>();
  /** Standbys warm up one at a time. Each then has the whole cache, so fewer rows reach SQLite twice. */
  private readonly shared: Readonly<{ turns: Turns; pace: Pace }>;
  private owned: readonly number[] = [];
  private standbys: readonly number[] = [];

  constructor(
    private readonly env: StageEnvironment<S>,
    private readonly processor: Processor<S, unknown>,
  ) {
    this.shared = { turns: new Turns(), pace: new Pace(env.clock, () => this.owned.length > 0) };
  }

  statusOf(index: number): StandbyStatus {
    const slot = this.slots.get(index);
    const { caughtUp = slot?.current ?? false, problem = null } = slot?.standby ?? {};
    return { caughtUp, problem };
  }

  assign(owned: readonly number[], standbys: readonly number[]): void {
    this.owned = owned;
    this.standbys = standbys;
    for (const index of new Set([...standbys, ...this.slots.keys()])) this.update(index);
  }

  /** Each call needs a `giveBack`. */
  async borrow(index: number): Promise<PartitionCache<S>> {
    const slot = this.slot(index);
    slot.lent = true;
    this.stopStandby(slot);
    await slot.free;
    return slot.cache;
  }

  giveBack(index: number, state: CacheState): void {
    const slot = this.slot(index);
    if (state === 'closed' || state === 'damaged') slot.cache.close({ discard: state === 'damaged' });
    slot.lent = false;
    slot.current = state === 'current';
    this.update(index);
    this.env.onStandbyChange();
  }

  /** Call once nothing is lent. */
  async close(): Promise<void> {
    this.assign([], []);
    await Promise.all([...this.slots.values()].map(({ free }) => free));
  }

  private update(index: number): void {
    const slot = this.slot(index);
    if (slot.lent || this.owned.includes(index)) return;
    if (this.standbys.includes(index)) {
      slot.standby ??= new Standby(this.env, this.processor, slot.cache, this.shared, slot.free, slot.current);
      return;
    }
    this.stopStandby(slot);
    slot.free = slot.free.then(() => slot.cache.seal());
  }

  private stopStandby(slot: Slot<S>): void {
    slot.free = slot.standby?.stop() ?? slot.free;
    slot.standby = null;
    slot.current = false;
  }

  private slot(index: number): Slot<S> {
    const slot = this.slots.get(index) ?? {
      cache: new PartitionCache(this.env, this.processor, index),
      standby: null,
      lent: false,
      current: false,
      free: Promise.resolve(),
    };
    this.slots.set(index, slot);
    return slot;
  }
}
