import type { Connection } from '../../runtime/service';
import type { Availability } from '../../schemas/topics/outbound';
import { MINUTE_MS } from '../../schemas/values';
import type { Backlog } from './backlog';
import { itemsSent } from './metrics';
import type { Figure, Plan, RefusedRow } from './options';
import type { PreparedCall, PushQueue } from './push-queue';
import { beginPush, isCurrent, type PushState, refunded, taken, withAvailability, withinBudget } from './push-state';
import type { Reports } from './reports';
import { Backoff, park } from './retry';
import { reasonOf, type Setback } from './verdict';

/** Midnight falls on a quarter of an hour in every time zone. */
const BUDGET_CHECK_MS = 15 * MINUTE_MS;
/** A failure that the next try cures is not worth the alert that its ack would raise. */
const FAILURES_TO_REPORT = 3;
const REFUSAL = { kind: 'refused', retryAfterMs: 0 } as const;

/** A SKU as it was when its push began. */
type Sent = PushState & Readonly<{ sku: string }>;

export class AvailabilityQueue implements PushQueue {
  readonly backoff = new Backoff();
  /** Halves when a whole batch is turned away and doubles when one is taken, which corners the row to blame. */
  private batchSize: number;
  /** What `pushAgain` was told of the SKUs that are in flight. */
  private readonly outdated = new Map<string, number | null>();
  private readonly calendar: Intl.DateTimeFormat;

  constructor(
    private readonly plan: Plan,
    private readonly connection: Pick<Connection, 'clock' | 'logger'>,
    readonly backlog: Backlog<PushState>,
    private readonly reports: Reports,
  ) {
    this.batchSize = plan.batchSize;
    this.calendar = new Intl.DateTimeFormat('en-CA', { timeZone: plan.timeZone });
  }

  receive(change: Availability): void {
    const before = this.backlog.get(change.sku);
    const row = withAvailability(before, change);
    const need = this.plan.triage?.(change) ?? 'push';
    // After a push whose end is not known, the channel may show something other than is believed.
    const queued = need === 'push' || (before && !isCurrent(before));
    this.backlog.put(change.sku, queued ? row : taken(row, change));
    // These acks only show that the channel is served, so a flood of them is not kept until the next save.
    if (!queued && need === 'taken' && !this.reports.isFull)
      this.ack({ ...row, sku: change.sku, shown: null }, null, this.connection.clock.now());
  }

  /** Queues a SKU that the channel has been found to show wrongly. With null for `shown`, it ranks as a first load. */
  pushAgain(sku: string, shown: number | null): void {
    const row = this.backlog.get(sku);
    if (this.backlog.inFlight.has(sku)) this.outdated.set(sku, shown);
    else if (row && isCurrent(row)) {
      // The figure may be days old, and its age would pass for the channel's delay.
      const causedAt = shown === null ? row.causedAt : this.connection.clock.now();
      this.backlog.put(sku, { ...row, takenVersion: 0, shown, causedAt });
    }
  }

  /** Takes a SKU out of the queue, because it has been sent by other means. */
  skip(sku: string): void {
    const row = this.backlog.get(sku);
    if (!row || this.backlog.inFlight.has(sku)) return;
    this.backlog.put(sku, taken(row, { ...row, sku }));
    this.ack({ ...row, sku, shown: null }, null, this.connection.clock.now());
  }

  /** Whether more is waiting than the next call can take. */
  isBacklogged(): boolean {
    return this.backlog.first(this.plan.batchSize + 1).length > this.plan.batchSize;
  }

  take(): PreparedCall | null {
    const batch = this.nextBatch();
    if (batch.length === 0) return null;
    let refusals = new Map<string, string>();
    let unchanged = new Set<string>();
    return {
      saveFirst: this.plan.dailyBudget !== null,
      send: async (signal) => {
        const rows = batch.map(({ sku, available, version }): Figure => ({ sku, available, version }));
        const result = await this.plan.push(rows, { signal });
        refusals = refusalsIn(batch, result?.refused ?? []);
        unchanged = new Set(result?.unchanged);
      },
      complete: (setback) => {
        if (setback) this.onSetback(batch, setback);
        else this.onAnswer(batch, refusals, unchanged);
        for (const { sku } of batch) {
          const shown = this.outdated.get(sku);
          if (this.outdated.delete(sku)) this.pushAgain(sku, shown ?? null);
        }
      },
    };
  }

