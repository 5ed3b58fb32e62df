import type { MessageContext } from '../../domain/service';
import { admitStock } from '../../domain/stock-input';
import { ledgerBulk } from '../../schemas/messages/ledger';
import { snapshotsInbox } from '../../schemas/messages/snapshots';
import type { Count, SnapshotEnd } from '../../schemas/topics/inbound';

export function routeCount(count: Count, context: MessageContext): void {
  const { sku, quantity, countedAt, snapshotId } = count;
  const place = admitStock(context, count, countedAt);
  if (!place) return;
  const { warehouse, channel } = place;
  if (quantity === null && snapshotId === null) context.refuse('a count needs a quantity, unless it has a snapshotId');
  else context.send(ledgerBulk, sku, { type: 'count', sku, warehouse, channel, quantity, countedAt, snapshotId });
}

export function routeEnd(end: SnapshotEnd, context: MessageContext): void {
  const { snapshotId, rows, countedAt: statedAt } = end;
  const place = admitStock(context, end, statedAt);
  if (!place) return;
  const times = { statedAt, countedAt: Math.min(statedAt, context.loggedAt) };
  context.send(snapshotsInbox, snapshotId, { type: 'declared', snapshotId, ...place, rows, ...times });
}
