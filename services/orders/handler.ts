import { type ApologyFacts, type ApologyTemplate, compileApology, DEFAULT_APOLOGY } from '../../domain/apology';
import { type Context, raise } from '../../domain/service';
import { addTo } from '../../runtime/collections';
import { auctionsInbox } from '../../schemas/messages/auctions';
import { ledgerLive } from '../../schemas/messages/ledger';
import { type OrderName, type OrdersMessage, orderKey } from '../../schemas/messages/orders';
import { notifications, orderOutcomes } from '../../schemas/topics/outbound';
import { AUCTION_CHANNEL } from '../../schemas/values';
import { type Answer, type Command, decide } from './decide';
import type { Effect } from './effect';
import { apologyFallbacks, BatchCounts } from './metrics';
import { newOrder } from './order';
import { indexEntryOf, indexKey, NOT_INDEXED, type OrderIndex } from './order-index';

const defaultApology = compileApology(DEFAULT_APOLOGY, Infinity);

/** Loads an order, lets `decide` apply the rules, stores the order, and carries out the effects. */
export class OrderHandler {
  /** Taking an answer means walking its order, so a run of answers is gathered and each order is walked once. */
  private answers: Map<string, Answer[]> | null = null;
  private counts = new BatchCounts();
  private apology = defaultApology;

  constructor(
    private readonly context: Context,
    private readonly index: OrderIndex,
  ) {}

  handle(message: OrdersMessage): void {
    if (message.type === 'requestAnswered') {
      this.answers ??= new Map();
      addTo(this.answers, indexKey(message.channel, message.orderId), message);
      return;
    }
    this.takeAnswers();
    this.run('channel' in message ? message : { channel: AUCTION_CHANNEL, orderId: message.orderId }, message);
  }

  onDue(key: string, order: OrderName): void {
    const answered = this.answers?.has(key);
    this.takeAnswers();
    // An answer may be a new shortfall, which needs a wait of its own. What else is due stays due.
    if (!answered) this.run(order, { type: 'deadline' });
  }

  onSettings(): void {
    const { subject = DEFAULT_APOLOGY.subject, body = DEFAULT_APOLOGY.body } =
      this.context.settings.orders.apology ?? {};
    this.apology = compileApology({ subject, body });
  }

  finish(): void {
    this.takeAnswers();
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
    const { now, loggedAt, settings } = this.context;
    const key = indexKey(channel, orderId);
    const stored = this.index.get(key);
    const entry = stored ? indexEntryOf(stored) : NOT_INDEXED;
    const order = stored ?? newOrder(channel, orderId);
    const { changed, effects } = decide(order, command, { now, loggedAt, policy: settings.orders.onShortage });
    if (changed) this.index.put(key, order, entry);
    for (const effect of effects) this.carryOut(order, effect);
  }

  private carryOut({ channel, orderId }: OrderName, effect: Effect): void {
    const { context } = this;
    if (effect.type === 'toLedger') context.send(ledgerLive, effect.sku, effect.message);
    else if (effect.type === 'toAuctions') context.sendTo(auctionsInbox, 0, effect.message);
    else if (effect.type === 'deadLetter') context.refuse(effect.cause);
    else if (effect.type === 'alert')
      raise(context, effect.kind, effect.message, { channel, orderId, sku: effect.sku });
    else if (effect.type === 'outcome') {
      context.publish(orderOutcomes, effect.outcome);
      this.counts.addOutcome(effect.outcome.outcome);
    } else {
      this.counts.conflicts += effect.lines;
      if (!effect.apology) return;
      // Marketplaces often hide the buyer, whom a connector can then reach through the order.
      const recipient = effect.apology.buyer || orderKey(channel, orderId);
      const wording = this.wording(effect.apology);
      context.emit(notifications, { id: context.nextId(), kind: 'oversell_apology', recipient, ...wording });
    }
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