  private nextBatch(): Sent[] {
    const now = this.connection.clock.now();
    const day = this.calendar.format(now);
    const batch: Sent[] = [];
    for (const [sku, row] of this.backlog.first(this.batchSize)) {
      if (!withinBudget(row, this.plan.dailyBudget, day)) {
        this.backlog.put(sku, { ...row, notBefore: now - (now % BUDGET_CHECK_MS) + BUDGET_CHECK_MS });
      } else if (!row.suspect || batch.length === 0) {
        this.backlog.markInFlight(sku, beginPush(row, day));
        batch.push({ sku, ...row });
        if (row.suspect) break;
      }
    }
    return batch;
  }

  private onAnswer(
    batch: readonly Sent[],
    refusals: ReadonlyMap<string, string>,
    unchanged: ReadonlySet<string>,
  ): void {
    const now = this.connection.clock.now();
    this.backoff.succeeded();
    this.batchSize = Math.min(this.batchSize * 2, this.plan.batchSize);
    for (const sent of batch) {
      const reason = refusals.get(sent.sku) ?? null;
      this.backlog.release(sent.sku, (row) =>
        reason === null
          ? taken(unchanged.has(sent.sku) ? refunded(row) : row, sent)
          : blamed({ ...refunded(row), suspect: false }, sent, REFUSAL, now),
      );
      this.ack(sent, reason, now);
    }
    this.count('taken', batch.length - refusals.size);
    this.count('refused', refusals.size);
    const [example] = refusals;
    if (example) this.connection.logger.warn({ rows: refusals.size, example }, 'the channel refused some rows');
  }

  private onSetback(batch: readonly Sent[], setback: Setback): void {
    const { clock, logger } = this.connection;
    const { kind, reason } = setback;
    const alone = batch.length === 1;
    const suspected = batch.some((sent) => sent.suspect);
    if (kind !== 'throttled' && !suspected) {
      if (!alone) this.batchSize = Math.ceil(batch.length / 2);
      if (alone || kind === 'failed') this.backoff.setBack(setback, clock.elapsed());
    }
    for (const sent of batch) {
      this.backlog.release(sent.sku, (row) => {
        const next = kind === 'failed' ? row : refunded(row);
        return kind !== 'throttled' && alone ? blamed({ ...next, suspect: true }, sent, setback, clock.now()) : next;
      });
      const lasting = Math.max(this.backoff.failures, sent.strikes + 1) >= FAILURES_TO_REPORT;
      if (kind === 'failed' ? lasting : kind === 'refused' && alone) this.ack(sent, reason, clock.now());
    }
    this.count(kind, batch.length);
    if (kind !== 'throttled') logger.warn({ rows: batch.length, sku: batch[0]?.sku, reason }, 'a push was not taken');
  }

  private ack({ sku, version, causedAt, shown }: Sent, error: string | null, appliedAt: number): void {
    const { channel } = this.plan;
    this.reports.acks.push({ channel, sku, version, causedAt, appliedAt, error, initial: shown === null });
  }

  private count(result: string, items: number): void {
    itemsSent.inc({ channel: this.plan.channel, kind: 'figure', result }, items);
  }
}

/** A change that came during the push has not been tried, so it is treated as it would be had it come just after. */
function blamed(row: PushState, sent: Sent, setback: Omit<Setback, 'reason'>, now: number): PushState {
  const untried = row.version !== sent.version && (!row.suspect || row.available === 0);
  if (!untried) park(row, setback, now);
  return row;
}

/** A name that matches nothing would let a refused row pass as taken, so it fails the whole push. */
function refusalsIn(batch: readonly Sent[], refused: readonly RefusedRow[]): Map<string, string> {
  const refusals = new Map(refused.map(({ sku, reason }) => [sku, reasonOf(reason)]));
  if (refusals.size > 0 && batch.filter(({ sku }) => refusals.has(sku)).length < refusals.size) {
    throw new Error('the push refused a SKU that was not in its batch');
  }
  return refusals;
}
