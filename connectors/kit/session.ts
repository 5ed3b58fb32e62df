import { setMaxListeners } from 'node:events';
import { Registry } from 'prom-client';
import { parseSettings } from '../../domain/settings';
import { Meters } from '../../runtime/hosting/meters';
import type { Membership } from '../../runtime/log/log';
import type { Connection } from '../../runtime/service';
import { requirePublished } from '../../runtime/settings/published-settings';
import { OffsetCommitter } from '../../runtime/stages/offset-committer';
import { sleep, Wakeup } from '../../runtime/time/clock';
import { availability } from '../../schemas/topics/outbound';
import { AvailabilityQueue } from './availability-queue';
import { Dispatcher } from './dispatcher';
import type { Driver } from './driver';
import type { Plan } from './options';
import { OutcomeQueue } from './outcome-queue';
import { OutcomeReader } from './outcome-reader';
import { Reports } from './reports';
import { type ConnectorState, connectorName } from './state';
import { type ReaderEnvironment, TopicReader } from './topic-reader';

const SAVE_INTERVAL_MS = 250;
const LONGEST_IDLE_MS = 10_000;
const HANDOVER_GRACE_MS = 10_000;

/** The time for which one instance leads its channel. Any failure of the log ends it, and the next one restores. */
export class Session {
  private readonly ending = new AbortController();
  private readonly plan: Plan;
  private readonly pushes: AvailabilityQueue;
  private readonly work: Wakeup;
  private readonly changed: Wakeup;
  private readonly reports: Reports;
  /** The group's offsets are only for those who watch lag; the state topic says where to resume. */
  private readonly offsetCommitter: OffsetCommitter;
  private readonly availabilityReader: Pick<TopicReader<unknown>, 'run' | 'catchUp' | 'haltReason'>;
  private readonly outcomeReader: OutcomeReader;
  private readonly dispatcher: Dispatcher;
  private availabilityCaughtUp = false;
  private saving = Promise.resolve();
  private failure: { error: unknown } | null = null;

  constructor(
    private readonly driver: Driver,
    private readonly connection: Connection,
    private readonly membership: Membership,
    private readonly state: ConnectorState,
  ) {
    const { clock, logger } = connection;
    const { plan } = driver;
    this.plan = plan;
    // Every loop of the session listens to this one signal.
    setMaxListeners(0, this.ending.signal);
    this.work = new Wakeup(clock);
    this.changed = new Wakeup(clock);
    this.reports = new Reports(connection, plan.channel);
    this.offsetCommitter = new OffsetCommitter(clock, logger, (offsets) => membership.commitOffsets(offsets));
    const env: ReaderEnvironment = {
      ...connection,
      service: connectorName(plan.channel),
      tasks: 1,
      meters: new Meters(new Registry()),
      offsetCommitter: this.offsetCommitter,
      acceptLostInput: plan.acceptLostInput ?? false,
      progress: state.progress,
      onProgress: this.wake,
      onProblem: (problem) => this.reports.alert('channel_stale', `the connector of ${plan.channel}: ${problem}`),
    };
    const pushes = new AvailabilityQueue(plan, connection, state.pushStates, this.reports);
    this.pushes = pushes;
    const outcomes = new OutcomeQueue(plan, connection, state, this.reports);
    this.availabilityReader = new TopicReader(env, availability(plan.channel), {
      receive: ({ value }) => pushes.receive(value),
    });
    this.outcomeReader = new OutcomeReader(env, outcomes);
    this.dispatcher = new Dispatcher(plan, clock, plan.onOutcome ? [pushes, outcomes] : [pushes], this.wake, this.fail);
  }

  get caughtUp(): boolean {
    return this.availabilityCaughtUp && this.outcomeReader.caughtUp;
  }

  get notReadyReason(): string | null {
    return (
      this.availabilityReader.haltReason ?? this.outcomeReader.haltReason ?? (this.caughtUp ? null : 'catching up')
    );
  }

