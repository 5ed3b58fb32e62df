import type { Answer } from '../query';
import type { Handlers, Processor } from '../service';
import type { StageEnvironment } from '../stages/stage';
import { PartitionContext } from './context';
import { Inbox, type InboxPosition } from './inbox';
import type { Journal } from './journal';
import { PackHandler } from './pack-handler';
import type { Steps } from './steps';
import { type Barriers, TimerRunner } from './timers';

/** What a service lets others see of a partition. */
export type Views = Readonly<{ answers?: readonly Answer[]; measure?(): void }>;

/**
 * Runs a service's handlers and timers in one partition, from its last commit on. It holds all that has not committed,
 * so replacing it undoes a batch.
 */
export class HandlerRunner<S, M> {
  readonly context: PartitionContext<S>;
  /** Whether the batch has done anything. */
  changed = false;
  /** When a batch last had no room for all that was waiting. */
  behindAt: number;
  private readonly handlers: Handlers<M>;
  private readonly inboxes: readonly Readonly<{ inbox: Inbox<M>; packs: PackHandler<S, M> }>[];
  private readonly timers: readonly TimerRunner<S>[];
  private settingsVersion = 0;

  constructor(
    private readonly env: StageEnvironment<S>,
    processor: Processor<S, M>,
    private readonly journal: Journal,
    from: Readonly<{ sequence: number; inboxes: readonly InboxPosition[] }>,
    { barriers, steps, wake }: Readonly<{ barriers: Barriers<S>; steps: Steps; wake(): void }>,
  ) {
    const { partition } = journal.start;
    const context = new PartitionContext(env, partition, journal.id, journal.store);
    context.sequence = from.sequence;
    this.context = context;
    this.behindAt = env.clock.elapsed();
    this.handlers = processor.open(context);
    this.timers = (this.handlers.timers ?? []).map(
      (timer) => new TimerRunner(timer, context, { barriers, steps, wake, journal }),
    );
    this.inboxes = from.inboxes.flatMap((position, priority) => {
      const topic = processor.inboxes[priority];
      if (!topic) return [];
      const cursor = env.log.follow({ topic: topic.name, partition, offset: position.offset }, wake, 1);
      return {
        inbox: new Inbox(topic, cursor, position),
        packs: new PackHandler(topic, context, this.handlers, steps),
      };
    });
  }

  get positions(): InboxPosition[] {
    return this.inboxes.map(({ inbox }) => inbox.position);
  }

  /** The settings that the next pack in some inbox was sent under. */
  get neededSettings(): number {
    return Math.max(...this.inboxes.map(({ packs }) => packs.neededSettings));
  }

  get wakeAt(): number {
    return this.env.settingsReader.paused ? Infinity : Math.min(...this.timers.map((timer) => timer.wakeAt));
  }

  get hasDueTimers(): boolean {
    return this.timers.some(({ nextDueAt }) => nextDueAt <= this.context.now);
  }

  begin(now: number): void {
    const { context } = this;
    const { settingsReader } = this.env;
    context.setTime(now);
    context.work = 0;
    if (this.settingsVersion === settingsReader.version) return;
    this.settingsVersion = settingsReader.version;
    context.settings = settingsReader.current;
    context.formatLevel = settingsReader.formatLevel;
    this.handlers.onSettings?.();
    this.changed ||= context.work > 0 || [...context.tables.values()].some((rows) => rows.changeCount > 0);
  }

  /** Handles packs from one inbox until it has done that much work, or the batch is out of time. Returns how much it did. */
  read(priority: number, work: number, knownSettings: number): number {
    const { context } = this;
    const before = context.work;
    const { inbox, packs } = this.inboxes[priority] ?? {};
    for (let record = inbox?.peek(); record && context.work - before < work; record = inbox?.peek()) {
      if (!packs?.handle(record, knownSettings)) break;
      inbox?.pass(record);
    }
    const done = context.work - before;
    this.changed ||= done > 0;
    if (done >= Math.max(work, 1)) this.behindAt = this.env.clock.elapsed();
    return done;
  }

  fireTimers(work: number): number {
    if (this.env.settingsReader.paused) return 0;
    const before = this.context.work;
    for (const timer of this.timers) timer.run(before + work);
    this.changed ||= this.context.work > before;
    return this.context.work - before;
  }

  finish(): void {
    if (this.changed) this.handlers.finish?.();
    this.changed = false;
  }

  /** Runs a read between batches, and keeps none of the rows that it loaded. */
  inspect<R>(use: (views: Views) => R): R {
    this.context.setTime(this.env.clock.now());
    try {
      const result = use(this.handlers);
      this.journal.store.check();
      return result;
    } finally {
      for (const rows of this.context.tables.values()) rows.forget();
    }
  }

  close(): void {
    for (const { inbox } of this.inboxes) inbox.close();
  }
}
