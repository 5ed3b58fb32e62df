import { createHash } from 'node:crypto';
import { type Outgoing, prepareEvent, sendPrepared } from '../../client/topics/send';
import { hasCode } from '../../runtime/errors';
import { catchUpInOrder } from '../../runtime/stages/catch-up';
import { sleep, Wakeup } from '../../runtime/time/clock';
import { ledgerLive } from '../../schemas/messages/ledger';
import { ordersInbox } from '../../schemas/messages/orders';
import { orderEvents } from '../../schemas/topics/inbound';
import type { OrderOutcome } from '../kit/options';
import { reasonOf } from '../kit/verdict';
import type { OrderPage } from '../marketplace/marketplace';
import type { PulledOrder } from '../marketplace/pulled-order';
import { OPEN_ORDERS_OWED } from './address-change';
import type { Listings } from './listings';
import type { Engine } from './setup';

const CURSOR = 'cursor';
const REMEMBERED_ORDERS = 50_000;
/** An order may go to the ledger twice, as a kit's does for its parts, and a part then tells its kits. */
const ORDER_PATH = [[orderEvents], [ordersInbox], [ledgerLive], [ordersInbox], [ledgerLive], [ledgerLive]];

/** What is known once the pipeline has applied the events that have been sent. */
type Milestone = Readonly<{ cursor: string | null; completeUpTo: number; sentEvents: number; owesOpenOrders: boolean }>;

/** Takes in a marketplace's orders, and says up to what time they are in the availability. */
export class OrderPuller {
  readonly pulled: Wakeup;
  private reached: Milestone;
  private confirmed: Milestone;
  /** A digest of what was last sent of each recent order, since pulls overlap. */
  private readonly sent = new Map<string, string>();

  constructor(
    private readonly engine: Engine,
    private readonly listings: Listings,
  ) {
    this.pulled = new Wakeup(engine.connection.clock);
    const owesOpenOrders = engine.notes.get(OPEN_ORDERS_OWED) !== null;
    this.reached = { cursor: engine.notes.get(CURSOR), completeUpTo: -Infinity, sentEvents: 0, owesOpenOrders };
    this.confirmed = this.reached;
  }

  get intervalMs(): number {
    const { pullSeconds } = this.engine.setup.settings;
    return pullSeconds ? pullSeconds * 1000 : this.engine.account.pace.pullIntervalMs;
  }

  async pull(): Promise<void> {
    const { account, activity, connection, setup } = this.engine;
    const began = connection.clock.now();
    const { cursor, owesOpenOrders } = this.reached;
    // The same shop may have moved, so the orders since the cursor are wanted too.
    for (const from of owesOpenOrders && cursor !== null ? [cursor, null] : [cursor]) {
      for await (const page of account.orders(from)) {
        const events = await this.send(page, cursor === null || owesOpenOrders || setup.removed);
        const next = from === cursor ? page.cursor : undefined;
        this.advance({ cursor: next ?? this.reached.cursor, sentEvents: this.reached.sentEvents + events });
      }
    }
    this.advance({ completeUpTo: began - (account.pace.orderDelayMs ?? 0), owesOpenOrders: false });
    activity.lastPullAt = connection.clock.now();
  }

  /**
   * Waits until what has been pulled is booked. Only then is the cursor saved, so that not even a backup, which holds
   * no unread input, can have a cursor that is ahead of its orders.
   */
  async confirm(): Promise<void> {
    const { connection, session, notes } = this.engine;
    const { reached, listings } = this;
    if (reached === this.confirmed) return;
    if (reached.sentEvents > this.confirmed.sentEvents) await catchUpInOrder(connection, ORDER_PATH, session.signal);
    await session.catchUp();
    this.confirmed = reached;
    notes.set(CURSOR, reached.cursor);
    if (!reached.owesOpenOrders) notes.set(OPEN_ORDERS_OWED, null);
    listings.horizon.bookedUpTo = reached.completeUpTo;
    // A clock that has been set back must not hold every raise until it has caught up again.
    listings.horizon.sessionStart = Math.min(listings.horizon.sessionStart, connection.clock.now());
    while (listings.reviewWaiting() && !session.signal.aborted) await sleep(connection.clock, 0);
    session.wake();
  }

  /** An order that a webhook brought in first explains its listings' changes too. */
  observe({ orderId, sku }: OrderOutcome): void {
    if (!this.sent.has(orderId)) this.listings.noteOrder(sku);
  }

  private advance(change: Partial<Milestone>): void {
    this.reached = { ...this.reached, ...change };
    this.pulled.trigger();
  }

  /** Returns how many events it sent. */
  private async send({ orders }: OrderPage, accepted: boolean): Promise<number> {
    const fresh = orders
      .map((order) => ({ order, digest: digestOf(order) }))
      .filter(({ order, digest }) => this.sent.get(order.orderId) !== digest);
    const events = fresh.flatMap(({ order }) =>
      'unreadable' in order ? this.reportUnreadable(order.orderId, order.unreadable) : this.eventsOf(order, accepted),
    );
    if (events.length > 0) {
      // The marketplace's notes on these orders may be all that can tell, after a crash, which order replaces them.
      await this.engine.session.save();
      await sendPrepared(this.engine.connection, events);
    }
    for (const { order, digest } of fresh) {
      this.sent.delete(order.orderId);
      this.sent.set(order.orderId, digest);
      if ('skus' in order) for (const sku of new Set(order.skus)) this.listings.noteOrder(sku.trim());
    }
    for (const orderId of this.sent.keys())
      if (this.sent.size <= REMEMBERED_ORDERS || !this.sent.delete(orderId)) break;
    return events.length;
  }

  /**
   * The orders that were open before the connector's first pull were promised without it, so none is rejected. Nor is
   * one of a removed channel, which can no longer draw on the stock that was set aside for it.
   */
  private eventsOf({ orderId, events, replaces }: PulledOrder, accepted: boolean): Outgoing[] {
    const { channel } = this.engine.setup;
    const ofState = { accepted: accepted || undefined, replaces: replaces?.length ? replaces : undefined };
    try {
      return events.map((event) => {
        const value = { ...(event.type === 'state' && ofState), ...event, channel, orderId };
        return prepareEvent({ topic: orderEvents.name, value });
      });
    } catch (error) {
      if (!hasCode(error, 'usage')) throw error;
      return this.reportUnreadable(orderId, error.message);
    }
  }

  private reportUnreadable(orderId: string, reason: string): [] {
    const { session, setup, hide } = this.engine;
    const message = `order ${orderId} of ${setup.channel} cannot be read, so it holds no stock: ${reasonOf(hide(reason))}`;
    session.reports.alert('unmatched_order', message);
    return [];
  }
}

function digestOf(order: object): string {
  return createHash('sha256').update(JSON.stringify(order)).digest('base64').slice(0, 16);
}
