import { createHash } from 'node:crypto';
import { parseSettings } from '../../domain/settings';
import { hasCode } from '../../runtime/errors';
import type { Membership } from '../../runtime/log/log';
import type { Connection } from '../../runtime/service';
import { requirePublished } from '../../runtime/settings/published-settings';
import { sleep, Wakeup } from '../../runtime/time/clock';
import { type Ack, channelAcks } from '../../schemas/topics/inbound';
import { type Alert, alerts, availability, type Outcome, orderOutcomes } from '../../schemas/topics/outbound';
import { Dispatcher } from './dispatcher';
import { Feed, type Receiver } from './feed';
import { FigureLane } from './figure-lane';
import type { Plan } from './options';
import { Outbox } from './outbox';
import { OutcomeLane } from './outcome-lane';
import type { State } from './state';

const SAVE_INTERVAL_MS = 250;
const LONGEST_IDLE_MS = 10_000;
const HANDOVER_GRACE_MS = 10_000;
/** Bounds the reading between two calls, so that a flood of input cannot stop the pushes. */
const READS_PER_TURN = 8;

/** One instance's spell as a channel's active connector. Any trouble with the log ends it, and the next one restores. */
export class Shift {
  private readonly feeds: Pick<Feed<unknown>, 'read' | 'caughtUp' | 'positions' | 'close'>[] = [];
  private readonly ending = new AbortController();
  private readonly work: Wakeup;
  private readonly changed: Wakeup;
  private readonly acks: Outbox<Ack>;
  private readonly alerts: Outbox<Alert>;
  private readonly figures: FigureLane;
  private readonly outcomes: OutcomeLane;
  private readonly dispatcher: Dispatcher;
  private saving = Promise.resolve();
  private failure: { error: unknown } | null = null;

  constructor(
    private readonly plan: Plan,
    private readonly connection: Connection,
    private readonly membership: Membership,
    private readonly state: State,
  ) {
    this.work = new Wakeup(connection.clock);
    this.changed = new Wakeup(connection.clock);
    this.acks = new Outbox(connection, channelAcks, plan.channel);
    this.alerts = new Outbox(connection, alerts, plan.channel);
    this.figures = new FigureLane(plan, connection, state.listings, this.acks.add);
    this.outcomes = new OutcomeLane(plan, connection, state.lines, this.alerts.add);
    const lanes = plan.onOutcome ? [this.figures, this.outcomes] : [this.figures];
    this.dispatcher = new Dispatcher(plan, connection.clock, lanes, this.wake, this.fail);
  }

  /** Nothing is pushed before this, because an older figure may lie on top of the newest. */
  get caughtUp(): boolean {
    return this.feeds.length === 2 && this.feeds.every((feed) => feed.caughtUp);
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
    for (const feed of this.feeds) feed.close();
    if (this.failure) throw this.failure.error;
    await this.save();
  }

  private async keepSending(): Promise<void> {
    const { clock } = this.connection;
    const { signal } = this.ending;
    await this.openFeeds();
    while (!signal.aborted) {
      const more = await this.read();
      const parcel = this.onDuty ? this.dispatcher.next() : null;
      if (parcel?.saveFirst) await this.save();
      if (parcel && this.membership.joined) this.dispatcher.start(parcel);
      else parcel?.settle({ kind: 'throttled', reason: 'the connector is not in its group', retryAfterMs: 0 });
      const idleMs = more ? 0 : this.onDuty ? this.dispatcher.idleMs() : SAVE_INTERVAL_MS;
      // A push that returns at once rings the wakeup at once, and would otherwise leave no turn for heartbeats.
      await sleep(clock, 0);
      if (idleMs > 0) await this.work.wait(Math.min(Math.ceil(idleMs), LONGEST_IDLE_MS));
    }
  }

  private get onDuty(): boolean {
    return this.caughtUp && this.membership.joined && !this.ending.signal.aborted;
  }

  /** True if there may be more to read. */
  private async read(): Promise<boolean> {
    for (let turn = 0; turn < READS_PER_TURN; turn++) {
      let found = false;
      for (const feed of this.feeds) found = (await feed.read()) || found;
      if (!found) return false;
      this.changed.trigger();
    }
    return true;
  }

  private async openFeeds(): Promise<void> {
    const { connection, plan, state, figures } = this;
    const { channelsByName } = parseSettings((await requirePublished(connection)).settings);
    const names = new Set([plan.channel, ...(channelsByName.get(plan.channel)?.aliases ?? [])]);
    const onOutcome: Receiver<Outcome> = ({ channel, ...outcome }, { offset, timestamp }, partition, topicId) => {
      if (!names.has(channel)) return;
      const id = createHash('sha256').update(`${topicId}/${partition}/${offset}`).digest('hex').slice(0, 32);
      this.outcomes.receive({ id, ...outcome }, timestamp);
    };
    const onFigure = figures.receive.bind(figures);
    this.feeds.push(
      await Feed.open(connection, availability(plan.channel), state.progress, onFigure, this.work.trigger),
    );
    this.feeds.push(await Feed.open(connection, orderOutcomes, state.progress, onOutcome, this.work.trigger));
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
      this.state.save(async () => void (await Promise.all([this.acks.flush(), this.alerts.flush()]))),
    );
    this.saving = saved.then(() => {});
    this.saving.catch(this.fail);
    return saved;
  }

  /** The group's offsets are only for those who watch lag; the state topic says where to resume. */
  private async showProgress(): Promise<void> {
    const progress = this.feeds.flatMap((feed) => feed.positions).map((position) => ({ ...position, metadata: '' }));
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
