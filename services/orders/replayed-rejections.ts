import type { Context } from '../../domain/service';
import type { Settings } from '../../domain/settings';
import type { Destination } from '../../runtime/backup/relocation';
import { quantityOf, roundedUp } from '../../runtime/codec/quantity';
import { type Infer, identifier, list, quantity, record, time } from '../../runtime/codec/shape';
import { table } from '../../runtime/table';
import type { OrderName } from '../../schemas/messages/orders';
import { type Outcome, orderOutcomes } from '../../schemas/topics/outbound';
import { DAY_MS } from '../../schemas/values';
import { indexKey } from './order-index';

// After a restore in place, the input that came after the backup is applied again. Its rejections are already on
// `orders.outcomes`, and a second copy would have another id, and so be refunded twice.

const REMEMBER_MS = 30 * DAY_MS;

const published = record('PublishedRejections', {
  lines: list(record('PublishedRejection', { lineId: identifier, sku: identifier, quantity })),
  restoredAt: time,
});
type Published = Infer<typeof published>;

/** By order: the rejections that were published after the backup, and that the replay has yet to make again. */
export const replayedTable = table('replayed_rejection', published, {
  expiresAt: (row) => row.restoredAt + REMEMBER_MS,
});

export async function rejectionsSinceBackup(to: Destination<Settings>): Promise<Map<string, Published>> {
  const rows = new Map<string, Published>();
  for await (const { channel, orderId, lineId, sku, quantity, exact, outcome } of to.publishedSince(orderOutcomes)) {
    if (outcome !== 'rejected') continue;
    const key = indexKey(channel, orderId);
    const row = rows.get(key) ?? { lines: [], restoredAt: to.connection.clock.now() };
    row.lines.push({ lineId, sku, quantity: quantityOf(quantity, exact) });
    rows.set(key, row);
  }
  return rows;
}

/** Publishes an outcome, less any rejected units that were published before a restore. */
export function publishOutcome(context: Context, outcome: Outcome): void {
  if (outcome.outcome === 'rejected') publishRejection(context, outcome);
  else context.publish(orderOutcomes, outcome);
}

function publishRejection(context: Context, outcome: Outcome): void {
  const key = indexKey(outcome.channel, outcome.orderId);
  const row = context.rows(replayedTable).get(key);
  let quantity = quantityOf(outcome.quantity, outcome.exact);
  for (const line of row?.lines.filter(({ lineId, sku }) => lineId === outcome.lineId && sku === outcome.sku) ?? []) {
    const repeated = Math.min(quantity, line.quantity);
    line.quantity -= repeated;
    quantity -= repeated;
  }
  if (row) context.rows(replayedTable).put(key, row);
  if (quantity > 0) context.publish(orderOutcomes, { ...outcome, ...roundedUp(quantity) });
}

/** An order's first rejection comes with its apology. */
export function apologisedBeforeRestore(context: Context, { channel, orderId }: OrderName): boolean {
  return context.rows(replayedTable).get(indexKey(channel, orderId)) !== undefined;
}
