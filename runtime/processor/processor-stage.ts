import { hasCode, messageOf, StocklineError } from '../errors';
import type { Answer } from '../query';
import type { Processor } from '../service';
import { HandOver } from '../stages/hand-over';
import type { Stage, StageEnvironment, StandbyStatus } from '../stages/stage';
import { isDamage } from '../store/cache-file';
import { backoffMs } from '../time/backoff';
import { sleep, Wakeup } from '../time/clock';
import { Caches } from './caches';
import { Halts } from './halts';
import type { Views } from './handler-runner';
import { Ownership } from './ownership';
import type { Partition } from './partition';
import { IDLE_MS, Session } from './session';

/** A session that has lasted this long was healthy, so the back-off starts afresh. */
const HEALTHY_MS = 10_000;

/** Keeps a session going on the tasks that this process holds, and starts a new one after each failure. */
export class ProcessorStage<S, M> implements Stage {
  readonly halts: Halts<S>;
  readonly hasState = true;
  private readonly caches: Caches<S>;
  private readonly wakeup: Wakeup;
  private readonly handOver = new HandOver();
  private session: Session<S, M> | null = null;
  private outage: string | null = null;
  private interrupt = new AbortController();
  private stopped = false;

  constructor(
    private readonly processor: Processor<S, M>,
    private readonly env: StageEnvironment<S>,
  ) {
    this.wakeup = new Wakeup(env.clock);
    this.caches = new Caches(env, processor);
    this.halts = new Halts(
      env,
      processor.inboxes.map(({ name }) => name),
      this.wakeup.trigger,
    );
    env.settingsReader.onChange(this.wakeup.trigger);
    for (const { name } of processor.inboxes) env.meters.messages.inc({ service: env.service, topic: name }, 0);
  }

  get notReadyReason(): string | null {
    if (this.halts.notReadyReason !== null) return this.halts.notReadyReason;
    const missing = this.handOver.tasks.filter((task) => !this.session?.running.has(task));
    if (missing.length > 0) return this.outage ?? `restoring partitions ${missing.join(', ')}`;
    const full = [...(this.session?.running.values() ?? [])].find(({ outbox }) => outbox.fullReason !== null);
    return full ? `partition ${full.index} ${full.outbox.fullReason}` : null;
  }

  standbyStatus(task: number): StandbyStatus {
    return this.caches.statusOf(task);
  }

  assign(tasks: readonly number[], standbys: readonly number[] = []): Promise<void> {
    const released = this.handOver.assign(tasks);
    if (!this.stopped) this.caches.assign(tasks, standbys);
    this.halts.keepOnly(tasks);
    this.wake();
    return released;
  }

  stop(): void {
    this.stopped = true;
    this.wake();
  }

  run(): Promise<void> {
    return this.runSessions().finally(() => this.caches.close());
  }

  private async runSessions(): Promise<void> {
    const { clock, logger, meters, service } = this.env;
    let failures = 0;
    while (!this.stopped) {
      const started = clock.elapsed();
      try {
        await this.runSession();
      } catch (error) {
        await this.session?.close(error);
        this.session = null;
        if (!hasCode(error, 'unavailable', 'fenced', 'out_of_range') && !isDamage(error)) throw error;
        failures = clock.elapsed() - started > HEALTHY_MS ? 0 : failures + 1;
        this.outage = messageOf(error);
        meters.recoveries.inc({ service, reason: error instanceof StocklineError ? error.code : 'damaged_cache' });
        logger.warn({ reason: this.outage }, 'recovering from the journal');
        this.handOver.holdsOnly([]);
        this.interrupt = new AbortController();
        await sleep(clock, backoffMs(failures), this.interrupt.signal);
      }
    }
    await this.session?.close();
    this.session = null;
    this.handOver.holdsOnly([]);
  }

  async withAnswers<R>(index: number, use: (answers: readonly Answer[]) => R): Promise<R> {
    while (this.session?.uncommitted) await this.session.uncommitted;
    const partition = this.session?.running.get(index);
    if (partition && !this.session?.failed) return this.inspect(partition, ({ answers = [] }) => use(answers));
    const halted = this.halts.describe(index);
    if (halted !== null) throw new StocklineError('unavailable', `${this.env.service} ${halted}`);
    const state = this.handOver.tasks.includes(index) ? 'is restoring' : 'has moved to another replica';
    throw new StocklineError('unavailable', `${this.env.service} partition ${index} ${state}; try again shortly`);
  }

  async measure(): Promise<void> {
    this.halts.measure();
    while (this.session?.uncommitted) await this.session.uncommitted;
    if (!this.session || this.session.failed) return;
    for (const partition of this.session.running.values()) this.inspect(partition, (handlers) => handlers.measure?.());
  }

  private inspect<R>(partition: Partition<S, M>, use: (views: Views) => R): R {
    try {
      return partition.runner.inspect(use);
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.session?.fail(error);
      throw new StocklineError('unavailable', `${this.env.service} is rebuilding a damaged file`, { cause: error });
    }
  }

  private async runSession(): Promise<void> {
    this.handOver.holdsOnly([]);
    // The last to claim a partition wins it, so a process that has stalled must not claim what is no longer its own.
    if (this.handOver.tasks.length === 0 || !(await this.env.membership().confirm())) return this.wakeup.wait(IDLE_MS);
    const session = new Session(
      this.env,
      this.processor,
      await Ownership.open(this.env),
      this.caches,
      this.halts,
      this.wakeup,
    );
    this.session = session;
    this.outage = null;
    while (!this.stopped) {
      await this.halts.report();
      const { tasks } = this.handOver;
      await session.reassign(tasks.filter((task) => this.halts.describe(task) === null));
      this.handOver.holdsOnly(tasks);
      await session.step();
    }
  }

  private wake(): void {
    this.interrupt.abort();
    this.wakeup.trigger();
  }
}
