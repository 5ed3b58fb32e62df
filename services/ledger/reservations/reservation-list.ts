import type { Context } from '../../../domain/service';
import { flag, optional, record, text, time } from '../../../runtime/codec/shape';
import { keyParts, rowKey, scanAll, table } from '../../../runtime/table';
import type { OrderName } from '../../../schemas/messages/orders';

// Reservations are stored by order, and most are never looked for by SKU. Those that may be are listed here: the
// uncovered ones and, once a reservation in this partition has followed the goods, all that are open.

/** By SKU, channel and order. */
export const listedTable = table('listed_reservation', flag);

/** The sweep that lists the reservations from before the first move. Its row stays, and says that all are listed. */
const walk = record('ListingWalk', { dueAt: optional(time), after: optional(text) });
export const backfillTable = table('listing_walk', walk, { dueAt: (row) => row.dueAt });
export const BACKFILL_KEY = 'walk';

export function listedOrders(context: Context, sku: string): OrderName[] {
  return [...scanAll(context.rows(listedTable), rowKey(sku, ''))].map(([key]) => {
    const [, channel = '', orderId = ''] = keyParts(key);
    return { channel, orderId };
  });
}
