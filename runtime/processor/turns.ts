/** Runs work one piece at a time, in the order in which it was asked for. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();

  /** Rejects as soon as the signal aborts, if the work has not begun. */
  take<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    const before = this.last;
    const aborted = new Promise((resolve) => signal.addEventListener('abort', resolve));
    const result = Promise.race([before, aborted]).then(() => {
      signal.throwIfAborted();
      return work();
    });
    this.last = Promise.allSettled([before, result]).then(() => {});
    return result;
  }
}
