/** Everything that waits or reads the time goes through a clock, so that a simulation can move it by hand. */
export interface Clock {
  /** The wall clock, in epoch milliseconds. It may jump either way. */
  now(): number;
  /** Only a clock that checks itself has it; see `expiryTime`. */
  trailingNow?(): number;
  /** The same; see `latestTime`. */
  leadingNow?(): number;
  /** Milliseconds since some fixed moment. It never jumps, so use it for durations. */
  elapsed(): number;
  /**
   * Calls `fire` after `ms`, and returns a function that cancels it. A delay of 0 lets other work run first.
   * A `poll` only looks for work that may have turned up; a simulation is idle when nothing else is waiting.
   */
  schedule(fire: () => void, ms: number, kind: TimerKind): () => void;
}

export type TimerKind = 'work' | 'poll';

export const systemClock: Clock = {
  now: () => Date.now(),
  elapsed: () => performance.now(),
  schedule(fire, ms): () => void {
    if (ms <= 0) {
      const immediate = setImmediate(fire);
      return () => clearImmediate(immediate);
    }
    const timeout = setTimeout(fire, ms);
    return () => clearTimeout(timeout);
  },
};

/** The time by which stored data expires. Deleting cannot be undone, so it trails a clock that has leapt ahead. */
export function expiryTime(clock: Clock): number {
  return clock.trailingNow?.() ?? clock.now();
}

/** The latest that it may be. A clock that has not yet had a jump confirmed is behind, if the jump is real. */
export function latestTime(clock: Clock): number {
  return clock.leadingNow?.() ?? clock.now();
}

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function sleep(clock: Clock, ms: number, signal?: AbortSignal, kind: TimerKind = 'work'): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const finish = (): void => {
      cancel();
      signal?.removeEventListener('abort', finish);
      resolve();
    };
    const cancel = clock.schedule(finish, ms, kind);
    signal?.addEventListener('abort', finish);
  });
}

/** Wakes one sleeping loop. A trigger that comes while the loop is busy is kept for its next wait. */
export class Wakeup {
  private triggered = false;
  private wake: (() => void) | null = null;

  constructor(private readonly clock: Clock) {}

  readonly trigger = (): void => {
    this.triggered = true;
    this.wake?.();
  };

  async wait(timeoutMs: number, kind: TimerKind = 'poll'): Promise<void> {
    if (!this.triggered) {
      let cancel = (): void => {};
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        cancel = this.clock.schedule(resolve, timeoutMs, kind);
      });
      cancel();
      this.wake = null;
    }
    this.triggered = false;
  }
}
