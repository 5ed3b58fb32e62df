import { type Clock, sleep } from '../../runtime/time/clock';

/** A token bucket. 5,000 calls a day is `{ perSecond: 5000 / 86_400, burst: 100 }`. */
export type RateLimit = Readonly<{ perSecond: number; burst: number }>;

/** How much a request takes from each limit, by the limit's name. */
export type Cost = Readonly<Record<string, number>>;

type Bucket = { perSecond: number; burst: number; available: number; at: number; closedUntil: number };

/** One account's limits, shared by pushing, pulling and paging. Callers are served in the order in which they came. */
export class RateLimits {
  private readonly buckets = new Map<string, Bucket>();

  constructor(
    stated: Readonly<Record<string, RateLimit>>,
    private readonly clock: Clock,
  ) {
    for (const [name, limit] of Object.entries(stated)) {
      this.buckets.set(name, { ...limit, available: limit.burst, at: clock.elapsed(), closedUntil: 0 });
    }
  }

  /** Takes in what an answer says of the account's own limit, or of how much of it is left. */
  adjust(name: string, { perSecond, burst, available }: Partial<RateLimit & { available: number }>): void {
    const bucket = this.refilled(name);
    if (perSecond && perSecond > 0) bucket.perSecond = perSecond;
    if (burst && burst > 0) bucket.burst = burst;
    // The answer knows nothing of the requests that have been let through since, so it can only lower the balance.
    if (available !== undefined && available < bucket.available) bucket.available = available;
  }

  /** Gives back what a request turned out not to cost. */
  refund(name: string, amount: number): void {
    const bucket = this.refilled(name);
    bucket.available = Math.min(bucket.burst, bucket.available + amount);
  }

  /** A balance may go below zero, which is what makes later callers wait longer. */
  async spend(cost: Cost, signal: AbortSignal): Promise<void> {
    const buckets = Object.entries(cost).map(([name, amount]) => {
      const bucket = this.refilled(name);
      bucket.available -= amount;
      return bucket;
    });
    let waitMs = Math.max(0, ...buckets.map(({ available, perSecond }) => (-available / perSecond) * 1000));
    do {
      if (waitMs > 0) await sleep(this.clock, Math.ceil(waitMs), signal, 'poll');
      signal.throwIfAborted();
      waitMs = Math.max(0, ...buckets.map(({ closedUntil }) => closedUntil - this.clock.elapsed()));
    } while (waitMs > 0);
  }

  /** After a throttled request, nothing else that spends the same limits goes for this long. */
  close(cost: Cost, ms: number): void {
    for (const name of Object.keys(cost)) {
      const bucket = this.refilled(name);
      bucket.available = Math.min(bucket.available, 0);
      bucket.closedUntil = Math.max(bucket.closedUntil, this.clock.elapsed() + ms);
    }
  }

  private refilled(name: string): Bucket {
    const bucket = this.buckets.get(name);
    if (!bucket) throw new Error(`the marketplace states no limit named ${name}`);
    const now = this.clock.elapsed();
    bucket.available = Math.min(bucket.burst, bucket.available + ((now - bucket.at) / 1000) * bucket.perSecond);
    bucket.at = now;
    return bucket;
  }
}
