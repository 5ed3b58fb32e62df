import { createHash } from 'node:crypto';
import { originOf } from '../../runtime/backup/origin';
import { quantityOf } from '../../runtime/codec/quantity';
import { catchUpInOrder } from '../../runtime/stages/catch-up';
import { onceAvailable } from '../../runtime/time/backoff';
import { ordersInbox } from '../../schemas/messages/orders';
import { orderEvents } from '../../schemas/topics/inbound';
import { type Outcome, orderOutcomes } from '../../schemas/topics/outbound';
import { orderRejections, type StandingRejection } from '../../schemas/topics/rejections';
import type { OutcomeQueue } from './outcome-queue';
import { isRejection, withQuantity } from './owed-line';
import { type ReaderEnvironment, type Received, TopicReader } from './topic-reader';

/** Fills the outcome queue, and says when it is safe to deliver: when no rejection in it is known to be withdrawn. */
export class OutcomeReader {
  caughtUp = false;
  private readonly outcomes: TopicReader<Outcome>;
  private readonly rejections: TopicReader<StandingRejection>;
  private channelNames: ReadonlySet<string> = new Set();

  constructor(
    private readonly env: ReaderEnvironment,
    private readonly queue: OutcomeQueue,
  ) {
    this.rejections = new TopicReader(env, orderRejections, {
      receive: ({ value }) => {
        if (this.channelNames.has(value.channel)) queue.noteStanding(value);
        if (this.caughtUp) queue.dropWithdrawn();
      },
    });
    this.outcomes = new TopicReader(env, orderOutcomes, {
      // A rejection commits together with its standing record, so after this wait that record has been read too.
      prepare: async (values, signal) => {
        const rejects = values.some(({ value }) => this.channelNames.has(value.channel) && isRejection(value));
        if (rejects) await this.rejections.catchUp(signal);
      },
      receive: (received) => this.receive(received),
    });
  }

  get haltReason(): string | null {
    return this.outcomes.haltReason ?? this.rejections.haltReason;
  }

  get mayDeliver(): boolean {
    return this.caughtUp && this.rejections.haltReason === null;
  }

  /** Returns its loops, which run until the signal aborts. */
  start(channelNames: ReadonlySet<string>, signal: AbortSignal): Promise<void>[] {
    this.channelNames = channelNames;
    return [this.outcomes.run(signal), this.rejections.run(signal), this.catchUp(signal)];
  }

  private async catchUp(signal: AbortSignal): Promise<void> {
    await this.outcomes.catchUp(signal);
    if (this.queue.backlog.pending() > 0) {
      // After a stop of everything, the shipment that withdraws an old rejection may still be waiting for its service.
      const ordersRead = (): Promise<void> => catchUpInOrder(this.env, [[orderEvents], [ordersInbox]], signal);
      await onceAvailable(this.env.clock, ordersRead, { signal });
    }
    await this.rejections.catchUp(signal);
    this.queue.dropWithdrawn();
    this.caughtUp = true;
    this.env.onProgress();
  }

  private receive({ value, record, page }: Received<Outcome>): void {
    const { channel, orderId, lineId, sku, quantity, exact, outcome } = value;
    // An outcome that is sent again only tells warehouses of a move. The channel has had it.
    if (!this.channelNames.has(channel) || value.moved) return;
    const id = createHash('sha256').update(originOf(record, page)).digest('hex').slice(0, 32);
    this.queue.receive(
      withQuantity({ id, orderId, lineId, sku, quantity, outcome }, quantityOf(quantity, exact)),
      record.timestamp,
    );
  }
}
