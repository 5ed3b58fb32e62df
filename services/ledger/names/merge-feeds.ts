import { sum } from '../../../domain/sum';
import { addUnexplained, doubtLateOrder } from '../feeds/doubt';
import { noteCount } from '../feeds/falls';
import { countsOf, restateFall } from '../feeds/net-counts';
import { logPick, openPickLog, type PickLog, readPickLog, recallShipments } from '../feeds/pick-log';
import type { Pick } from '../feeds/pick-matching';
import { shipmentKey } from '../feeds/recent-shipments';
import type { Ledger } from '../ledger';
import { countsNet, type Position, reportsPicks } from '../stock/position';
import { addNewestOrder, positionAt, unitsPlacedBy } from '../stock/reserved-units';
import type { Sku, SkuRow } from '../stock/sku';
import { bookOf, hasNewerCount } from './books';
import type { Merged } from './merge-position';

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
  if (log) addLog(ledger, sku, from, log, places);
  for (const { placedAt, units } of from.newestOrders) addNewestOrder(row, placedAt, units);
  if (from.shippedUpTo !== null) row.shippedUpTo = Math.max(from.shippedUpTo, row.shippedUpTo ?? 0);
}

function meetOrders(position: Position, other: SkuRow): void {
  if (position.doubt) position.doubt.open += unitsPlacedBy(other, position.doubt.at);
  // Only the newest orders' times are known. The others count as older than everything.
  doubtLateOrder(position, 0, unitsPlacedBy(other, 0));
  for (const { placedAt, units } of other.newestOrders) doubtLateOrder(position, placedAt, units);
}

function addLog(ledger: Ledger, sku: Sku, from: SkuRow, log: PickLog, places: readonly number[]): void {
  const own = openPickLog(ledger, sku);
  for (const each of [...log.picks, ...log.shipments]) each.position = places[each.position] ?? 0;
  for (const [index, theirs] of from.positions.entries()) {
    const position = places[index] ?? 0;
    const nameCounted = hasNewerCount(bookOf(theirs), bookOf(positionAt(sku.row, position)));
    dropOverlap(nameCounted ? log : own, nameCounted ? own : log, position);
  }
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

/** Where both names were counted net over the same time, both show the same falls. Those of the newer side stand. */
function dropOverlap(newer: PickLog, older: PickLog, position: number): void {
  const isCount = (pick: Pick): boolean => pick.position === position && pick.source !== 'increment';
  const since = newer.picks.find((pick) => isCount(pick) && pick.source === 'firstCount')?.at ?? newer.countsAfter;
  older.picks = older.picks.filter((pick) => !isCount(pick) || pick.at < since);
}

/** Call it for each position once all have been merged. */
export function followMerged(ledger: Ledger, sku: Sku, into: Position, from: Position, merged: Merged): void {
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
  if (countsNet(into, settings)) restateNetCounts(ledger, sku, into, newest.at, merged);
  else if (merged.older && merged.older.at < newest.at && merged.older.fall > 0)
    noteCount(ledger, sku, into, newest.at, merged.older.fall);
}

/** The newer side's net counts were compared with a book that lacked the other's movements, and its first with nothing. */
function restateNetCounts(ledger: Ledger, sku: Sku, into: Position, countedAt: number, merged: Merged): void {
  const counts = (): Pick[] => countsOf(ledger, sku, into);
  const first = counts()
    .filter(({ source }) => source === 'firstCount')
    .sort((a, b) => a.at - b.at)
    .at(-1);
  for (const { at, delta } of merged.unseen) {
    if (at > (first?.at ?? -1) && at <= countedAt) restateFall(ledger, sku, into, at, delta);
  }
  if (!first || !merged.older || merged.older.at >= first.at) return;
  first.source = 'count';
  first.units = merged.older.fall - sum(counts(), ({ at, units }) => (at > first.at ? units : 0));
}

/** A pick may be for a shipment that only the other side had booked. Call it last. */
export function recallAllShipments(ledger: Ledger, sku: Sku): void {
  if (!sku.row.hasPicks) return;
  const log = openPickLog(ledger, sku);
  recallShipments(ledger, sku, log, Math.min(...log.picks.map(({ at }) => at)));
}
