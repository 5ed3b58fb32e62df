import type { Database, Statement } from 'better-sqlite3';
import { quantityOf, toUnits } from '../../runtime/codec/quantity';
import type { StandingRejection } from '../../schemas/topics/rejections';
import type { OrderOutcome } from './options';
import { exactOf, withQuantity } from './owed-line';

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
    return this.selectOrder.all(orderId).map(({ lineId, quantity }) => ({ lineId, quantity: toUnits(quantity) }));
  }

  put(rejection: StandingRejection): void {
    this.upsert.run({ ...rejection, quantity: quantityOf(rejection.quantity, rejection.exact) });
  }

  /** Cuts one line's rejections down to what stands, the oldest first. A line that the topic lacks stands in full. */
  cap<T extends OrderOutcome>(outcomes: readonly T[]): T[] {
    const left = new Map<string, number>();
    const newestFirst = outcomes.toReversed().flatMap((outcome) => {
      if (outcome.outcome !== 'rejected') return [outcome];
      const standing = left.get(outcome.sku) ?? this.select.get(outcome) ?? Infinity;
      const quantity = Math.min(exactOf(outcome), standing);
      left.set(outcome.sku, standing - quantity);
      return quantity > 0 ? [withQuantity(outcome, quantity)] : [];
    });
    return newestFirst.reverse();
  }
}
