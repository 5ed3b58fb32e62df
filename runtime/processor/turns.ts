/** Runs work one piece at a time, in the order in which it was asked for. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();

  /** Rejects as soon as the signal aborts, if the work has not begun. */
  take<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    const before = this.last;
    let stopWaiting = (): void => {};
    const aborted = new Promise<void>((resolve) => {
      stopWaiting = resolve;
    });
    signal.addEventListener('abort', stopWaiting);
    const result = Promise.race([before, aborted]).then(() => {
      // A standby takes a turn at every retry, all with one signal, which would keep each turn for as long as it lives.
      signal.removeEventListener('abort', stopWaiting);
      signal.throwIfAborted();
      return work();
    });
    this.last = Promise.allSettled([before, result]).then(() => {});
    return result;
  }
}
