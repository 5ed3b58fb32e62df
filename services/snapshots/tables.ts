import { integer, optional, record, text, time } from '../../runtime/codec/shape';
import { rowKey, table } from '../../runtime/table';
import type { SnapshotScope } from '../../schemas/messages/ledger-stock';
import { snapshotShape, snapshotSkusShape } from '../../schemas/queries/snapshots';
import { SNAPSHOT_MEMORY_MS } from '../../schemas/values';

export const snapshotTable = table('snapshot', snapshotShape, {
  dueAt: (snapshot) => snapshot.checkAt,
  // One that is due to be checked may still owe an alert.
  expiresAt: (snapshot) => (snapshot.checkAt === null ? snapshot.startedAt + SNAPSHOT_MEMORY_MS : null),
});

/** All the scopes under one snapshot id. `soleEnd` is the key of the only one that has been declared complete. */
const familyShape = record('SnapshotFamily', {
  rows: integer,
  ends: integer,
  soleEnd: optional(text),
  startedAt: time,
});
export const familyTable = table('family', familyShape, {
  expiresAt: (family) => family.startedAt + SNAPSHOT_MEMORY_MS,
});

/** The keys of the snapshots that are declared and unfinished, so that a scrape reads no others. */
export const openTable = table('open', time, { expiresAt: (startedAt) => startedAt + SNAPSHOT_MEMORY_MS });

export const skusTable = table('snapshot_skus', snapshotSkusShape, { expiresAt: (row) => row.expiresAt });

/** The warehouses that have had their `count_drift` for the day, each with the time at which that day ends. */
export const driftAlertTable = table('drift_alert', time, { expiresAt: (expiresAt) => expiresAt });

export const SNAPSHOT_TABLES = [snapshotTable, familyTable, openTable, skusTable, driftAlertTable];

export function snapshotKey({ snapshotId, warehouse, channel }: SnapshotScope): string {
  return rowKey(snapshotId, warehouse, channel ?? '');
}
