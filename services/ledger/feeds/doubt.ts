import type { Settings } from '../../../domain/settings';
import { sum } from '../../../domain/sum';
import { countedAt, type FallSource, impliedLevel, type Position, reportsPicks } from '../stock/position';

// Units are in doubt when the book may be too low by them, because a warehouse may have taken an order off its own
// stock without saying so. They are never offered, but a line that they would cover is not refunded.

/** The orders that were open when stock fell: the unpicked units that are still reserved, and those shipped since. */
export type OpenThen = Readonly<{ open: number; shipped: number }>;

export function doubtedUnits(position: Position, settings: Settings): number {
  if (reportsPicks(position, settings)) return position.picked;
  return position.doubt ? position.doubt.count + position.doubt.loss : 0;
}

/** By how much some positions may hold more than the book says, for an order that was placed at a time. */
export function benefitOfDoubt(positions: readonly Position[], placedAt: number, settings: Settings): number {
  const anyStock = positions.some((position) => impliedLevel(position, settings) > 0);
  return sum(positions, (position) => {
    const deficit = anyStock ? -impliedLevel(position, settings) : 0;
    const { unexplained } = position;
    const ownPick = unexplained && placedAt <= unexplained.at ? unexplained.units : 0;
    return Math.max(deficit, doubtedUnits(position, settings) + ownPick);
  });
}

/** A loss, or a count below the book, is in doubt as far as the orders of its time would explain it. */
export function doubtFall(position: Position, source: FallSource, at: number, fall: number, orders: OpenThen): void {
  const units = Math.min(fall, orders.open + orders.shipped);
  if (units > 0) addDoubt(position, source, at, units, orders);
  if (units === fall) return;
  const earlier = position.unexplained;
  if (earlier?.source === 'loss' && source === 'loss' && earlier.at > (countedAt(position) ?? -1)) {
    earlier.units += fall - units;
    earlier.at = Math.max(earlier.at, at);
  } else if (!earlier || at >= earlier.at) position.unexplained = { source, at, units: fall - units };
}

/** An order may reach the ledger after a fall that it would have explained. */
export function doubtLateOrder(position: Position, placedAt: number, ordered: number): void {
  const { unexplained, doubt } = position;
  if (!unexplained || placedAt > unexplained.at) return;
  const units = Math.min(ordered, unexplained.units);
  const open = Math.max(ordered, doubt?.open ?? 0);
  addDoubt(position, unexplained.source, unexplained.at, units, { open, shipped: 0 });
  unexplained.units -= units;
  if (unexplained.units === 0) position.unexplained = null;
}

function addDoubt(position: Position, source: FallSource, at: number, units: number, orders: OpenThen): void {
  position.doubt ??= { count: 0, loss: 0, shipped: 0, at, open: 0 };
  const { doubt } = position;
  doubt[source] += units;
  doubt.shipped += Math.min(units, orders.shipped);
  if (at < doubt.at) return;
  doubt.at = at;
  doubt.open = orders.open;
}

/** A count caps the doubt at what was reserved at its time. One that agrees ends it, once those orders have closed. */
export function capDoubt(position: Position, at: number, agrees: boolean, orders: OpenThen): void {
  const { doubt } = position;
  if (!doubt || doubt.at > at) return;
  const closed = doubt.open + orders.shipped === 0;
  doubt.shipped = orders.shipped;
  reduceDoubt(position, doubt.count + doubt.loss - (agrees && closed ? 0 : orders.open + orders.shipped));
}

/** Ends the doubt over units that have been accounted for. */
export function reduceDoubt(position: Position, units: number): void {
  const { doubt } = position;
  if (!doubt) return;
  const ofCounts = Math.max(0, Math.min(units, doubt.count));
  doubt.count -= ofCounts;
  doubt.loss -= Math.max(0, Math.min(units - ofCounts, doubt.loss));
  doubt.shipped = Math.min(doubt.shipped, doubt.count + doubt.loss);
  if (doubt.count + doubt.loss === 0) position.doubt = null;
}

/** Notes a shipment that may take doubted units off again. If it may take all of its own twice, returns what fell. */
export function shipDoubted({ doubt }: Position, placedAt: number, shipped: number): FallSource | null {
  if (!doubt || placedAt > doubt.at) return null;
  const units = Math.min(shipped, doubt.count + doubt.loss - doubt.shipped);
  doubt.shipped += units;
  if (units < shipped) return null;
  return doubt.loss > doubt.count ? 'loss' : 'count';
}
