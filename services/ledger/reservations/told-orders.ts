import { time } from '../../../runtime/codec/shape';
import { keyParts, rowKey, scanAll, table } from '../../../runtime/table';
import type { OrderName } from '../../../schemas/messages/orders';
import { DAY_MS } from '../../../schemas/values';
import { allReported } from '../kits/kit-availability';
import { stockedParts } from '../kits/parts';
import type { Ledger } from '../ledger';
import type { Sku } from '../stock/sku';
import { TIMEOUT_MS } from './queue';
import { tellOrder } from './replies';
import { listedOrders } from './reservation-list';

// News for orders whose lines are undecided or unmatched. Without it, a line would be refunded for want of a part that
// a queued record takes out of its kit, and would hold a misspelt SKU for good.

const UNDECIDED_MS = 2 * TIMEOUT_MS;
const UNMATCHED_MS = 190 * DAY_MS;

/** By SKU, channel and order, until when an order that was told the SKU's definition hears of a new one. */
export const toldOrderTable = table('told_order', time, { expiresAt: (until) => until });

export function noteToldOrder({ context }: Ledger, { name, row }: Sku, { channel, orderId }: OrderName): void {
  const parts = row.definition ? stockedParts(context, row.definition) : [];
  const mayBeUnmatched = parts.length > 0 && !allReported(parts);
  const until = context.now + (mayBeUnmatched ? UNMATCHED_MS : UNDECIDED_MS);
  context.rows(toldOrderTable).put(rowKey(name, channel, orderId), until);
}

export function tellRedefined(ledger: Ledger, { name, row: { definition } }: Sku): void {
  const rows = ledger.context.rows(toldOrderTable);
  for (const [key, until] of [...scanAll(rows, rowKey(name, ''))]) {
    const [, channel = '', orderId = ''] = keyParts(key);
    if (until > ledger.context.now)
      tellOrder(ledger, { channel, orderId }, { type: 'redefined', sku: name, definition });
    if (definition === null) rows.delete(key);
  }
}

/** Call it when a SKU has had its first count, or has taken over another's. */
export function tellCounted(ledger: Ledger, sku: Sku): void {
  for (const order of listedOrders(ledger.context, sku.name)) {
    tellOrder(ledger, order, { type: 'counted', sku: sku.name });
  }
}
