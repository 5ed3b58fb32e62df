import assert from 'node:assert';
import { PackReader } from '../codec/pack';
import type { LogPosition, Write } from '../log/log';
import { Records, sealBatches } from '../log/record-batch';
import type { Answer } from '../query';
import type { Handlers, Processor } from '../service';
import { BUSY } from '../stages/catch-up';
import { relayedFrom } from '../stages/relay-source';
import type { StageEnvironment } from '../stages/stage';
import { JournalWriter } from '../store/journal-writer';
import { rowKey } from '../table';
import { marksTable, outboxTable, PROGRESS_KEY, progressTable, type Unsent } from './bookkeeping';
import { PartitionContext } from './context';
import { Inbox } from './inbox';
import type { Journal } from './journal';
import { type Barriers, TimerRunner } from './timers';

/** How long an idle partition waits before it commits just to say that its outbox has been sent. */
const TIDY_AFTER_MS = 1000;
/** After this long with no backlog, a partition has time to spare for its journal. */
export const IDLE_AFTER_MS = 10_000;
/** A pack's bytes count as work too, so that a few huge messages cannot make a huge batch. */
const BYTES_PER_WORK = 256;

/** A batch that is ready to commit. */
export type Sealed = Readonly<{
  /** The journal's write is the first. */
  inside: readonly Write[];
  outside: readonly Unsent[];
  committed(journalOffset: number): void;
}>;

/** One restored partition of a processor: it runs the handlers, and turns what they did into writes. */
export class Partition<S, M> {
  readonly context: PartitionContext<S>;
  private readonly handlers: Handlers<M>;
  private readonly inboxes: readonly Inbox<M>[];
  private readonly timers: readonly TimerRunner<S>[];
  private settingsVersion = 0;
  /** The settings that the next pack in some inbox was sent under. */
  neededSettings = 0;
  private changed = false;
  private unsent: number;
  private sealedAt: number;
  /** When a batch last had no room for all that was waiting. */
  private behindAt: number;
  private reported = '';
  private readonly trimmed = new Map<string, number>();

  constructor(
    private readonly env: StageEnvironment<S>,
    processor: Processor<S, M>,
    readonly index: number,
    readonly journal: Journal,
    barriers: Barriers<S>,
    wake: () => void,
  ) {
    this.context = new PartitionContext(env, index, journal.id, journal.store);
    const progress = this.context.rows(progressTable).get(PROGRESS_KEY);
    this.context.sequence = progress?.sequence ?? 0;
    this.unsent = progress?.unsent ?? 0;
    this.sealedAt = env.clock.elapsed();
    this.behindAt = this.sealedAt;
    this.handlers = processor.open(this.context);
    this.timers = (this.handlers.timers ?? []).map((timer) => new TimerRunner(timer, this.context, barriers, wake));
    this.inboxes = processor.inboxes.map((topic, priority) => {
      const offset = progress?.offsets[priority] ?? 0;
      return new Inbox(topic, env.log.follow({ topic: topic.name, partition: index, offset }, wake, 1), offset);
    });
  }

  /** What the last commit before the restore may not have managed to send. */
  leftovers(): Unsent[] {
    return Array.from({ length: this.unsent }, (_, row) => {
      const unsent = this.context.rows(outboxTable).get(String(row));
      assert(unsent, `${this.env.service} partition ${this.index} lacks outbox row ${row}`);
      return unsent;
    });
  }

  /** Starts a batch. */
  begin(now: number): void {
    const { context, env } = this;
    this.journal.store.check();
    this.journal.startCompactionIfWorthwhile({ idle: env.clock.elapsed() - this.behindAt >= IDLE_AFTER_MS });
    context.now = now;
    context.loggedAt = now;
    context.work = 0;
    if (this.settingsVersion === env.settingsReader.version) return;
    this.settingsVersion = env.settingsReader.version;
    context.settings = env.settingsReader.current;
    context.formatLevel = env.settingsReader.formatLevel;
    this.handlers.onSettings?.();
    this.changed ||= context.work > 0 || [...context.tables.values()].some((rows) => rows.changeCount > 0);
  }

  /** Handles whole packs from one inbox until it has done that much work, and returns how much it did. */
  read(priority: number, work: number, knownSettings: number): number {
    const { context } = this;
    const inbox = this.inboxes[priority];
    const before = context.work;
    for (let record = inbox?.peek(); inbox && record && context.work - before < work; record = inbox.peek()) {
      const pack = new PackReader(inbox.topic.codec, record);
      if (pack.settingsVersion > knownSettings) {
        this.neededSettings = pack.settingsVersion;
        break;
      }
      context.work += 1 + Math.floor((record.valueEnd - record.valueStart) / BYTES_PER_WORK);
      this.handle(pack, { topic: inbox.topic.name, partition: this.index, offset: record.offset });
      inbox.pass(record);
      this.changed = true;
    }
    if (context.work - before >= Math.max(work, 1)) this.behindAt = this.env.clock.elapsed();
    return context.work - before;
  }

  fireTimers(work: number): number {
    if (this.env.settingsReader.paused) return 0;
    const before = this.context.work;
    for (const timer of this.timers) timer.run(before + work);
    this.changed ||= this.context.work > before;
    return this.context.work - before;
  }

