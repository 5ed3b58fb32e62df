import { sum, unitsOf } from '../../../domain/sum';
import type { DatedUnits } from '../../../schemas/messages/ledger-orders';
import { type Line, RELEASE_REFERENCE, type Update } from '../order';
import type { Quantities } from './quantities';

/** One line's units, as the order's history is replayed and once it has been. */
export class LineProgress {
  readonly ordered: number;
  readonly rejected: number;
  readonly shipments: DatedUnits[] = [];
  shipped = 0;
  /** What the newest state says has shipped. It is a second account of the same goods, and is not added. */
  readonly statedShipments: DatedUnits[] = [];
  /** What the shipments and cancellations that name the line, and have yet to be replayed, will take. */
  readonly named = { shipped: 0, cancelled: 0 };
  /** Whether the channel has reported that it cancelled the rejected units. */
  refundReported = false;
  /** Ordered units that shipments and cancellations have used up. */
  private spent = 0;
  /** What the channel has cancelled beyond the units that were left, which can only have been rejected ones. */
  private overCancelled = 0;
  private readonly unsellable: DatedUnits[] = [];

  constructor(
    readonly line: Line,
    private readonly quantities: Quantities,
  ) {
    this.ordered = this.orderedBy(Infinity);
    this.rejected = this.ordered - this.unrejected(this.ordered);
  }

  /** What the order holds of the line in the end, shipped and rejected units included. */
  get held(): number {
    return Math.min(this.ordered, this.quantities.limitAt(this.line, Infinity));
  }

  /** What is still to be shipped, if the order has not ended. */
  get left(): number {
    return Math.max(0, this.unrejected(this.held) - Math.max(this.spent, this.shipped));
  }

  get cancelled(): number {
    return Math.max(0, this.ordered - this.rejected - this.shipped - this.left);
  }

  /** The rejected units that the channel has yet to refund: the order still holds them, and they have not shipped. */
  get toRefund(): number {
    if (this.rejected === 0 || this.refundReported) return 0;
    const { held } = this;
    const standing = Math.min(held - this.unrejected(held), held - this.shipped);
    return Math.max(0, standing - this.overCancelled);
  }

  /** Units that were cancelled and not restocked, unless they have shipped after all or a state has brought them back. */
  get writeOffs(): DatedUnits[] {
    if (this.unsellable.length === 0) return [];
    const most = this.unsellable.reduce((units, { at }) => Math.max(units, this.orderedBy(at)), this.ordered);
    return lastUnits(this.unsellable, this.unrejected(most) - this.shipped - this.left);
  }

  get startsAt(): number {
    return this.quantities.startOf(this.line);
  }

  orderedBy(time: number): number {
    return this.quantities.orderedBy(this.line, time);
  }

  leftAt(time: number): number {
    return Math.max(0, this.within(this.orderedBy(time), time) - this.spent);
  }

  /** What a shipment with no lines takes. If it finds nothing else to be about, it is about everything. */
  unnamedUnits(time: number, everything: boolean): number {
    const found = everything ? this.orderedBy(time) : this.leftAt(time);
    const most = Math.max(this.ordered, this.orderedBy(time));
    const inAll = everything ? most : this.within(most, time) - this.spent;
    return Math.max(0, Math.min(found, inAll - this.named.shipped));
  }

  /** A shipment takes its units even if none were left. */
  ship(update: Update, time: number, units: number): void {
    if (units === 0) return;
    this.spent += Math.min(units, this.leftAt(time));
    this.shipped += units;
    this.shipments.push(dated(update, units));
  }

  /** With no `units`, it cancels all that was ordered by then. */
  cancel(update: Update, time: number, units: number | null): void {
    const taken = Math.min(units ?? Infinity, this.leftAt(time));
    this.spent += taken;
    const unsellable = update.restock ? Math.min(taken, update.unsellable) : taken;
    if (unsellable > 0) this.unsellable.push(dated(update, unsellable));
    // An operator's release does not tell the channel, which therefore still owes its refund.
    if (update.reference?.startsWith(RELEASE_REFERENCE)) return;
    const ordered = this.orderedBy(time);
    if (units === null) this.overCancelled = ordered - this.unrejected(ordered);
    else this.overCancelled += units - taken;
  }

  /** A state overrides the cancellations before it. */
  forgetCancellations(): void {
    this.spent = this.shipped;
    this.overCancelled = 0;
  }

  /** Where the state says that more has shipped than the events do, its latest shipments make up the difference. */
  addStatedShipments(): void {
    const more = unitsOf(this.statedShipments) - this.shipped;
    if (more <= 0) return;
    this.shipments.push(...lastUnits(this.statedShipments, more));
    this.shipped += more;
    this.spent += more;
  }

  /** How many of the line's first `units` the order holds at a time. */
  private within(units: number, time: number): number {
    return this.unrejected(Math.min(units, this.quantities.limitAt(this.line, time)));
  }

  private unrejected(units: number): number {
    const { line } = this;
    // A state drops refunded units wherever they stood in the line, so only their number is known.
    if (this.quantities.stated) return Math.max(0, units - (everRejected(line) - line.refunded));
    const rejected = sum(line.requests, ({ state, upTo, quantity }) =>
      state === 'rejected' ? Math.max(0, Math.min(units, upTo) - (upTo - quantity)) : 0,
    );
    return Math.max(0, units - rejected);
  }
}

export function everRejected({ requests }: Line): number {
  return sum(requests, ({ state, quantity }) => (state === 'rejected' ? quantity : 0));
}

export function dated({ movedAt, warehouse }: Update, units: number): DatedUnits {
  return { at: movedAt, warehouse, units };
}

function lastUnits(movements: readonly DatedUnits[], units: number): DatedUnits[] {
  let skipped = Math.max(0, unitsOf(movements) - units);
  return movements
    .toSorted((a, b) => a.at - b.at)
    .flatMap((movement) => {
      const kept = movement.units - skipped;
      skipped = Math.max(0, -kept);
      return kept > 0 ? { ...movement, units: kept } : [];
    });
}
