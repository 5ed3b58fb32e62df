import { type ApologyFacts, type ApologyTemplate, compileApology, DEFAULT_APOLOGY } from '../../domain/apology';
import { type Context, raise } from '../../domain/service';
import { orderKey } from '../../schemas/messages/orders';
import { notifications, orderOutcomes } from '../../schemas/topics/outbound';
import { isUndecided } from './claims';
import { isUnpaidLot } from './deadlines';
import { apologyFallbacks, orderLines, reservationConflicts } from './metrics';
import { type Order, openUnits } from './order';

const defaultApology = compileApology(DEFAULT_APOLOGY, Infinity);

/** Tells channels what became of their lines, and buyers that we are sorry. */
export class Outcomes {
  private render = defaultApology;
  private published = { reserved: 0, rejected: 0, backordered: 0, unmatched: 0 };
  private short = 0;

  constructor(private readonly context: Context) {}

  onSettings(): void {
    const { subject = DEFAULT_APOLOGY.subject, body = DEFAULT_APOLOGY.body } =
      this.context.settings.orders.apology ?? {};
    this.render = compileApology({ subject, body });
  }

  /** Publishes each outcome that is decided and not yet out. */
  publish(order: Order): void {
    const { context } = this;
    const { channel, orderId } = order;
    // Under `cancel-order`, no line is promised while another may still take the whole order down.
    const allOrNothing = context.settings.orders.onShortage === 'cancel-order';
    if (isUnpaidLot(order) || (allOrNothing && order.lines.some(({ claims }) => claims.some(isUndecided)))) return;
    for (const { lineId, sku, claims } of order.lines) {
      for (const claim of claims) {
        const { state: outcome, quantity } = claim;
        if (claim.published || outcome === 'asked' || outcome === 'short') continue;
        claim.published = true;
        context.publish(orderOutcomes, { channel, orderId, lineId, sku, quantity, outcome });
        this.published[outcome]++;
        if (outcome !== 'unmatched') continue;
        const message = `order ${orderKey(channel, orderId)} reserves ${quantity} of ${sku}, which has never been counted`;
        raise(context, 'unmatched_order', message, { channel, orderId, sku });
      }
    }
  }

  /** Notes that so many lines were rejected for want of stock. The first time, it apologises. */
  rejected(order: Order, short: number): void {
    this.short += short;
    if (order.apologised) return;
    order.apologised = true;
    const { channel, orderId, buyer } = order;
    const lines = order.lines.flatMap(({ lineId, sku, claims }) =>
      claims.filter(({ state }) => state === 'rejected').map(({ quantity }) => ({ lineId, sku, quantity })),
    );
    const wholeOrder = openUnits(order) === 0 && !order.updates.some(({ kind }) => kind === 'shipped');
    this.context.emit(notifications, {
      id: this.context.nextId(),
      kind: 'oversell_apology',
      // Marketplaces often hide the buyer, whom a connector can then reach through the order.
      recipient: buyer ?? orderKey(channel, orderId),
      ...this.wording({ channel, orderId, buyer: buyer ?? '', wholeOrder, lines }),
    });
  }

  /** Ends a batch, and returns how many lines it answered and how many of those stock could not cover. */
  finish(): { lines: number; conflicts: number } {
    const { published } = this;
    const lines = published.reserved + published.rejected + published.backordered + published.unmatched;
    const conflicts = this.short + published.backordered;
    this.published = { reserved: 0, rejected: 0, backordered: 0, unmatched: 0 };
    this.short = 0;
    this.context.afterCommit(() => {
      for (const [outcome, count] of Object.entries(published)) if (count > 0) orderLines.inc({ outcome }, count);
      reservationConflicts.inc(conflicts);
    });
    return { lines, conflicts };
  }

  private wording(facts: ApologyFacts): ApologyTemplate {
    try {
      return this.render(facts);
    } catch {
      // A template that passed its check can still fail on a real order, and the buyer must hear from us anyway.
      this.context.afterCommit(() => apologyFallbacks.inc());
      return defaultApology(facts);
    }
  }
}
