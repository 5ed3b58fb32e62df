import { UNASSIGNED } from '../../../domain/levels';
import { keyParts, rowKey, scanAll } from '../../../runtime/table';
import type { OrderName } from '../../../schemas/messages/orders';
import { WINDOW_MS } from '../counts/movement-memory';
import { pickLogTable, readPickLog } from '../feeds/pick-log';
import type { Cause, Ledger } from '../ledger';
import type { Requests } from '../reservations/requests';
import { holdTable, reservationTable, unassignedTable } from '../reservations/reservation';
import { listedOrders, listedTable } from '../reservations/reservation-list';
import { emptyPosition, type Position } from '../stock/position';
import { positionAt } from '../stock/reserved-units';
import { reservedUnits, type Sku, type SkuRow } from '../stock/sku';
import { type HandedStock, type Handover, sendHandover } from './handover';
import { takePast } from './past';
import { forwardedTable, holdRoute, incrementRoute, mergedIntoTable, orderRoute } from './tables';

// A name's side of a merge. Its stock and its reserved units leave together, so no unit is ever free in between.

/** The SKU that a row is another name for, if it is one. */
export function standsFor({ definition }: SkuRow): string | null {
  return definition?.type === 'name' ? definition.sku : null;
}

export function isUsed({ newest, updatedAt, onHand, reserved, movements }: Position): boolean {
  return newest !== null || updatedAt !== null || onHand !== 0 || reserved !== 0 || movements.length > 0;
}

/** If the SKU is a name, gives all that it has to the SKU that it stands for. */
export function giveUpStock(ledger: Ledger, requests: Requests, sku: Sku): void {
  const { context } = ledger;
  const { name, row } = sku;
  const to = standsFor(row);
  if (to === null || to === name) return;
  const merge = row.merges++;
  if (row.positions.length === 0 && requests.count(name) === 0) return;
  context.rows(mergedIntoTable).put(rowKey(name, String(merge)), to);

  const stock: HandedStock = {
    row,
    pasts: row.positions.map((position) => takePast(ledger, sku, position)),
    picks: readPickLog(ledger, sku) ?? null,
    snapshots: ledger.membership.identify(row.positions.flatMap(snapshotsOf)),
    parked: requests.parked.take(name),
    doubted: requests.doubted.take(name),
    tentative: requests.groups.grants.take(name),
    holds: takeHolds(ledger, sku),
  };
  const queued = [...stock.parked, ...stock.doubted, ...stock.tentative];
  noteRoutes(ledger, name, to, stock);
  const orders = [...queued, ...takeUnassigned(ledger, sku), ...listedOrders(context, name)];
  // Any other reservation follows its units later: with its order's next message, or when the backfill finds it.
  if (reservedUnits(row) > 0) ledger.movedReservations.add(name);
  const reservations = takeReservations(ledger, name, to, orders);
  sendHandover(context, name, to, { merge, places: row.positions, stock, reservations });
  emptyRow(ledger, sku, to);
}

/** Removes the orders' reservations, and notes where their later messages must go. */
export function takeReservations(
  { context }: Ledger,
  sku: string,
  to: string,
  orders: readonly OrderName[],
): Handover['reservations'] {
  const rows = context.rows(reservationTable);
  return orders.flatMap(({ channel, orderId }) => {
    const key = rowKey(channel, orderId, sku);
    const row = rows.get(key);
    if (!row) return [];
    rows.delete(key);
    if (row.listed) context.rows(listedTable).delete(rowKey(sku, channel, orderId));
    context.rows(forwardedTable).put(orderRoute(sku, { channel, orderId }), { to, expiresAt: row.expiresAt });
    return [{ channel, orderId, row: { ...row, listed: false } }];
  });
}

/** Notes where later messages for the lots, and repeats of the increments, must go. */
function noteRoutes({ context }: Ledger, name: string, to: string, { row, pasts, holds, parked }: HandedStock): void {
  const rows = context.rows(forwardedTable);
  for (const { holdId } of holds) rows.put(holdRoute(name, holdId), { to, expiresAt: null });
  for (const { request, orderId } of parked) {
    if (request === null) rows.put(holdRoute(name, orderId), { to, expiresAt: null });
  }
  const route = { to, expiresAt: context.now + WINDOW_MS };
  for (const [index, { movements, otherIds }] of pasts.entries()) {
    for (const { id } of [...movements, ...otherIds]) {
      if (id !== null) rows.put(incrementRoute(name, positionAt(row, index), id), route);
    }
  }
}

function snapshotsOf({ namedBy, undo }: Position): number[] {
  return [...namedBy, ...undo.map(({ snapshot }) => snapshot)];
}

/** Holds are not listed by SKU, but only open lots have any. */
function takeHolds({ context }: Ledger, { name, row }: Sku): HandedStock['holds'] {
  if (reservedUnits(row) === 0) return [];
  const rows = context.rows(holdTable);
  return [...scanAll(rows)].flatMap(([key, held]) => {
    const [holdId = '', sku] = keyParts(key);
    if (sku !== name) return [];
    rows.delete(key);
    return [{ holdId, held }];
  });
}

function takeUnassigned({ context }: Ledger, { name, row }: Sku): OrderName[] {
  if (!row.positions.some(({ warehouse }) => warehouse === UNASSIGNED)) return [];
  const rows = context.rows(unassignedTable);
  return [...scanAll(rows, rowKey(name, ''))].map(([key]) => {
    const [, , channel = '', orderId = ''] = keyParts(key);
    rows.delete(key);
    return { channel, orderId };
  });
}

function emptyRow(ledger: Ledger, sku: Sku, to: string): void {
  const { name, row } = sku;
  const reason = `moved to ${to}, which ${name} is another name for`;
  const why: Cause = { cause: 'catalog', reference: to, reason, occurredAt: ledger.context.now };
  for (const position of row.positions) {
    const { warehouse, channel, onHand, reserved, namedBy } = position;
    if (reserved !== 0) ledger.enter(sku, position, 'RELEASE', reserved, why);
    if (isUsed(position)) ledger.enter(sku, position, onHand === 0 ? 'NOTE' : 'ADJUST', 0 - onHand, why);
    // A snapshot's row that is sent again must still count once.
    Object.assign(position, emptyPosition(warehouse, channel), { namedBy });
  }
  if (row.hasPicks) ledger.context.rows(pickLogTable).delete(name);
  Object.assign(row, { parked: 0, newestOrders: [], shippedUpTo: null, hasPicks: false, sales: null });
}
