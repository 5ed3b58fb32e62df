import type { LogPosition } from '../log/log';
import type { Processor } from '../service';
import type { Refusal } from '../stages/originals';
import type { StageEnvironment } from '../stages/stage';
import { JournalWriter } from '../store/journal-writer';
import {
  CLOSED_COPIES_KEY,
  closedCopiesTable,
  outboxTable,
  PROGRESS_KEY,
  type Progress,
  progressTable,
} from './bookkeeping';
import type { Sealed } from './commit';
import { endsSession, type Halt, serviceFailure } from './faults';
import type { SetAsideRequest } from './halts';
import { HandlerRunner } from './handler-runner';
import type { InboxPosition } from './inbox';
import type { Journal } from './journal';
import { offsetMetadata } from './offset-metadata';
import { Outbox } from './outbox';
import type { Restored } from './restore';
import { Steps } from './steps';
import type { Barriers } from './timers';

/** How long an idle partition waits before it commits just to say that its outbox has been sent. */
const TIDY_AFTER_MS = 1000;
/** After this long with no backlog, a partition has time to spare for its journal. */
export const IDLE_AFTER_MS = 10_000;

/** What a session gives each of its partitions. */
export type PartitionHooks<S> = Readonly<{
  /** A time of `clock.elapsed`, before which the journal is not trimmed. */
  trimsFrom: number;
  barriers: Barriers<S>;
  setAside: Map<string, SetAsideRequest>;
  wake(): void;
  /** The partition must be closed, and nothing more asked of it. */
  onHalt(halt: Halt): void;
}>;

/** One restored partition of a processor. It knows what has committed, and turns what the handlers did into writes. */
export class Partition<S, M> {
  readonly index: number;
  readonly journal: Journal;
  readonly outbox: Outbox<S>;
  runner: HandlerRunner<S, M>;
  readonly steps: Steps;
  private committed: Readonly<{ sequence: number; commit: number; inboxes: readonly InboxPosition[] }>;
  /** Losses of input that were accepted at the restore, until a commit has recorded them. */
  private losses: readonly Refusal[];
  private sealedAt: number;
  private reported = '';
  private readonly trimmed = new Map<string, number>();

  constructor(
    private readonly env: StageEnvironment<S>,
    private readonly processor: Processor<S, M>,
    { journal, progress, inboxes }: Restored,
    private readonly hooks: PartitionHooks<S>,
  ) {
    this.index = journal.start.partition;
    this.journal = journal;
    this.outbox = new Outbox(env, journal.store, progress.unsent, hooks.wake);
    this.steps = new Steps(env.clock, `${env.service} ${this.index}`, hooks.setAside);
    this.committed = { ...progress, inboxes: inboxes.map(({ position }) => position) };
    this.losses = inboxes.flatMap(({ loss }) => loss ?? []);
    this.sealedAt = env.clock.elapsed();
    this.runner = this.openRunner();
  }

  /** Starts a batch, which takes no new steps after `deadline`. */
  begin(now: number, deadline: number): void {
    const { clock, settingsReader } = this.env;
    this.steps.beginBatch(deadline);
    this.journal.store.check();
    const idle = clock.elapsed() - this.runner.behindAt >= IDLE_AFTER_MS;
    this.journal.startCompactionIfWorthwhile({ idle, formatLevel: settingsReader.formatLevel });
    this.runner.begin(now);
  }

  get wakeAt(): number {
    return this.outbox.fullReason === null ? this.runner.wakeAt : Infinity;
  }

  get needsCommit(): boolean {
    if (this.runner.changed || this.losses.length > 0) return true;
    // A backup needs the journal to stand still, and to say that nothing is left to send.
    if (this.env.settingsReader.paused) return this.outbox.hasSentRows;
    const untidy = this.outbox.hasSentRows && this.env.clock.elapsed() - this.sealedAt >= TIDY_AFTER_MS;
    return untidy || this.journal.needsCommit;
  }

