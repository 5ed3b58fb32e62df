import type { Settings } from '../../../domain/settings';
import { sum } from '../../../domain/sum';
import { countedAt, type FallSource, impliedLevel, type Position, reportsPicks } from '../stock/position';

// Units are in doubt when the book may be too low by them, because a warehouse may have taken an order off its own
// stock without saying so. They are never offered, but a line that they would cover is not refunded.

/** How many falls a position keeps apart, for the orders that they may have overtaken. */
const MAX_UNEXPLAINED = 4;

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
    const ownPick = sum(position.unexplained, ({ at, units }) => (placedAt <= at ? units : 0));
    return Math.max(deficit, doubtedUnits(position, settings) + ownPick);
  });
}

/** A loss, or a count below the book, is in doubt as far as the orders of its time would explain it. */
export function doubtFall(position: Position, source: FallSource, at: number, fall: number, orders: OpenThen): void {
  const units = Math.min(fall, orders.open + orders.shipped);
  if (units > 0) addDoubt(position, source, at, units, orders);
  addUnexplained(position, source, at, fall - units);
}

export function addUnexplained(position: Position, source: FallSource, at: number, units: number): void {
  if (units <= 0) return;
  const falls = position.unexplained;
  const last = falls.at(-1);
  const sameRunOfLosses = source === 'loss' && last?.source === 'loss' && last.at > (countedAt(position) ?? -1);
  if (last && (sameRunOfLosses || last.at === at)) {
    last.units += units;
    last.at = Math.max(last.at, at);
    return;
  }
  falls.splice(falls.findLastIndex((fall) => fall.at <= at) + 1, 0, { source, at, units });
  // The oldest joins the next, so an order that is later still has the benefit of both.
  const [oldest, next] = falls;
  if (falls.length <= MAX_UNEXPLAINED || !oldest || !next) return;
  next.units += oldest.units;
  falls.shift();
}

/** An order may reach the ledger after falls that it would have explained, and even after it has shipped. */
export function doubtLateOrder(position: Position, placedAt: number, ordered: number, shippedAt?: number): void {
  let left = ordered;
  for (const fall of position.unexplained) {
    // A run of losses has the time of its last, so it may have begun before the shipment.
    const afterShipment = fall.source === 'count' && fall.at >= (shippedAt ?? Infinity);
    if (left === 0 || placedAt > fall.at || afterShipment) continue;
    const units = Math.min(left, fall.units);
    const open = Math.max(shippedAt === undefined ? ordered : 0, position.doubt?.open ?? 0);
    addDoubt(position, fall.source, fall.at, units, { open, shipped: 0 });
    fall.units -= units;
    left -= units;
  }
  if (left < ordered) position.unexplained = position.unexplained.filter(({ units }) => units > 0);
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
export function capDoubt(position: Position, at: number, agrees: boolean, orders: OpenThen, net: boolean): void {
  const { doubt } = position;
  if (!doubt || doubt.at > at) return;
  const closed = doubt.open + orders.shipped === 0;
  doubt.shipped = orders.shipped;
  const ends = agrees && closed;
  const excess = doubt.count + doubt.loss - (ends ? 0 : orders.open + orders.shipped);
  reduceDoubt(position, excess);
  // An order that is still on its way would have kept these units in doubt.
  // Under net counts they are a loss, because doubt over a count would be given back as a pick.
  addUnexplained(position, net ? 'loss' : 'count', ends ? doubt.at : at, excess);
}

/** A shipment that arrives after a count that holds it explains that much of what the count lacked. */
export function explainByShipment(position: Position, at: number, units: number): void {
  const fall = position.unexplained.find((each) => each.source === 'count' && each.at >= at && each.units > 0);
  const explained = Math.min(Math.max(0, units), fall?.units ?? 0);
  if (fall) fall.units -= explained;
  reduceDoubt(position, units - explained);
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
