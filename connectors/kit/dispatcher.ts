import type { Clock } from '../../runtime/time/clock';
import type { Limits } from './options';
import type { PreparedCall, PushQueue } from './push-queue';
import { Backoff } from './retry';
import { type Setback, setbackOf } from './verdict';

/** Decides which call goes next and when, and sees each one to its end. */
export class Dispatcher {
  private readonly calls = new Map<AbortController, Promise<void>>();
  private readonly throttle = new Backoff();
  private nextCallAt = 0;
  private nextWakeAt = Infinity;

  constructor(
    private readonly limits: Limits,
    private readonly clock: Clock,
    private readonly queues: readonly PushQueue[],
    private readonly onCallEnded: () => void,
    private readonly onBroken: (error: unknown) => void,
  ) {}

  /** Prepares the most urgent call, if one may start now. Its rows are the newest at this moment. */
  next(): PreparedCall | null {
    const now = this.clock.now();
    this.nextWakeAt = Math.min(...this.queues.map(({ backlog }) => backlog.wake(now)));
    const elapsed = this.clock.elapsed();
    if (this.calls.size >= this.limits.concurrency || elapsed < this.openAt) return null;
    let best: { queue: PushQueue; rank: number } | undefined;
    for (const queue of this.queues) {
      const rank = elapsed < queue.backoff.until ? null : queue.backlog.firstRank();
      if (rank !== null && (!best || rank < best.rank)) best = { queue, rank };
    }
    return best?.queue.take() ?? null;
  }

  /** How long until `next` may have something, unless input arrives or a call ends first. */
  idleMs(): number {
    const wakeMs = this.nextWakeAt - this.clock.now();
    if (this.calls.size >= this.limits.concurrency) return wakeMs;
    const waiting = this.queues.filter(({ backlog }) => backlog.firstRank() !== null);
    const readyAt = Math.min(...waiting.map(({ backoff }) => backoff.until));
    return Math.min(wakeMs, Math.max(readyAt, this.openAt) - this.clock.elapsed());
  }

  start(prepared: PreparedCall): void {
    this.nextCallAt = this.clock.elapsed() + 1000 / this.limits.requestsPerSecond;
    const controller = new AbortController();
    const call = this.send(prepared, controller)
      .then((setback) => {
        if (setback?.kind === 'throttled' || setback?.retryAfterMs)
          this.throttle.setBack(setback, this.clock.elapsed());
        else this.throttle.succeeded();
        prepared.complete(setback);
      })
      .catch(this.onBroken)
      .finally(() => {
        this.calls.delete(controller);
        this.onCallEnded();
      });
    this.calls.set(controller, call);
  }

  /** Waits for the calls in flight, and aborts those that outlast the grace. */
  async finish(graceMs: number): Promise<void> {
    const abort = (): void => {
      for (const controller of this.calls.keys()) controller.abort(new Error('the connector is stopping'));
    };
    const cancel = this.clock.schedule(abort, graceMs, 'work');
    await Promise.all(this.calls.values());
    cancel();
  }

  private get openAt(): number {
    return Math.max(this.nextCallAt, this.throttle.until);
  }

  /** A call that ignores its signal is still awaited, because its SKUs must not be pushed twice at once. */
  private async send(prepared: PreparedCall, controller: AbortController): Promise<Setback | null> {
    const { timeoutMs } = this.limits;
    const timeOut = (): void => controller.abort(new Error(`no answer in ${timeoutMs} ms`));
    const cancel = this.clock.schedule(timeOut, timeoutMs, 'poll');
    try {
      await prepared.send(controller.signal);
      return null;
    } catch (error) {
      return setbackOf(error, this.clock.now());
    } finally {
      cancel();
    }
  }
}