  pending(): number {
    return this.state.pushStates.pending() + this.state.lines.pending();
  }

  /** Ends only once no call is in flight, so that the next instance can start at once. */
  async run(signal: AbortSignal): Promise<void> {
    const { channel } = this.plan;
    const { channelsByName } = parseSettings((await requirePublished(this.connection)).settings);
    const names = new Set([channel, ...(channelsByName.get(channel)?.aliases ?? [])]);
    // This comes before any offset is committed, which lets the next session tell a new connector from lost state.
    await this.save();
    if (signal.aborted) return;
    signal.addEventListener('abort', this.end);
    const loops = [
      ...this.driver.start({
        pushes: this.pushes,
        reports: this.reports,
        signal: this.ending.signal,
        wake: this.wake,
        save: () => this.save(),
        catchUp: () => this.availabilityReader.catchUp(this.ending.signal),
      }),
      this.availabilityReader.run(this.ending.signal),
      this.catchUpWithAvailability(),
      ...this.outcomeReader.start(names, this.ending.signal),
      this.keepSending(),
      this.keepSaving(),
    ];
    await Promise.all(loops.map((loop) => loop.catch(this.fail)));
    signal.removeEventListener('abort', this.end);
    this.offsetCommitter.forget(() => true);
    await this.dispatcher.finish(this.membership.joined && !this.failure ? HANDOVER_GRACE_MS : 0);
    if (this.failure) throw this.failure.error;
    await this.save();
  }

  private async catchUpWithAvailability(): Promise<void> {
    await this.availabilityReader.catchUp(this.ending.signal);
    this.availabilityCaughtUp = true;
    this.wake();
  }

  private async keepSending(): Promise<void> {
    const { membership, dispatcher } = this;
    while (!this.ending.signal.aborted) {
      this.openQueues();
      const prepared = membership.joined ? dispatcher.next() : null;
      if (prepared?.saveFirst) await this.save();
      if (prepared && membership.joined) dispatcher.start(prepared);
      else prepared?.complete({ kind: 'throttled', reason: 'the connector is not in its group', retryAfterMs: 0 });
      this.openQueues();
      const idleMs = membership.joined ? dispatcher.idleMs() : SAVE_INTERVAL_MS;
      // A push that returns at once triggers the wakeup at once, and would otherwise leave no turn for heartbeats.
      await sleep(this.connection.clock, 0);
      if (idleMs > 0) await this.work.wait(Math.min(Math.ceil(idleMs), LONGEST_IDLE_MS));
    }
  }

  /** Until its topics are read, a row may be older than an unread record. A stale zero only offers less. */
  private openQueues(): void {
    const { pushStates, lines } = this.state;
    if (this.availabilityReader.haltReason !== null) pushStates.sendable = 'zeros';
    else pushStates.sendable = this.availabilityCaughtUp ? 'all' : 'none';
    const mustWait = this.plan.serialOutcomes && lines.inFlight.size > 0;
    lines.sendable = this.outcomeReader.mayDeliver && !mustWait ? 'all' : 'none';
  }

  private async keepSaving(): Promise<void> {
    const { signal } = this.ending;
    while (!signal.aborted) {
      await this.changed.wait(LONGEST_IDLE_MS);
      await this.save();
      await sleep(this.connection.clock, SAVE_INTERVAL_MS, signal, 'poll');
    }
  }

  /** Saves run one at a time, and none runs after one has failed. */
  private save(): Promise<void> {
    this.saving = this.saving.then(() => this.state.save(() => this.reports.flush()));
    return this.saving;
  }

  private readonly wake = (): void => {
    this.work.trigger();
    this.changed.trigger();
  };

  private readonly end = (): void => {
    this.ending.abort();
    this.wake();
  };

  private readonly fail = (error: unknown): void => {
    const { aborted, reason } = this.ending.signal;
    if (!aborted || error !== reason) this.failure ??= { error };
    this.end();
  };
}
