import type { Page } from '../log/log';
import { type Clock, sleep } from '../time/clock';

const SLICE_BYTES = 128 * 1024;
const WORK_MS = 10;

/**
 * Keeps standbys from holding up the partitions that a process owns. A commit is several requests, and each would wait
 * for a whole page. So while it owns any, standbys work in slices, and rest for as long as they have worked.
 */
export class Pace {
  private workedMs = 0;
  private restUntil = 0;

  constructor(
    private readonly clock: Clock,
    private readonly ownsPartitions: () => boolean = () => false,
  ) {}

  async run(work: () => void, signal?: AbortSignal): Promise<void> {
    const { clock } = this;
    await sleep(clock, 0);
    while (this.ownsPartitions() && clock.elapsed() < this.restUntil && !signal?.aborted) {
      await sleep(clock, this.restUntil - clock.elapsed(), signal);
    }
    signal?.throwIfAborted();
    const started = clock.elapsed();
    work();
    this.workedMs += clock.elapsed() - started;
    if (this.workedMs < WORK_MS) return;
    this.restUntil = clock.elapsed() + this.workedMs;
    this.workedMs = 0;
  }

  async runPage(page: Page, work: (slice: Page) => void, signal?: AbortSignal): Promise<void> {
    let [first, bytes] = [0, 0];
    for (const [index, { offset, valueStart, valueEnd }] of page.records.entries()) {
      if (bytes >= SLICE_BYTES && this.ownsPartitions()) {
        await this.run(() => work({ ...page, records: page.records.slice(first, index), next: offset }), signal);
        [first, bytes] = [index, 0];
      }
      bytes += valueEnd - valueStart;
    }
    await this.run(() => work({ ...page, records: page.records.slice(first) }), signal);
  }
}