  async seal(): Promise<Sealed<S>> {
    const { journal, outbox, runner } = this;
    const { context } = runner;
    runner.finish();
    this.sealedAt = this.env.clock.elapsed();
    for (const loss of this.losses) context.deadLetter(loss);
    const batch = context.takeBatch();
    await batch.encode(this.env);
    const unsent = outbox.write(context.rows(outboxTable), batch.outside.list());
    const { sequence } = context;
    const inboxes = runner.positions;
    const commit = context.formatLevel >= 2 ? this.committed.commit + 1 : 0;
    const progress: Progress = {
      sequence,
      offsets: inboxes.map(({ offset }) => offset),
      unsent: unsent.length,
      commit,
      completeFrom: journal.completeFrom,
      fingerprints: inboxes.map(({ fingerprint }) => fingerprint),
    };
    context.rows(progressTable).put(PROGRESS_KEY, progress);
    if (journal.closed?.unstored) context.rows(closedCopiesTable).put(CLOSED_COPIES_KEY, journal.closed.unstored);

    const writer = new JournalWriter(context.formatLevel);
    let rowsChanged = 0;
    for (const rows of context.tables.values()) {
      rowsChanged += rows.changeCount;
      rows.drain(writer);
    }
    const state = journal.prepare(writer.finish(), rowsChanged, context);
    return {
      inside: [...state.writes, ...batch.inside.list()],
      outbox,
      committed: (offsets) => {
        try {
          state.committed(offsets);
          this.committed = { sequence, commit, inboxes };
          this.losses = [];
          this.steps.committed();
          for (const action of batch.afterCommit) action();
          return outbox.committed(unsent);
        } catch (error) {
          if (endsSession(error)) throw error;
          this.hooks.onHalt(serviceFailure(journal.start.topic, error, null));
          return [];
        }
      },
    };
  }

  /** Drops a batch that has failed, and then either tries a smaller one or halts. Rethrows what is not its own fault. */
  recover(error: unknown): void {
    if (endsSession(error)) throw error;
    this.journal.store.check();
    if (!this.steps.narrow()) {
      this.hooks.onHalt(serviceFailure(this.journal.start.topic, error, this.steps.culprit()));
      return;
    }
    this.env.logger.warn({ partition: this.index, err: error }, 'a batch failed; trying a smaller one');
    this.runner.close();
    this.runner = this.openRunner();
    this.hooks.wake();
  }

  /** Call only when all that has been handled has committed, and its messages have been sent. Catching up relies on that. */
  report(): void {
    const busy = this.runner.hasDueTimers || this.outbox.isWaiting;
    const metadata = offsetMetadata(this.journal.id, this.committed.commit, busy);
    const positions = this.positions();
    const summary = `${metadata} ${positions.map(({ offset }) => offset)}`;
    if (summary === this.reported) return;
    this.reported = summary;
    for (const position of positions) this.env.offsetCommitter.report({ ...position, metadata });
  }

  /** Where its topics can be trimmed to, leaving out those that have not moved since the last call. */
  takeTrims(withInboxes: boolean): LogPosition[] {
    const starts = this.env.clock.elapsed() >= this.hooks.trimsFrom ? this.journal.starts : [];
    const moved = [...starts, ...(withInboxes ? this.positions() : [])].filter(
      ({ topic, offset }) => offset > (this.trimmed.get(topic) ?? 0),
    );
    for (const { topic, offset } of moved) this.trimmed.set(topic, offset);
    return moved;
  }

  /** Its store stays open. */
  close(): void {
    this.runner.close();
    this.outbox.close();
  }

  private positions(): LogPosition[] {
    return this.processor.inboxes.map(({ name }, priority) => {
      return { topic: name, partition: this.index, offset: this.committed.inboxes[priority]?.offset ?? 0 };
    });
  }

  private openRunner(): HandlerRunner<S, M> {
    return new HandlerRunner(this.env, this.processor, this.journal, this.committed, {
      ...this.hooks,
      steps: this.steps,
    });
  }
}
