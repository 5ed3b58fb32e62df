import { MAX_QUEUED_CALLS } from './limits';
import { Refusal } from './refusal';

/** Runs a bounded number of jobs at once, in the order that they came. */
export class Semaphore {
  private readonly queue = new Set<() => void>();

  constructor(
    private free: number,
    private readonly maxQueuedMs: number,
  ) {}

  /** Refuses with 429 if the job's turn does not come in time, or its queue is full. */
  async run<T>(job: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free--;
    else await this.turn();
    try {
      return await job();
    } finally {
      const [next] = this.queue;
      if (next) next();
      else this.free++;
    }
  }

  private turn(): Promise<void> {
    const busy = (): Refusal => new Refusal(429, 'too many calls of this operation are waiting; try again shortly');
    if (this.queue.size >= MAX_QUEUED_CALLS) return Promise.reject(busy());
    return new Promise((resolve, reject) => {
      const start = (): void => {
        this.queue.delete(start);
        clearTimeout(timer);
        // Jobs that never wait for I/O would otherwise run back to back, and keep health checks waiting.
        setImmediate(resolve);
      };
      const timer = setTimeout(() => {
        this.queue.delete(start);
        reject(busy());
      }, this.maxQueuedMs);
      this.queue.add(start);
    });
  }
}
