import type { LogAccess } from '../../runtime/log/log';
import { readLag } from '../../runtime/stages/catch-up';
import { Wakeup } from '../../runtime/time/clock';
import { ledgerBulk, ledgerLive } from '../../schemas/messages/ledger';
import { ordersInbox } from '../../schemas/messages/orders';
import { orderEvents, stockIncrements, stockSnapshots } from '../../schemas/topics/inbound';

/** The share of its thread's time that indexing may take. */
const SHARE = {
  wanted: { quiet: 0.9, backlog: 0.2 },
  unwanted: { quiet: 0.1, backlog: 0.02 },
};
/** The index is wanted for this long after a question. */
const WANTED_MS = 60_000;
/** A question waits no longer than about this for its turn. */
const SLICE_MS = 8;
/** A process that was frozen in mid-slice has not worked for all that time. */
const LONGEST_REST_MS = 10_000;
const PIPELINE = [stockSnapshots, stockIncrements, orderEvents, ledgerBulk, ledgerLive, ordersInbox];
const BACKLOG_RECORDS = 200;
const CHECK_BACKLOG_MS = 2000;

/** Keeps indexing out of the pipeline's way. It rests after each slice of work, the longer if nobody is searching. */
export class Pace {
  private askedAt = -Infinity;
  private checkedAt = -Infinity;
  private backlog = false;
  private workingSince = 0;
  private workedMs = 0;
  private readonly wakeup: Wakeup;

  constructor(
    private readonly source: LogAccess,
    private readonly signal: AbortSignal,
  ) {
    this.wakeup = new Wakeup(source.clock);
    signal.addEventListener('abort', this.wakeup.trigger);
  }

  get wanted(): boolean {
    return this.source.clock.elapsed() - this.askedAt < WANTED_MS;
  }

  asked(): void {
    if (!this.wanted) this.wakeup.trigger();
    this.askedAt = this.source.clock.elapsed();
  }

  /** Waits for something that is not work. It throws if indexing has been stopped meanwhile. */
  async wait<T>(promise: Promise<T>): Promise<T> {
    const { clock } = this.source;
    this.workedMs += clock.elapsed() - this.workingSince;
    const result = await promise;
    this.signal.throwIfAborted();
    this.workingSince = clock.elapsed();
    return result;
  }

  /** Call when work starts after a pause. */
  begin(): void {
    this.workingSince = this.source.clock.elapsed();
  }

  get isDue(): boolean {
    return this.workedMs + this.source.clock.elapsed() - this.workingSince >= SLICE_MS;
  }

  async rest(): Promise<void> {
    await this.wait(this.checkBacklog());
    const share = SHARE[this.wanted ? 'wanted' : 'unwanted'][this.backlog ? 'backlog' : 'quiet'];
    await this.wait(this.wakeup.wait(Math.min(this.workedMs * (1 / share - 1), LONGEST_REST_MS), 'work'));
    this.workedMs = 0;
  }

  async run(work: Iterable<unknown>): Promise<void> {
    for (const _step of work) if (this.isDue) await this.rest();
  }

  private async checkBacklog(): Promise<void> {
    const { clock, log } = this.source;
    if (clock.elapsed() - this.checkedAt < CHECK_BACKLOG_MS) return;
    const lags = await readLag(log, PIPELINE);
    this.backlog = lags.reduce((records, { behind }) => records + behind, 0) > BACKLOG_RECORDS;
    this.checkedAt = clock.elapsed();
  }
}
