import { sum, unitsOf } from '../../../domain/sum';
import { MAX_QUANTITY } from '../../../schemas/values';
import type { Ledger } from '../ledger';
import { countsNet, isInCount, type Position, reportsPicks } from '../stock/position';
import { addNewestOrder, shippableUnits, unitsPlacedBy } from '../stock/reserved-units';
import { reservedUnits, type Sku } from '../stock/sku';
import { capDoubt, doubtFall, explainByShipment, type OpenThen, reduceDoubt } from './doubt';
import { forgetNetCount, logNetCount, restateFall } from './net-counts';
import { logPick, logPutBack, openPickLog } from './pick-log';
import { wasOpenAt } from './pick-matching';
import { mayLeaveFrom, shipmentsSince } from './recent-shipments';

// What a fall of a warehouse's own stock means. It is a pick, or in doubt, by the way in which the warehouse reports.

/** A late loss looks back through no more movements than this, so that a backlog of them is not quadratic. */
const MAX_LOOK_BACK = 200;
const NO_ORDERS: OpenThen = { open: 0, shipped: 0 };

/** Takes an increment that has been booked. */
export function noteIncrement(
  ledger: Ledger,
  sku: Sku,
  position: Position,
  at: number,
  delta: number,
  isPick: boolean,
): void {
  if (delta > 0 && !isPick) return;
  const { settings } = ledger.context;
  if (reportsPicks(position, settings)) return;
  const inCount = isInCount(position, at, settings);
  if (delta > 0) logPutBack(ledger, sku, position, at, delta);
  else if (isPick) {
    logPick(ledger, sku, position, at, 'increment', -delta);
    if (inCount) reduceDoubt(position, Math.min(-delta, position.doubt?.count ?? 0));
  } else if (!inCount) {
    const orders = openThen(ledger, sku, position, at, 'increment');
    doubtFall(position, 'loss', at, -delta, orders);
    ledger.evidence.addFall(position, 'loss', -delta <= orders.shipped);
  }
}

/**
 * Takes the newest count, which is below the implied level by `fall`. Call it before the count changes the position.
 * Returns the units of the fall that are no drift, because a net count leaves orders out.
 */
export function noteCount(ledger: Ledger, sku: Sku, position: Position, at: number, fall: number): number {
  const { settings } = ledger.context;
  const net = countsNet(position, settings);
  if ((fall <= 0 && !position.doubt && !net) || reportsPicks(position, settings)) return 0;
  const orders = openThen(ledger, sku, position, at, 'count');
  if (net) logNetCount(ledger, sku, position, at, fall);
  else if (fall > 0) {
    doubtFall(position, 'count', at, fall, orders);
    ledger.evidence.addFall(position, 'count', fall <= orders.shipped);
  }
  // Nothing shows which of the open orders a first net count leaves out, so it may be all of them.
  if (net && !position.newest) doubtFall(position, 'loss', at, MAX_QUANTITY, orders);
  // A delivery hides the orders that were taken off since the count before.
  else if (net && fall < 0) doubtFall(position, 'loss', at, orders.open + orders.shipped, orders);
  capDoubt(position, at, fall === 0, orders, net);
  return net ? Math.max(0, Math.min(fall, orders.open + orders.shipped)) : 0;
}

/** Takes a movement that arrived after a count that holds it, and so changes what that count showed. */
export function noteHeldByCount(
  ledger: Ledger,
  sku: Sku,
  position: Position,
  at: number,
  delta: number,
  isShipment: boolean,
): void {
  if (countsNet(position, ledger.context.settings)) restateFall(ledger, sku, position, at, delta);
  if (isShipment) explainByShipment(position, at, -delta);
}

/** Takes back what a count was taken to show. Returns its picks that have offset shipments for good. */
export function noteUndoneCount(ledger: Ledger, sku: Sku, position: Position, at: number, fall: number): number {
  position.unexplained = position.unexplained.filter((each) => each.at !== at);
  if (position.doubt?.at === at) reduceDoubt(position, Math.min(fall, position.doubt.count));
  return forgetNetCount(ledger, sku, position, at);
}

/** Takes a change in what one order reserves. An order with no known time counts as older than everything. */
export function noteOpenUnits(ledger: Ledger, sku: Sku, placedAt: number | null, units: number): void {
  if (units === 0) return;
  if (placedAt) addNewestOrder(sku.row, placedAt, units);
  const follow = (fall: { at: number; open: number } | null): void => {
    if (fall && (placedAt ?? 0) <= fall.at) fall.open = Math.max(0, fall.open + units);
  };
  for (const { doubt } of sku.row.positions) follow(doubt);
  if (sku.row.hasPicks) openPickLog(ledger, sku).picks.forEach(follow);
}

/** The reserved units of the orders that were placed by a time, which a position could ship and nobody has picked. */
export function unpickedUnits({ context }: Ledger, { row }: Sku, position: Position, at: number): number {
  const unpicked = unitsPlacedBy(row, at) - sum(row.positions, ({ picked }) => picked);
  return Math.max(0, Math.min(unpicked, shippableUnits(row, position, context.settings) - position.picked));
}

function openThen(ledger: Ledger, sku: Sku, position: Position, at: number, source: 'increment' | 'count'): OpenThen {
  const { row } = sku;
  if (reservedUnits(row) === 0 && at > (row.shippedUpTo ?? -1)) return NO_ORDERS;
  const index = row.positions.indexOf(position);
  const shipped = shipmentsSince(ledger, sku, at, MAX_LOOK_BACK).filter(
    (shipment) => wasOpenAt(shipment, { at, source }) && mayLeaveFrom(row, ledger.context.settings, shipment, index),
  );
  return { open: unpickedUnits(ledger, sku, position, at), shipped: unitsOf(shipped) };
}
