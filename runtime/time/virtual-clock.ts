import type { Clock, TimerKind } from './clock';

type Timer = Readonly<{ at: number; fire: () => void; kind: TimerKind }>;

/** A clock that moves only when told to. Durations pass without moving the wall clock, which is set separately. */
export class VirtualClock implements Clock {
  private elapsedMs = 0;
  private readonly timers = new Set<Timer>();

  constructor(public wallMs: number) {}

  now(): number {
    return this.wallMs;
  }

  elapsed(): number {
    return this.elapsedMs;
  }

  schedule(fire: () => void, ms: number, kind: TimerKind): () => void {
    const timer = { at: this.elapsedMs + Math.max(0, ms), fire, kind };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Runs until only polls are waiting. Polls that fall due on the way are put off, because they would find nothing. */
  async drain(): Promise<void> {
    while (await this.fireNext((timer) => timer.kind === 'work'));
  }

  /** Runs everything that falls due in the next `ms`. */
  async advance(ms: number): Promise<void> {
    const until = this.elapsedMs + ms;
    while (await this.fireNext((timer) => timer.at <= until));
    this.elapsedMs = until;
  }

  /** Runs timers until the promise is done, and returns its result. */
  async run<T>(promise: Promise<T>): Promise<T> {
    let done = false;
    void Promise.allSettled([promise]).then(() => (done = true));
    while (!done) await this.fireNext(() => !done);
    return promise;
  }

  private async fireNext(wanted: (timer: Timer) => boolean): Promise<boolean> {
    // Every promise that can resolve does so before the next turn of the event loop.
    await new Promise(setImmediate);
    let next: Timer | undefined;
    for (const timer of this.timers) if (wanted(timer) && (!next || timer.at < next.at)) next = timer;
    if (!next) return false;
    this.timers.delete(next);
    this.elapsedMs = Math.max(this.elapsedMs, next.at);
    next.fire();
    return true;
  }
}
