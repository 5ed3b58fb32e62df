import type { Timer } from '../service';
import { catchUpInOrder, type Lag } from '../stages/catch-up';
import type { StageEnvironment } from '../stages/stage';
import { onceAvailable } from '../time/backoff';
import type { BatchRows } from './batch-rows';
import type { PartitionContext } from './context';
import type { Culprit } from './faults';
import type { SetAsideRequest } from './halts';
import type { Journal } from './journal';
import { type StepSource, type Steps, setAsideCause } from './steps';

/** The most rows of one table that a partition fires in a batch, or carries through one wait. */
const FIRE_AT_ONCE = 5000;

type Waiter = Readonly<{ partition: number; onCaughtUp(): void }>;

/** Runs the waits of one process's timers. Partitions that ask while a wait is running share the next one. */
export class Barriers<S> {
  private readonly queued = new Map<string, Waiter[]>();

  constructor(
    private readonly env: StageEnvironment<S>,
    private readonly signal: AbortSignal,
    private readonly fail: (error: unknown) => void,
  ) {}

  request(timer: Timer<unknown>, waiter: Waiter): void {
    const waiters = this.queued.get(timer.table.name);
    if (waiters) waiters.push(waiter);
    else this.serve(timer, [waiter]).catch(this.fail);
  }

  private async serve({ table, after = [] }: Timer<unknown>, queue: Waiter[]): Promise<void> {
    const { env, signal } = this;
    this.queued.set(table.name, queue);
    // The other partitions of this batch may be about to ask too.
    await null;
    while (queue.length > 0) {
      const waiters = queue.splice(0);
      // In the service's own inbox, at the last stage, what another partition has not read cannot reach these ones.
      const isOthers = ({ service, partition }: Lag, stage: number): boolean =>
        stage === after.length - 1 && service === env.service && !waiters.some((own) => own.partition === partition);
      await onceAvailable(env.clock, () => catchUpInOrder(env, after, signal, isOthers), { signal });
      for (const { onCaughtUp } of waiters) onCaughtUp();
    }
    this.queued.delete(table.name);
  }
}

/** Fires one timer in one partition. */
export class TimerRunner<S> implements StepSource {
  private readonly rows: BatchRows<unknown>;
  /** The rows that were due when the current wait began. A row that falls due later needs a wait of its own. */
  private wait: { readonly dueBy: number; readonly keys: string[]; caughtUp: boolean } | null = null;
  private latestKey = '';

  constructor(
    private readonly timer: Timer<unknown>,
    private readonly context: PartitionContext<S>,
    private readonly partition: Readonly<{ barriers: Barriers<S>; steps: Steps; journal: Journal; wake(): void }>,
  ) {
    this.rows = context.rows(timer.table);
  }

  get nextDueAt(): number {
    return this.rows.stored.nextDueAt;
  }

  /** When `run` next has something to do, unless a wait ends first. */
  get wakeAt(): number {
    return this.nextDueAt + (this.wait && !this.wait.caughtUp ? (this.timer.timeoutMs ?? Infinity) : 0);
  }

  run(workLimit: number): void {
    const { now } = this.context;
    const { stored } = this.rows;
    if (this.timer.after === undefined) this.fire(stored.due(now, FIRE_AT_ONCE), now, true, workLimit);
    else if (this.wait === null) this.startWait(now);
    else if (this.wait.caughtUp) {
      this.fire(this.wait.keys, this.wait.dueBy, true, workLimit);
      if (this.wait.keys.length === 0) this.wait = null;
    } else if (this.timer.timeoutMs !== undefined) {
      const overdue = now - this.timer.timeoutMs;
      this.fire(stored.due(overdue, FIRE_AT_ONCE), overdue, false, workLimit);
    }
  }

  latestStep(): Omit<Culprit, 'id'> {
    const description = `the timer of the ${this.timer.table.name} row ${JSON.stringify(this.latestKey)}`;
    return { topic: this.partition.journal.start.topic, description };
  }

  private startWait(now: number): void {
    const keys = this.rows.stored.due(now, FIRE_AT_ONCE);
    if (keys.length === 0) return;
    const wait = { dueBy: now, keys, caughtUp: false };
    this.wait = wait;
    const onCaughtUp = (): void => {
      wait.caughtUp = true;
      this.partition.wake();
    };
    this.partition.barriers.request(this.timer, { partition: this.context.partition, onCaughtUp });
  }

  /** Removes the keys that it has dealt with. */
  private fire(keys: string[], dueBy: number, caughtUp: boolean, workLimit: number): void {
    const { context, rows, timer } = this;
    const { steps } = this.partition;
    let fired = 0;
    for (const key of keys) {
      if ((fired > 0 && context.work >= workLimit) || !steps.hasRoom(this)) break;
      fired++;
      context.work++;
      context.loggedAt = context.now;
      this.latestKey = key;
      const request = steps.begin(this);
      const row = rows.get(key);
      // A row that has expired would otherwise stay due for ever.
      if (row === undefined) rows.delete(key);
      else if (request) this.setAside(key, row, request);
      else if ((timer.table.dueAt?.(row) ?? Infinity) <= dueBy) timer.fire(key, row, caughtUp);
      steps.end();
    }
    keys.splice(0, fired);
  }

  private setAside(key: string, row: unknown, request: SetAsideRequest): void {
    const { journal, steps } = this.partition;
    const source = { ...journal.start, offset: journal.end };
    const message = { table: this.timer.table.name, key, row };
    this.rows.cancelTimer(key);
    this.context.deadLetter({ source, relayed: null, message, cause: setAsideCause(request, this) });
    this.context.afterCommit(() => steps.forget(request));
  }
}
