import { addUnexplained, doubtLateOrder } from '../feeds/doubt';
import { noteCount } from '../feeds/falls';
import { countsOf } from '../feeds/net-counts';
import { logPick, openPickLog, type PickLog, readPickLog, recallShipments } from '../feeds/pick-log';
import { shipmentKey } from '../feeds/recent-shipments';
import type { Ledger } from '../ledger';
import { countsNet, type Position, reportsPicks } from '../stock/position';
import { addNewestOrder, positionAt, unitsPlacedBy } from '../stock/reserved-units';
import type { Sku, SkuRow } from '../stock/sku';
import type { Differences } from './merge-differences';
import type { Merged, Pair } from './merge-position';

// A warehouse may have picked under one name what was ordered under the other. So in a merge each side's picks and
// falls meet the other's orders, and matching then goes on as if there had been one SKU.

/** Call it before the positions are merged. `places` has the SKU's position for each of the name's. */
export function mergeOrdersAndPicks(
  ledger: Ledger,
  sku: Sku,
  from: SkuRow,
  log: PickLog | null,
  places: readonly number[],
): void {
  const { row } = sku;
  for (const position of row.positions) meetOrders(position, from);
  for (const position of from.positions) meetOrders(position, row);
  const ownPicks = row.hasPicks ? openPickLog(ledger, sku).picks : [];
  for (const pick of ownPicks) pick.open += unitsPlacedBy(from, pick.at);
  if (log) addLog(ledger, sku, log, places);
  for (const { placedAt, units } of from.newestOrders) addNewestOrder(row, placedAt, units);
  if (from.shippedUpTo !== null) row.shippedUpTo = Math.max(from.shippedUpTo, row.shippedUpTo ?? 0);
}

function meetOrders(position: Position, other: SkuRow): void {
  if (position.doubt) position.doubt.open += unitsPlacedBy(other, position.doubt.at);
  // Only the newest orders' times are known. The others count as older than everything.
  doubtLateOrder(position, 0, unitsPlacedBy(other, 0));
  for (const { placedAt, units } of other.newestOrders) doubtLateOrder(position, placedAt, units);
}

function addLog(ledger: Ledger, sku: Sku, log: PickLog, places: readonly number[]): void {
  const own = openPickLog(ledger, sku);
  for (const each of [...log.picks, ...log.shipments]) each.position = places[each.position] ?? 0;
  own.countsAfter = Math.max(own.countsAfter, log.countsAfter);
  for (const shipment of log.shipments) {
    const same = own.shipments.find((each) => shipmentKey(each) === shipmentKey(shipment));
    if (!same) own.shipments.push(shipment);
    else Object.assign(same, { units: same.units + shipment.units, offset: same.offset + shipment.offset });
  }
  for (const { position, at, source, units, open, used, cancelled } of log.picks) {
    const pick = logPick(ledger, sku, positionAt(sku.row, position), at, source, units);
    pick.open = Math.max(pick.open, unitsPlacedBy(sku.row, at) + open);
    pick.used += used;
    pick.cancelled += cancelled;
  }
}

/** Call it for each position once all have been merged. */
export function followMerged(ledger: Ledger, sku: Sku, { from, into }: Pair, merged: Merged): void {
  const { settings } = ledger.context;
  const { newest } = into;
  if (from.doubt && into.doubt) {
    for (const field of ['count', 'loss', 'shipped'] as const) into.doubt[field] += from.doubt[field];
    for (const field of ['at', 'open'] as const) into.doubt[field] = Math.max(into.doubt[field], from.doubt[field]);
  } else into.doubt ??= from.doubt;
  for (const { source, at, units } of from.unexplained) addUnexplained(into, source, at, units);

  const picks = readPickLog(ledger, sku)?.picks.filter((pick) => sku.row.positions[pick.position] === into) ?? [];
  for (const { at, delta } of merged.repeats) {
    const pick = picks.find((each) => each.at === at && each.source === 'increment');
    if (pick && delta < 0 && pick.units >= -2 * delta) pick.units += delta;
  }
  if (!newest || reportsPicks(into, settings)) return;
  if (countsNet(into, settings)) restateNetCounts(ledger, sku, into, merged.net);
  else if (merged.fall > 0) noteCount(ledger, sku, into, newest.at, merged.fall);
}

/** Each side compared its net counts with a book that lacked the other's counts and movements. */
function restateNetCounts(ledger: Ledger, sku: Sku, into: Position, { list, knownAfter }: Differences): void {
  const logged = countsOf(ledger, sku, into);
  const firstAt = Math.min(...logged.filter(({ source }) => source === 'firstCount').map(({ at }) => at));
  for (const [index, { at, units }] of list.entries()) {
    if (units === 0 && !logged.some((count) => count.at === at)) continue;
    const count = logPick(ledger, sku, into, at, 'count', 0);
    count.units = -units;
    count.source = index === 0 && at === firstAt && knownAfter <= 0 ? 'firstCount' : 'count';
  }
}

/** A pick may be for a shipment that only the other side had booked. Call it last. */
export function recallAllShipments(ledger: Ledger, sku: Sku): void {
  if (!sku.row.hasPicks) return;
  const log = openPickLog(ledger, sku);
  recallShipments(ledger, sku, log, Math.min(...log.picks.map(({ at }) => at)));
}
