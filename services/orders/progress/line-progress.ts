import { sum } from '../../../domain/sum';
import type { DatedUnits } from '../../../schemas/messages/ledger-orders';
import type { Line, Update } from '../order';
import type { LimitAt } from './amendments';

/** One line's units, as the order's history is replayed and once it has been. */
export class LineProgress {
  readonly ordered: number;
  readonly rejected: number;
  readonly shipments: DatedUnits[] = [];
  shipped = 0;
  /** Ordered units that shipments and cancellations have used up. */
  spent = 0;
  /** What the shipments and cancellations that name the line, and have yet to be replayed, will take. */
  readonly named = { shipped: 0, cancelled: 0 };

  constructor(
    readonly line: Line,
    private readonly limitAt: LimitAt,
  ) {
    this.ordered = this.orderedBy(Infinity);
    this.rejected = this.ordered - this.unrejected(this.ordered);
  }

  /** What is still to be shipped, if the order has not ended. */
  get left(): number {
    return Math.max(0, this.within(this.ordered, Infinity) - Math.max(this.spent, this.shipped));
  }

  get cancelled(): number {
    return Math.max(0, this.ordered - this.rejected - this.shipped - this.left);
  }

  leftAt(time: number): number {
    return Math.max(0, this.within(this.orderedBy(time), time) - this.spent);
  }

  /** What a shipment with no lines takes. If it finds nothing else to be about, it is about everything. */
  unnamedUnits(time: number, everything: boolean): number {
    const found = everything ? this.orderedBy(time) : this.leftAt(time);
    const inAll = everything ? this.ordered : this.within(this.ordered, time) - this.spent;
    return Math.max(0, Math.min(found, inAll - this.named.shipped));
  }

  /** Applies a shipment or a cancellation. A shipment takes its units even if none were left. */
  take({ kind, movedAt, warehouse }: Update, time: number, units: number): void {
    this.spent += Math.min(units, this.leftAt(time));
    if (kind !== 'shipped' || units === 0) return;
    this.shipped += units;
    this.shipments.push({ at: movedAt, warehouse, units });
  }

  private orderedBy(time: number): number {
    return this.line.steps.findLast(({ at }) => at <= time)?.quantity ?? 0;
  }

  /** How many of the line's first `units` the order holds at a time. */
  private within(units: number, time: number): number {
    return this.unrejected(Math.min(units, this.limitAt(this.line, time)));
  }

  private unrejected(units: number): number {
    const rejected = sum(this.line.requests, ({ state, upTo, quantity }) =>
      state === 'rejected' ? Math.max(0, Math.min(units, upTo) - (upTo - quantity)) : 0,
    );
    return Math.max(0, units - rejected);
  }
}
