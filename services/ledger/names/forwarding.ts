import { rowKey } from '../../../runtime/table';
import { type LedgerMessage, ledgerBulk, ledgerLive } from '../../../schemas/messages/ledger';
import type { LineMessage } from '../../../schemas/messages/ledger-lines';
import type { NameMessage } from '../../../schemas/messages/ledger-names';
import type { OrderMessage } from '../../../schemas/messages/ledger-orders';
import type { StockMessage } from '../../../schemas/messages/ledger-stock';
import type { OrderName } from '../../../schemas/messages/orders';
import { AUCTION_CHANNEL } from '../../../schemas/values';
import { WINDOW_MS } from '../counts/movement-memory';
import { listUncounted } from '../counts/stock-events';
import type { Ledger } from '../ledger';
import { OUTLIVES_ORDER_MS, reservationTable } from '../reservations/reservation';
import type { SkuRow } from '../stock/sku';
import { standsFor, takeReservations } from './give-up';
import { sendHandover } from './handover';
import { idUnderName } from './holder';
import { forwardedTable, holdRoute, incrementRoute, mergedIntoTable, orderRoute } from './tables';

type HoldMessage = OrderMessage<'holdAssets' | 'releaseAssets' | 'adoptHold' | 'handBack'>;

/** Sends a message on if another SKU must book it, and returns whether it did. */
export function forward(ledger: Ledger, message: LedgerMessage): boolean {
  const sku = message.type === 'demand' ? message.demand.sku : 'sku' in message ? message.sku : null;
  const row = sku === null ? undefined : ledger.peek(sku);
  if (!row?.merges) return false;
  const to = standsFor(row);
  switch (message.type) {
    case 'count':
    case 'countByName':
      if (to !== null) forwardCount(ledger, message, to);
      return to !== null;
    case 'increment':
      return forwardIncrement(ledger, message, to);
    case 'incrementByName':
    case 'manualAdjust':
    case 'manualCount':
      if (to !== null) ledger.context.send(ledgerLive, to, { ...message, sku: to });
      return to !== null;
    case 'demand':
      return forwardDemand(ledger, row, message);
    case 'route':
      return forwardRoute(ledger, row, message);
    case 'holdAssets':
    case 'releaseAssets':
    case 'adoptHold':
    case 'handBack':
      return forwardHold(ledger, row, message);
    default:
      return false;
  }
}

/** Only the name knows whether a snapshot's row is new. The SKU reports it, so that it is booked before the end is. */
function forwardCount(ledger: Ledger, count: StockMessage<'count'> | NameMessage<'countByName'>, to: string): void {
  const { context, membership } = ledger;
  const { sku: name, snapshotId, countedAt } = count;
  if (count.type === 'countByName') context.send(ledgerBulk, to, { ...count, sku: to });
  else if (snapshotId === null || !membership.refusesUndone(snapshotId, countedAt)) {
    const isNewRow = snapshotId !== null && listUncounted(ledger, count, snapshotId);
    context.send(ledgerBulk, to, { ...count, type: 'countByName', sku: to, name, isNewRow, origin: context.origin() });
  }
}

/** A repeat goes where the first went, which knows its id. */
function forwardIncrement({ context }: Ledger, increment: StockMessage<'increment'>, meaning: string | null): boolean {
  const { sku: name, eventId } = increment;
  const rows = context.rows(forwardedTable);
  const key = incrementRoute(name, increment, eventId);
  const first = rows.get(key)?.to;
  const to = first ?? meaning;
  if (to === null) return false;
  if (first === undefined) rows.put(key, { to, expiresAt: context.now + WINDOW_MS });
  context.send(ledgerLive, to, { ...increment, type: 'incrementByName', sku: to, name, origin: context.origin() });
  return true;
}

/** A new order for a name is not forwarded. It is told what the name stands for, and asks that SKU itself. */
function forwardDemand(ledger: Ledger, row: SkuRow, message: OrderMessage<'demand'>): boolean {
  const { demand } = message;
  const { sku: name, channel, orderId, keepUntil } = demand;
  const replaced = demand.replaces.map((id) => ({ channel, orderId: id }));
  const to = [demand, ...replaced].map((order) => followMerge(ledger, name, row, order)).find((sku) => sku !== null);
  if (to === undefined || to === name) return false;
  const expiresAt = keepUntil === null ? null : keepUntil + OUTLIVES_ORDER_MS;
  ledger.context.rows(forwardedTable).put(orderRoute(name, demand), { to, expiresAt });
  const replaces = demand.replaces.map((id) => idUnderName(id, name));
  const renamed = { ...demand, sku: to, orderId: idUnderName(orderId, name), replaces };
  ledger.context.send(ledgerLive, to, { ...message, demand: renamed });
  return true;
}

function forwardRoute(ledger: Ledger, row: SkuRow, message: LineMessage<'route'>): boolean {
  const { sku: name, orderId } = message;
  const to = followMerge(ledger, name, row, message);
  if (to === null || to === name) return false;
  ledger.context.send(ledgerLive, to, { ...message, sku: to, orderId: idUnderName(orderId, name) });
  return true;
}

function forwardHold(ledger: Ledger, row: SkuRow, message: HoldMessage): boolean {
  const { sku: name, holdId } = message;
  const rows = ledger.context.rows(forwardedTable);
  const order = 'orderId' in message ? { channel: AUCTION_CHANNEL, orderId: message.orderId } : null;
  const key = holdRoute(name, holdId);
  const to = rows.get(key)?.to ?? (order && followMerge(ledger, name, row, order)) ?? standsFor(row);
  if (to === null || to === name) return false;
  if (message.type === 'releaseAssets' || message.type === 'adoptHold') rows.delete(key);
  else rows.put(key, { to, expiresAt: null });
  if (order && message.type === 'adoptHold') rows.put(orderRoute(name, order), { to, expiresAt: null });
  const renamed = { ...message, sku: to, holdId: idUnderName(holdId, name) };
  if ('orderId' in renamed) renamed.orderId = idUnderName(renamed.orderId, name);
  ledger.context.send(ledgerLive, to, renamed);
  return true;
}

/** The SKU that has an order's units, or null if it has booked nothing. A reservation that was left behind is sent there. */
export function followMerge(ledger: Ledger, name: string, row: SkuRow, order: OrderName): string | null {
  const { context } = ledger;
  const forwarded = context.rows(forwardedTable).get(orderRoute(name, order));
  if (forwarded) return forwarded.to;
  const merge = context.rows(reservationTable).get(rowKey(order.channel, order.orderId, name))?.merges;
  if (merge === undefined) return null;
  const to = context.rows(mergedIntoTable).get(rowKey(name, String(merge)));
  if (to === undefined) return name;
  const reservations = takeReservations(ledger, name, to, [order]);
  sendHandover(context, name, to, { merge, places: row.positions, stock: null, reservations });
  return to;
}
