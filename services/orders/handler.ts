import { type ApologyFacts, type ApologyTemplate, compileApology, DEFAULT_APOLOGY } from '../../domain/apology';
import { type Context, raise } from '../../domain/service';
import { addTo } from '../../runtime/collections';
import { auctionsInbox } from '../../schemas/messages/auctions';
import { ledgerLive } from '../../schemas/messages/ledger';
import {
  type OrderName,
  type OrdersMessage,
  type OrdersMessageOf,
  orderKey,
  ordersInbox,
} from '../../schemas/messages/orders';
import { notifications } from '../../schemas/topics/outbound';
import { orderRejections } from '../../schemas/topics/rejections';
import { AUCTION_CHANNEL } from '../../schemas/values';
import { type Answer, isAnswer } from './answers';
import { begin, type Change, type Command, type Conditions, conclude, decide, record } from './decide';
import type { Effect } from './effect';
import { isLarge } from './large-orders';
import { apologyFallbacks, BatchCounts } from './metrics';
import { newOrder } from './order';
import { type IndexEntry, indexEntryOf, indexKey, NOT_INDEXED, type OrderIndex } from './order-index';
import { apologisedBeforeRestore, publishOutcome } from './replayed-rejections';

const defaultApology = compileApology(DEFAULT_APOLOGY, Infinity);

/** Before the first count every line is unmatched, and a few alerts say that as well as thousands. */
const UNMATCHED_ALERTS_PER_HOUR = 5;
const MORE_UNMATCHED =
  'more lines are unmatched, and raise no alerts for up to an hour; see "stockline orders --unmatched"';

/** Loads an order, lets `decide.ts` apply the rules, stores the order, and carries out the effects. */
export class OrderHandler {
  /** Taking an answer means walking its order, so a run of answers is gathered and each order is walked once. */
  private answers: Map<string, Answer[]> | null = null;
  /** The large orders that this batch has had an event for. Their further events are concluded together. */
  private readonly large = new Map<string, Readonly<{ change: Change; entry: IndexEntry }> | null>();
  private counts = new BatchCounts();
  private apology = defaultApology;

  constructor(
    private readonly context: Context,
    private readonly index: OrderIndex,
  ) {}

  handle(message: OrdersMessage): void {
    if (isAnswer(message)) {
      this.answers ??= new Map();
      addTo(this.answers, indexKey(message.channel, message.orderId), message);
    } else if (message.type === 'unmatched') this.raiseUnmatched(message);
    else {
      this.takeAnswers();
      this.run('channel' in message ? message : { channel: AUCTION_CHANNEL, orderId: message.orderId }, message);
    }
  }

  onDue(key: string, order: OrderName): void {
    const changing = this.answers?.has(key) || this.large.get(key);
    this.takeAnswers();
    this.concludeLarge(key);
    // A change may be a new shortfall, which needs a wait of its own. What else is due stays due.
    if (!changing) this.run(order, { type: 'deadline' });
  }

  onSettings(): void {
    const { subject = DEFAULT_APOLOGY.subject, body = DEFAULT_APOLOGY.body } =
      this.context.settings.orders.apology ?? {};
    this.apology = compileApology({ subject, body });
  }

  finish(): void {
    this.takeAnswers();
    for (const key of this.large.keys()) this.concludeLarge(key);
    const { counts } = this;
    this.counts = new BatchCounts();
    this.index.finish(counts.lines, counts.conflicts);
    this.context.afterCommit(() => counts.report());
  }

  private takeAnswers(): void {
    const gathered = this.answers;
    this.answers = null;
    if (!gathered) return;
    for (const answers of gathered.values()) if (answers[0]) this.run(answers[0], { type: 'answers', answers });
  }

