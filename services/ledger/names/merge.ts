import { rowKey } from '../../../runtime/table';
import type { NameMessage } from '../../../schemas/messages/ledger-names';
import { SALES_REVIEW_MS, type Sales, together } from '../availability/sales-rate';
import { bookOwedZero } from '../counts/zero-counts';
import { readPickLog } from '../feeds/pick-log';
import { type Ledger, sellingTable } from '../ledger';
import { bookingFor } from '../reservations/booking';
import { holderKey, type Queue, type Queued, requestKey } from '../reservations/queue';
import { holdTable, putReservation, reservationTable } from '../reservations/reservation';
import type { Reservations } from '../reservations/reservations';
import { tellWhereReserved } from '../reservations/routing';
import { tellCounted } from '../reservations/told-orders';
import type { Position } from '../stock/position';
import { type Part, positionAt } from '../stock/reserved-units';
import { hasAcceptedCount, openPosition, type Sku } from '../stock/sku';
import { followMerge } from './forwarding';
import { giveUpStock, isUsed } from './give-up';
import { type HandedStock, type Handover, receivePiece } from './handover';
import { idUnderName } from './holder';
import { netDifferencesOf } from './merge-differences';
import { followMerged, mergeOrdersAndPicks, recallAllShipments } from './merge-feeds';
import { mergePosition, type Pair } from './merge-position';
import { mergedFromTable } from './tables';

/** One handover, at the SKU that takes it. `places` has the SKU's position for each of the name's. */
type Merge = Readonly<{ ledger: Ledger; sku: Sku; name: string; places: readonly number[] }>;

/** Takes over what a name has given up. */
export function onHandover(ledger: Ledger, reservations: Reservations, message: NameMessage<'handover'>): void {
  const handover = receivePiece(ledger.context, message);
  if (!handover) return;
  const sku = ledger.open(message.sku);
  const { row } = sku;
  const places = handover.places.map(({ warehouse, channel }) =>
    row.positions.indexOf(openPosition(row, warehouse, channel)),
  );
  const merge = { ledger, sku, name: message.name, places };
  const mergedFrom = ledger.context.rows(mergedFromTable);
  const key = rowKey(sku.name, message.name, String(handover.merge));
  if (handover.stock) mergedFrom.put(key, row.merges);
  addReservations(merge, handover, mergedFrom.get(key) ?? row.merges);
  if (!handover.stock) return;
  addStock(merge, handover.stock);
  addWaiting(merge, reservations, handover.stock);
  if (hasAcceptedCount(row)) tellCounted(ledger, sku);
  // The SKU may have become a name itself while this was on its way.
  giveUpStock(ledger, reservations.requests, sku);
  reservations.followStock(sku);
}

function addStock({ ledger, sku, name, places }: Merge, { row, pasts, picks, snapshots }: HandedStock): void {
  const ids = new Map(snapshots.map(({ number, snapshotId }) => [number, snapshotId]));
  const ownPicks = readPickLog(ledger, sku) ?? null;
  const pairs = pasts.flatMap((past, index): Pair[] => {
    const place = places[index] ?? 0;
    const [from, into] = [positionAt(row, index), positionAt(sku.row, place)];
    const [fromNet, intoNet] = [netDifferencesOf(picks, from, index), netDifferencesOf(ownPicks, into, place)];
    return isUsed(from) ? [{ from, past, fromNet, into, intoNet }] : [];
  });
  for (const { from } of pairs) adoptSnapshots(ledger, sku, from, ids);
  mergeOrdersAndPicks(ledger, sku, row, picks, places);
  const results = pairs.map((pair) => ({ pair, merged: mergePosition(ledger, sku, name, pair) }));
  for (const { pair, merged } of results) {
    followMerged(ledger, sku, pair, merged);
    // A complete snapshot may have passed both SKUs while the stock was between them.
    bookOwedZero(ledger, sku, pair.into, pair.into.newest?.at ?? 0);
  }
  recallAllShipments(ledger, sku);
  if (row.sales) addSales(ledger, sku, row.sales);
}

function addSales({ context }: Ledger, { name, row }: Sku, sales: Sales): void {
  if (!row.sales) context.rows(sellingTable).put(name, context.now + SALES_REVIEW_MS);
  row.sales = row.sales ? together(row.sales, sales, context.now) : sales;
}

/** Each partition numbers snapshots in its own way. One that is forgotten cannot be undone, nor can those before it. */
function adoptSnapshots({ membership }: Ledger, sku: Sku, position: Position, ids: ReadonlyMap<number, string>): void {
  for (const number of position.namedBy) {
    const snapshotId = ids.get(number);
    if (snapshotId !== undefined) membership.addByName(snapshotId, sku.name, position);
  }
  position.undo.splice(0, position.undo.findLastIndex(({ snapshot }) => !ids.has(snapshot)) + 1);
  for (const step of position.undo) step.snapshot = membership.seen(ids.get(step.snapshot) ?? '').number;
}

function movePositions({ places }: Merge, parts: readonly Part[]): void {
  for (const part of parts) part.position = places[part.position] ?? 0;
}

/** `merges` is how many the SKU had had when the units came. If it has had more, they have gone on, and so must these. */
function addReservations(merge: Merge, { reservations }: Handover, merges: number): void {
  const { ledger, sku, name } = merge;
  for (const { channel, orderId, row } of reservations) {
    const booking = bookingFor(ledger, sku, { channel, orderId: idUnderName(orderId, name) }, ledger.context.now);
    movePositions(merge, [...row.held, ...row.shipments, ...row.returns, ...row.announced]);
    if (merges !== sku.row.merges) {
      ledger.context.rows(reservationTable).put(rowKey(channel, booking.orderId, sku.name), { ...row, merges });
      followMerge(ledger, sku.name, sku.row, booking);
      continue;
    }
    putReservation(booking, row);
    if (row.held.length === 0) continue;
    tellWhereReserved(booking, row);
    // Its units may have followed the goods since they came.
    if (sku.row.positions.length > 1) ledger.movedReservations.add(sku.name);
  }
}

function addWaiting(
  merge: Merge,
  { requests }: Reservations,
  { parked, doubted, tentative, holds }: HandedStock,
): void {
  const { ledger, sku, name } = merge;
  const renamed = <T extends Readonly<{ orderId: string }>>(row: T): T & { sku: string } => ({
    ...row,
    sku: sku.name,
    orderId: idUnderName(row.orderId, name),
  });
  const enqueue = (queue: Queue<Queued>, request: Queued): void =>
    queue.put(requestKey(request), { ...request, turn: queue.takeTurn(), blocked: false });
  for (const request of parked) enqueue(requests.parked, renamed(request));
  for (const request of doubted) enqueue(requests.doubted, renamed(request));
  for (const grant of tentative.map(renamed)) requests.groups.grants.put(holderKey(grant), grant);
  for (const { holdId, held } of holds) {
    movePositions(merge, held);
    ledger.context.rows(holdTable).put(rowKey(idUnderName(holdId, name), sku.name), held);
  }
}
