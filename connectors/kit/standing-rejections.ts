import type { Database, Statement } from 'better-sqlite3';
import type { StandingRejection } from '../../schemas/topics/rejections';
import type { OrderOutcome } from './options';

type LineKey = Pick<OrderOutcome, 'orderId' | 'lineId' | 'sku'>;
type RejectedLine = Pick<OrderOutcome, 'lineId' | 'quantity'>;

/** How many rejected units of each order line are still to be refunded, as `orders.rejections` last said. */
export class StandingRejections {
  private readonly upsert: Statement<StandingRejection>;
  private readonly select: Statement<LineKey, number>;
  private readonly selectOrder: Statement<[string], RejectedLine>;

  constructor(db: Database) {
    db.exec('CREATE TABLE standing (orderId, lineId, sku, quantity, PRIMARY KEY (orderId, lineId, sku)) WITHOUT ROWID');
    this.upsert = db.prepare('REPLACE INTO standing VALUES (:orderId, :lineId, :sku, :quantity)');
    const select = 'SELECT quantity FROM standing WHERE orderId = :orderId AND lineId = :lineId AND sku = :sku';
    this.select = db.prepare<LineKey, number>(select).pluck();
    this.selectOrder = db.prepare('SELECT lineId, quantity FROM standing WHERE orderId = ? AND quantity > 0');
  }

  ofOrder(orderId: string): RejectedLine[] {
    return this.selectOrder.all(orderId);
  }

  put(rejection: StandingRejection): void {
    this.upsert.run(rejection);
  }

  /** Cuts one line's rejections down to what stands, the oldest first. A line that the topic lacks stands in full. */
  cap<T extends OrderOutcome>(outcomes: readonly T[]): T[] {
    const left = new Map<string, number>();
    const newestFirst = outcomes.toReversed().flatMap((outcome) => {
      if (outcome.outcome !== 'rejected') return [outcome];
      const standing = left.get(outcome.sku) ?? this.select.get(outcome) ?? Infinity;
      const quantity = Math.min(outcome.quantity, standing);
      left.set(outcome.sku, standing - quantity);
      return quantity > 0 ? [{ ...outcome, quantity }] : [];
    });
    return newestFirst.reverse();
  }
}
