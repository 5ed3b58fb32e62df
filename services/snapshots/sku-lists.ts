import { type Context, raise } from '../../domain/service';
import { formatQuantity } from '../../runtime/codec/quantity';
import { keepListed, MAX_LISTED_SKUS, type SnapshotMessage, snapshotsInbox } from '../../schemas/messages/snapshots';
import type { Snapshot, SnapshotSkus } from '../../schemas/queries/snapshots';
import { DAY_MS, SNAPSHOT_MEMORY_MS } from '../../schemas/values';
import { driftAlertTable, skusTable, snapshotKey } from './tables';

/** Adds to one of a snapshot's lists of SKUs. They have a row of their own, so that counting its rows stays cheap. */
export function listSkus<K extends keyof SnapshotSkus>(
  context: Context,
  snapshot: Snapshot,
  list: K,
  more: SnapshotSkus[K],
): void {
  if (more.length === 0) return;
  const rows = context.rows(skusTable);
  const key = snapshotKey(snapshot);
  const row = rows.get(key) ?? { wouldZero: [], drift: [], expiresAt: snapshot.startedAt + SNAPSHOT_MEMORY_MS };
  rows.put(key, { ...row, [list]: keepListed([...row[list], ...more]) });
}

export function forgetWouldZero(context: Context, snapshot: Snapshot): void {
  const rows = context.rows(skusTable);
  const row = rows.get(snapshotKey(snapshot));
  if (row) rows.put(snapshotKey(snapshot), { ...row, wouldZero: [] });
}

export function addDrift(context: Context, snapshot: Snapshot, message: SnapshotMessage<'drifted'>): void {
  const [example] = message.drift;
  if (snapshot.drifted < MAX_LISTED_SKUS) listSkus(context, snapshot, 'drift', message.drift);
  snapshot.drifted += message.positions;
  // A person who has approved or undone it needs no alert about it.
  if (example && !snapshot.decision && !snapshot.undo)
    context.send(snapshotsInbox, snapshot.warehouse, { ...message, type: 'warehouseDrifted', example });
}

/** Runs in the partition that owns the warehouse's name, which is how all of its snapshots share one alert a day. */
export function alertToDrift(context: Context, message: SnapshotMessage<'warehouseDrifted'>): void {
  const { snapshotId, warehouse, channel, example } = message;
  const alerted = context.rows(driftAlertTable);
  if (alerted.get(warehouse) !== undefined) return;
  alerted.put(warehouse, context.now + DAY_MS);
  const text =
    `the snapshot ${snapshotId} of ${warehouse} differs from the book: it implies ${formatQuantity(example.level)} of ${example.sku}, ` +
    `and the book had ${formatQuantity(example.book)}; "stockline snapshots show" lists the SKUs`;
  raise(context, 'count_drift', text, { snapshotId, warehouse, channel });
}
