import type { Clock } from '../../runtime/time/clock';
import type { Lane, Parcel } from './lane';
import type { Limits } from './options';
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
    private readonly lanes: readonly Lane[],
    private readonly onCaughtUp: () => void,
    private readonly onBroken: (error: unknown) => void,
  ) {}

  /** Claims the most urgent work, if a call may start now. Its figures are the newest at this moment. */
  next(): Parcel | null {
    const now = this.clock.now();
    this.nextWakeAt = Math.min(...this.lanes.map(({ backlog }) => backlog.wake(now)));
    const elapsed = this.clock.elapsed();
    if (this.calls.size >= this.limits.concurrency || elapsed < this.openAt) return null;
    let best: { lane: Lane; rank: number } | undefined;
    for (const lane of this.lanes) {
      const rank = elapsed < lane.backoff.until ? null : lane.backlog.firstRank();
      if (rank !== null && (!best || rank < best.rank)) best = { lane, rank };
    }
    return best?.lane.take() ?? null;
  }

  /** How long until `next` may have something, unless input arrives or a call ends first. */
  idleMs(): number {
    const wakeMs = this.nextWakeAt - this.clock.now();
    if (this.calls.size >= this.limits.concurrency) return wakeMs;
    const waiting = this.lanes.filter(({ backlog }) => backlog.firstRank() !== null);
    const readyAt = Math.min(...waiting.map(({ backoff }) => backoff.until));
    return Math.min(wakeMs, Math.max(readyAt, this.openAt) - this.clock.elapsed());
  }

  start(parcel: Parcel): void {
    this.nextCallAt = this.clock.elapsed() + 1000 / this.limits.requestsPerSecond;
    const controller = new AbortController();
    const call = this.send(parcel, controller)
      .then((setback) => {
        if (setback?.kind === 'throttled') this.throttle.setBack(setback, this.clock.elapsed());
        else this.throttle.succeeded();
        parcel.settle(setback);
      })
      .catch(this.onBroken)
      .finally(() => {
        this.calls.delete(controller);
        this.onCaughtUp();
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
  private async send(parcel: Parcel, controller: AbortController): Promise<Setback | null> {
    const { timeoutMs } = this.limits;
    const timeOut = (): void => controller.abort(new Error(`no answer in ${timeoutMs} ms`));
    const cancel = this.clock.schedule(timeOut, timeoutMs, 'poll');
    try {
      await parcel.send(controller.signal);
      return null;
    } catch (error) {
      return setbackOf(error, this.clock.now());
    } finally {
      cancel();
    }
  }
}
