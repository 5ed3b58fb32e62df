import type { Place } from '../../../domain/levels';
import { bytes, identifier, integer, optional, record, time } from '../../../runtime/codec/shape';
import { rowKey, table } from '../../../runtime/table';
import type { OrderName } from '../../../schemas/messages/orders';

// A SKU is merged each time that it gives its stock to another. Its row counts its merges, and they are numbered from 0.

/** By SKU and merge, the SKU that took its stock. */
export const mergedIntoTable = table('merged_into', identifier);

/** By SKU, and the name and merge that gave it stock, how many merges of its own the SKU had had by then. */
export const mergedFromTable = table('merged_from', integer);

/** By name and order, hold or increment, the SKU that has booked it. That holds even if the name changes its meaning. */
export const forwardedTable = table('forwarded', record('Forwarded', { to: identifier, expiresAt: optional(time) }), {
  expiresAt: (row) => row.expiresAt,
});

export function orderRoute(sku: string, { channel, orderId }: OrderName): string {
  return rowKey(sku, 'order', channel, orderId);
}

export function holdRoute(sku: string, holdId: string): string {
  return rowKey(sku, 'hold', holdId);
}

export function incrementRoute(sku: string, { warehouse, channel }: Place, id: string): string {
  return rowKey(sku, 'increment', warehouse, channel ?? '', id);
}

/** By SKU, name and number, the pieces of a handover whose last piece has not arrived yet. */
export const pieceTable = table('handover_piece', bytes);

export const NAME_TABLES = [mergedIntoTable, mergedFromTable, forwardedTable, pieceTable];
