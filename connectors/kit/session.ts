import { createHash } from 'node:crypto';
import { sendValues } from '../../client/topics/send';
import { parseSettings } from '../../domain/settings';
import { hasCode } from '../../runtime/errors';
import type { Membership } from '../../runtime/log/log';
import type { Connection } from '../../runtime/service';
import { requirePublished } from '../../runtime/settings/published-settings';
import { sleep, Wakeup } from '../../runtime/time/clock';
import { type Ack, channelAcks } from '../../schemas/topics/inbound';
import { type Alert, alerts, availability, type Outcome, orderOutcomes } from '../../schemas/topics/outbound';
import { AvailabilityQueue } from './availability-queue';
import { Dispatcher } from './dispatcher';
import type { Plan } from './options';
import { OutcomeQueue } from './outcome-queue';
import type { ConnectorState } from './state';
import { type Receiver, TopicReader } from './topic-reader';

const SAVE_INTERVAL_MS = 250;
const LONGEST_IDLE_MS = 10_000;
const HANDOVER_GRACE_MS = 10_000;
/** Bounds the reading between two calls, so that a flood of input cannot stop the pushes. */
const READS_PER_TURN = 8;

/** One instance's spell as a channel's active connector. Any trouble with the log ends it, and the next one restores. */
export class Session {
  private readonly readers: Pick<TopicReader<unknown>, 'read' | 'caughtUp' | 'positions' | 'close'>[] = [];
  private readonly ending = new AbortController();
  private readonly work: Wakeup;
  private readonly changed: Wakeup;
  private readonly acks: Ack[] = [];
  private readonly alerts: Alert[] = [];
  private readonly figures: AvailabilityQueue;
  private readonly outcomes: OutcomeQueue;
  private readonly dispatcher: Dispatcher;
  private saving = Promise.resolve();
  private failure: { error: unknown } | null = null;

  constructor(
    private readonly plan: Plan,
    private readonly connection: Connection,
    private readonly membership: Membership,
    private readonly state: ConnectorState,
  ) {
    this.work = new Wakeup(connection.clock);
    this.changed = new Wakeup(connection.clock);
    this.figures = new AvailabilityQueue(plan, connection, state.listings, (ack) => this.acks.push(ack));
    this.outcomes = new OutcomeQueue(plan, connection, state.lines, (alert) => this.alerts.push(alert));
    const queues = plan.onOutcome ? [this.figures, this.outcomes] : [this.figures];
    this.dispatcher = new Dispatcher(plan, connection.clock, queues, this.wake, this.fail);
  }

  /** Nothing is pushed before this, because an older figure may lie on top of the newest. */
  get caughtUp(): boolean {
    return this.readers.length === 2 && this.readers.every((reader) => reader.caughtUp);
  }

  pending(): number {
    return this.state.listings.pending() + this.state.lines.pending();
  }

  /** Ends only once no call is in flight, so that the next instance can start at once. */
  async run(signal: AbortSignal): Promise<void> {
    if (signal.aborted) this.end();
    signal.addEventListener('abort', this.end);
    await Promise.all([this.keepSending().catch(this.fail), this.keepSaving().catch(this.fail)]);
    signal.removeEventListener('abort', this.end);
    await this.dispatcher.finish(this.membership.joined && !this.failure ? HANDOVER_GRACE_MS : 0);
    for (const reader of this.readers) reader.close();
    if (this.failure) throw this.failure.error;
    await this.save();
  }

  private async keepSending(): Promise<void> {
    const { clock } = this.connection;
    const { signal } = this.ending;
    await this.openReaders();
    while (!signal.aborted) {
      const more = await this.read();
      const prepared = this.mayCall ? this.dispatcher.next() : null;
      if (prepared?.saveFirst) await this.save();
      if (prepared && this.membership.joined) this.dispatcher.start(prepared);
      else prepared?.complete({ kind: 'throttled', reason: 'the connector is not in its group', retryAfterMs: 0 });
      const idleMs = more ? 0 : this.mayCall ? this.dispatcher.idleMs() : SAVE_INTERVAL_MS;
      // A push that returns at once rings the wakeup at once, and would otherwise leave no turn for heartbeats.
      await sleep(clock, 0);
      if (idleMs > 0) await this.work.wait(Math.min(Math.ceil(idleMs), LONGEST_IDLE_MS));
    }
  }

  private get mayCall(): boolean {
    return this.caughtUp && this.membership.joined && !this.ending.signal.aborted;
  }

  /** True if there may be more to read. */
  private async read(): Promise<boolean> {
    for (let turn = 0; turn < READS_PER_TURN; turn++) {
      let found = false;
      for (const reader of this.readers) found = (await reader.read()) || found;
      if (!found) return false;
      this.changed.trigger();
    }
    return true;
  }

  private async openReaders(): Promise<void> {
    const { connection, plan, state, figures } = this;
    const { channelsByName } = parseSettings((await requirePublished(connection)).settings);
    const names = new Set([plan.channel, ...(channelsByName.get(plan.channel)?.aliases ?? [])]);
    const onOutcome: Receiver<Outcome> = ({ channel, ...outcome }, { offset, timestamp }, partition, topicId) => {
      if (!names.has(channel)) return;
      const id = createHash('sha256').update(`${topicId}/${partition}/${offset}`).digest('hex').slice(0, 32);
      this.outcomes.receive({ id, ...outcome }, timestamp);
    };
    const onFigure = figures.receive.bind(figures);
    this.readers.push(
      await TopicReader.open(connection, availability(plan.channel), state.progress, onFigure, this.work.trigger),
    );
    this.readers.push(await TopicReader.open(connection, orderOutcomes, state.progress, onOutcome, this.work.trigger));
  }

  private async keepSaving(): Promise<void> {
    const { signal } = this.ending;
    while (!signal.aborted) {
      await this.changed.wait(LONGEST_IDLE_MS);
      if (await this.save()) await this.showProgress();
      await sleep(this.connection.clock, SAVE_INTERVAL_MS, signal, 'poll');
    }
  }

  /** Saves run one at a time, and none runs after one has failed. */
  private save(): Promise<boolean> {
    const saved = this.saving.then(() =>
      this.state.save(async () => {
        if (this.acks.length > 0) await sendValues(this.connection, channelAcks, this.acks.splice(0));
        if (this.alerts.length > 0) await sendValues(this.connection, alerts, this.alerts.splice(0));
      }),
    );
    this.saving = saved.then(() => {});
    this.saving.catch(this.fail);
    return saved;
  }

  /** The group's offsets are only for those who watch lag; the state topic says where to resume. */
  private async showProgress(): Promise<void> {
    const progress = this.readers
      .flatMap((reader) => reader.positions)
      .map((position) => ({ ...position, metadata: '' }));
    await this.membership.commitOffsets(progress).catch((error) => {
      if (!hasCode(error, 'unavailable')) throw error;
    });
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
    this.failure ??= { error };
    this.end();
  };
}
