import type { LogAccess, TopicPartition } from '../log/log';

/** A standby has caught up once it reads to its partition's end this soon after asking where that is. */
const CAUGHT_UP_MS = 300;
/** It then stays so unless it is this far behind, so that a burst moves nothing. */
const BEHIND_MS = 5000;
const ASK_EVERY_MS = 2000;

/** Tells whether a standby is close enough to the end of a partition to take over at once. An idle one asks nothing. */
export class StandbyLag {
  private next = -1;
  /** The end that it is reading towards. */
  private end: number | null = null;
  private askedAt = -Infinity;

  constructor(
    private readonly source: LogAccess,
    private readonly at: TopicPartition,
    public caughtUp: boolean,
  ) {}

  /** Call with the next offset to read, at the start and after each page. */
  async reached(next: number): Promise<void> {
    const { log, clock } = this.source;
    const moved = next !== this.next;
    this.next = next;
    for (;;) {
      const waitedMs = clock.elapsed() - this.askedAt;
      if (this.end !== null && next < this.end) {
        // A dead owner's open transaction holds every reader back, and that is no reason to pass this one over.
        this.caughtUp &&= !moved || waitedMs <= BEHIND_MS;
        return;
      }
      if (this.end !== null) this.caughtUp = waitedMs <= (this.caughtUp ? BEHIND_MS : CAUGHT_UP_MS);
      this.end = null;
      if (this.caughtUp && (!moved || waitedMs < ASK_EVERY_MS)) return;
      const [{ end } = { end: 0 }] = await log.bounds([this.at]);
      this.end = end;
      this.askedAt = clock.elapsed();
    }
  }
}