  private run({ channel, orderId }: OrderName, command: Command): void {
    const key = indexKey(channel, orderId);
    const stored = this.index.get(key);
    const order = stored ?? newOrder(channel, orderId);
    const isUpdate = command.type === 'event' && command.kind !== 'state';
    if (isUpdate && this.large.has(key)) {
      const open = this.large.get(key) ?? { change: begin(order), entry: indexEntryOf(order) };
      this.large.set(key, open);
      record(open.change, command, this.conditions());
      // A dead letter belongs to the message that is being handled.
      this.carryOut(order, open.change.effects.splice(0));
      return;
    }
    this.concludeLarge(key);
    const entry = stored ? indexEntryOf(stored) : NOT_INDEXED;
    const { changed, effects } = decide(order, command, this.conditions());
    if (changed) this.index.put(key, order, entry);
    this.carryOut(order, effects);
    if (isUpdate && isLarge(order)) this.large.set(key, null);
  }

  private concludeLarge(key: string): void {
    const open = this.large.get(key);
    this.large.delete(key);
    if (!open?.change.cause) return;
    const { change, entry } = open;
    conclude(change, this.conditions());
    this.index.put(key, change.order, entry);
    this.carryOut(change.order, change.effects);
  }

  private conditions(): Conditions {
    const { now, loggedAt, settings, formatLevel } = this.context;
    return { now, loggedAt, policy: settings.orders.onShortage, formatLevel };
  }

  private carryOut({ channel, orderId }: OrderName, effects: readonly Effect[]): void {
    const { context } = this;
    for (const effect of effects) {
      switch (effect.type) {
        case 'toLedger':
          context.send(ledgerLive, effect.sku, effect.message);
          break;
        case 'toAuctions':
          context.sendTo(auctionsInbox, 0, effect.message);
          break;
        case 'toOrder':
          context.send(ordersInbox, orderKey(channel, effect.message.orderId), effect.message);
          break;
        case 'outcome':
          publishOutcome(context, effect.outcome);
          if (!effect.outcome.moved) this.counts.addOutcome(effect.outcome.outcome);
          break;
        case 'rejection':
          context.publish(orderRejections, { ...effect.rejection, changedAt: context.now });
          break;
        case 'shortage':
          this.counts.conflicts += effect.lines;
          if (effect.apology && !apologisedBeforeRestore(context, effect.apology)) this.apologise(effect.apology);
          break;
        case 'alert': {
          const { kind, message, sku } = effect;
          if (kind !== 'unmatched_order' || context.formatLevel < 2)
            raise(context, kind, message, { channel, orderId, sku });
          else context.sendTo(ordersInbox, 0, { type: 'unmatched', channel, orderId, sku, message });
          break;
        }
        case 'deadLetter':
          context.refuse(effect.cause);
      }
    }
  }

  private raiseUnmatched({ channel, orderId, sku, message }: OrdersMessageOf<'unmatched'>): void {
    const count = this.index.countUnmatched();
    if (count <= UNMATCHED_ALERTS_PER_HOUR) raise(this.context, 'unmatched_order', message, { channel, orderId, sku });
    else if (count === UNMATCHED_ALERTS_PER_HOUR + 1) raise(this.context, 'unmatched_order', MORE_UNMATCHED, {});
  }

  private apologise(facts: ApologyFacts): void {
    // A connector that only watches cancels nothing, so there is nothing to apologise for.
    if (this.context.settings.channelsByName.get(facts.channel)?.connector?.mode === 'watch') return;
    // Marketplaces often hide the buyer, whom a connector can then reach through the order.
    const recipient = facts.buyer || orderKey(facts.channel, facts.orderId);
    const id = this.context.nextId();
    this.context.emit(notifications, { id, kind: 'oversell_apology', recipient, ...this.wording(facts) });
  }

  private wording(facts: ApologyFacts): ApologyTemplate {
    try {
      return this.apology(facts);
    } catch {
      // A template that passed its check can still fail on a real order, and the buyer must hear from us anyway.
      this.context.afterCommit(() => apologyFallbacks.inc());
      return defaultApology(facts);
    }
  }
}
