import { isDeepStrictEqual } from 'node:util';
import { type Context, raise } from '../../domain/service';
import { addTo } from '../../runtime/collections';
import { ledgerLive } from '../../schemas/messages/ledger';
import type { Demand, Repair } from '../../schemas/messages/ledger-orders';
import { type OrdersMessageOf, orderKey } from '../../schemas/messages/orders';
import { type Answer, adjustClaims, answerClaims, hasShortfall, rejectShortfall } from './claims';
import { schedule } from './deadlines';
import { demandsOf, noDemand } from './demands';
import { reportToLot } from './lot-progress';
import { newOrder, type Order, openUnits } from './order';
import { bookKey, type Filing, filingOf, type OrderBook, UNFILED } from './order-book';
import type { Outcomes } from './outcomes';
import { progressOf } from './progress';
import { cancelEverything, recordEvent } from './record-event';

/** An order that is about to change, with what the ledger was last told of it. */
export type Draft = Readonly<{ key: string; order: Order; filing: Filing; told: ReadonlyMap<string, Demand> }>;

const NOTHING_TOLD: Draft['told'] = new Map();

/** Changes orders. Every change is the same three steps: note what was wanted, alter the facts, send the difference. */
export class Desk {
  /** Taking an answer means walking its order, so a run of answers is gathered and each order is walked once. */
  private answered: Map<string, Answer[]> | null = null;

  constructor(
    private readonly context: Context,
    private readonly book: OrderBook,
    private readonly outcomes: Outcomes,
  ) {}

  onEvent(event: OrdersMessageOf<'event'>): void {
    const { loggedAt } = this.context;
    const draft = this.open(event.channel, event.orderId);
    const { changed, faults } = recordEvent(draft.order, event, loggedAt);
    if (changed) this.save(draft, Math.min(event.occurredAt, loggedAt));
    if (faults.length + event.faults.length > 0) this.context.refuse([...event.faults, ...faults].join('; '));
  }

  onAnswer(message: OrdersMessageOf<'requestAnswered'>): void {
    this.answered ??= new Map();
    addTo(this.answered, bookKey(message.channel, message.orderId), message);
  }

  /** Runs before any other change to an order, and at the end of a batch. */
  takeAnswers(): void {
    const { answered } = this;
    if (!answered) return;
    this.answered = null;
    for (const [key, answers] of answered) {
      const order = this.book.get(key);
      if (!order) continue;
      answerClaims(order, answers);
      if (hasShortfall(order)) this.save(draftOf(key, order), this.context.now);
      else {
        this.outcomes.publish(order);
        this.book.put(key, order);
      }
    }
  }

  onRelease({ channel, orderId, commandId, repair }: OrdersMessageOf<'release'>): void {
    const draft = this.open(channel, orderId);
    if (openUnits(draft.order) === 0) return;
    cancelEverything(draft.order, `release ${commandId}`, this.context.now);
    this.save(draft, this.context.now, repair);
  }

  /** Passes one deadline. A later one that has also come waits for its own turn, and for the input before it. */
  onDue(key: string, order: Order): void {
    const answered = this.answered?.has(key);
    this.takeAnswers();
    // An answer may be a new shortfall, which needs a wait of its own. What else is due stays due.
    if (answered) return;
    const draft = draftOf(key, order);
    const dueAt = order.dueAt ?? order.checkedAt;
    order.checkedAt = Math.max(order.checkedAt, dueAt);
    this.save(draft, dueAt);
    if (hasShortfall(order)) this.rejectShortLines(key, order);
    if (!order.stranded || draft.filing.stranded) return;
    const { channel, orderId } = order;
    const message = `order ${orderKey(channel, orderId)} has reserved ${openUnits(order)} units for 48 hours`;
    raise(this.context, 'stranded_reservation', message, { channel, orderId });
  }

  open(channel: string, orderId: string): Draft {
    this.takeAnswers();
    const key = bookKey(channel, orderId);
    const order = this.book.get(key);
    return order
      ? draftOf(key, order)
      : { key, order: newOrder(channel, orderId), filing: UNFILED, told: NOTHING_TOLD };
  }

  save({ key, order, filing, told }: Draft, occurredAt: number, repair: Repair | null = null): void {
    const { context } = this;
    const progress = progressOf(order);
    adjustClaims(order, progress, context.settings.orders.onShortage);
    schedule(order, progress, context.now);
    const wanted = demandsOf(order, progress);
    for (const sku of told.keys()) if (!wanted.has(sku)) wanted.set(sku, noDemand(order, sku));
    for (const [sku, demand] of wanted) {
      const before = told.get(sku);
      if (before && isDeepStrictEqual(before, demand)) continue;
      context.send(ledgerLive, sku, { type: 'demand', demand, first: !before && !order.lot, occurredAt, repair });
    }
    this.outcomes.publish(order);
    reportToLot(context, order, progress);
    this.book.refile(key, order, filing);
  }

  private rejectShortLines(key: string, order: Order): void {
    const draft = draftOf(key, order);
    const short = rejectShortfall(order, progressOf(order).lines, this.context.settings.orders.onShortage);
    this.save(draft, this.context.now);
    if (short > 0) this.outcomes.rejected(order, short);
  }
}

function draftOf(key: string, order: Order): Draft {
  return { key, order, filing: filingOf(order), told: demandsOf(order, progressOf(order)) };
}