  get wakeAt(): number {
    return this.env.settingsReader.paused ? Infinity : Math.min(...this.timers.map((timer) => timer.wakeAt));
  }

  get hasUnsent(): boolean {
    return this.unsent > 0;
  }

  get needsCommit(): boolean {
    // A backup needs the journal to stand still, and to say that nothing is left to send.
    if (this.env.settingsReader.paused) return this.changed || this.hasUnsent;
    const untidy = this.hasUnsent && this.env.clock.elapsed() - this.sealedAt >= TIDY_AFTER_MS;
    return this.changed || untidy || this.journal.isCompacting;
  }

  async seal(): Promise<Sealed> {
    const { context, journal } = this;
    if (this.changed) this.handlers.finish?.();
    this.changed = false;
    this.sealedAt = this.env.clock.elapsed();
    const batch = context.takeBatch();
    await batch.encode(this.env);
    const outside = this.replaceOutbox(batch.outside.list());
    const offsets = this.inboxes.map(({ offset }) => offset);
    context.rows(progressTable).put(PROGRESS_KEY, { sequence: context.sequence, offsets, unsent: this.unsent });

    const writer = new JournalWriter(context.formatLevel);
    let rowsChanged = 0;
    for (const rows of context.tables.values()) {
      rowsChanged += rows.changeCount;
      rows.drain(writer);
    }
    const changes = writer.finish();
    const records = new Records();
    journal.write(records, changes, rowsChanged, context);
    return {
      inside: [{ topic: journal.start.topic, partition: this.index, records }, ...batch.inside.list()],
      outside,
      committed: (offset): void => {
        journal.committed(changes, offset);
        for (const action of batch.afterCommit) action();
      },
    };
  }

  /** Call only when all that has been handled has committed and been sent, because settling takes it to mean that. */
  report(): void {
    const metadata = this.timers.some(({ nextDueAt }) => nextDueAt <= this.context.now) ? BUSY : '';
    const positions = this.positions();
    const summary = `${metadata} ${positions.map(({ offset }) => offset)}`;
    if (summary === this.reported) return;
    this.reported = summary;
    for (const position of positions) this.env.offsetCommitter.report({ ...position, metadata });
  }

  /** Where its topics can be trimmed to, leaving out those that have not moved since the last call. */
  takeTrims(withInboxes: boolean): LogPosition[] {
    const moved = [this.journal.start, ...(withInboxes ? this.positions() : [])].filter(
      ({ topic, offset }) => offset > (this.trimmed.get(topic) ?? 0),
    );
    for (const { topic, offset } of moved) this.trimmed.set(topic, offset);
    return moved;
  }

  private positions(): LogPosition[] {
    return this.inboxes.map(({ topic, offset }) => ({ topic: topic.name, partition: this.index, offset }));
  }

  /** Runs a read between batches, and keeps none of the rows that it loaded. */
  inspect<R>(use: (handlers: Readonly<{ answers?: readonly Answer[]; measure?(): void }>) => R): R {
    this.context.now = this.env.clock.now();
    try {
      const result = use(this.handlers);
      this.journal.store.check();
      return result;
    } finally {
      for (const rows of this.context.tables.values()) rows.forget();
    }
  }

  close(options: { discard: boolean }): void {
    for (const inbox of this.inboxes) inbox.close();
    this.journal.store.close(options);
  }

  private handle(pack: PackReader<M>, position: LogPosition): void {
    const { context, env } = this;
    const marks = context.rows(marksTable);
    // A sender's order holds only within one inbox, because a live message overtakes the bulk ones before it.
    const markKey = rowKey(position.topic, pack.source);
    const mark = pack.source === '' ? -1 : (marks.get(markKey) ?? -1);
    let handled = 0;
    while (!pack.done) {
      const message = pack.next();
      if (pack.sequence <= mark) continue;
      context.loggedAt = pack.loggedAt;
      this.handlers.handle(message);
      handled++;
      if (context.refusal !== null) this.deadLetter(pack, position, message, context.refusal);
    }
    if (handled === 0) return;
    context.work += handled;
    if (pack.source !== '') marks.put(markKey, pack.sequence);
    context.afterCommit(() => env.meters.messages.inc({ service: env.service, topic: position.topic }, handled));
  }

  private deadLetter(pack: PackReader<M>, position: LogPosition, message: M, cause: string): void {
    const { context, env } = this;
    const input = relayedFrom(pack.source);
    const source = input ? { ...input, offset: pack.sequence } : position;
    context.refusal = null;
    context.batch.refusals.push({ source, relayed: input, message, cause });
    context.afterCommit(() => env.meters.deadLetters.inc({ service: env.service, topic: source.topic }));
  }

  /** A commit follows only once the last one's outbox has been sent, so the outbox never holds more than one. */
  private replaceOutbox(writes: readonly Write[]): Unsent[] {
    const rows = this.context.rows(outboxTable);
    const outbox = writes.flatMap(({ topic, partition, records }) =>
      sealBatches(records, { baseOffset: 0, timestamp: 0 }).map((batch) => ({ topic, partition, batch })),
    );
    for (let row = 0; row < Math.max(outbox.length, this.unsent); row++) rows.put(String(row), outbox[row]);
    this.unsent = outbox.length;
    return outbox;
  }
}
