import { Counter, Gauge, Histogram } from 'prom-client';
import type { Context } from '../../domain/service';
import { openTable, snapshotTable } from './tables';

const OPEN_STATES = ['receiving', 'incomplete', 'surveying', 'held', 'applying'] as const;
const MEASURED_SNAPSHOTS = 1000;

export const snapshotRows = new Counter({
  name: 'stockline_snapshot_rows_total',
  help: 'Distinct positions booked from snapshots, partial or complete.',
  registers: [],
});

export const snapshotDuration = new Histogram({
  name: 'stockline_snapshot_duration_seconds',
  help: "From a complete snapshot's first record reaching the log to the last position that it zeroes.",
  buckets: [1, 5, 15, 60, 300, 900, 3600, 14_400],
  registers: [],
});

export const snapshotsOpen = new Gauge({
  name: 'stockline_snapshots_open',
  help: 'Snapshots that are declared complete, and are neither applied nor discarded.',
  labelNames: ['state'] as const,
  registers: [],
});

export const snapshotProgress = new Gauge({
  name: 'stockline_snapshot_progress_ratio',
  help: "The share of an open snapshot's declared rows that has been booked.",
  labelNames: ['snapshot', 'warehouse', 'channel'] as const,
  registers: [],
});

export function measureOpen(context: Context): void {
  for (const state of OPEN_STATES) snapshotsOpen.inc({ state }, 0);
  for (const [key] of context.rows(openTable).scan({ limit: MEASURED_SNAPSHOTS })) {
    const snapshot = context.rows(snapshotTable).get(key);
    if (!snapshot?.declared) continue;
    const { snapshotId, warehouse, channel, state, rows, declared } = snapshot;
    snapshotsOpen.inc({ state });
    const labels = { snapshot: snapshotId, warehouse, channel: channel ?? '' };
    snapshotProgress.set(labels, rows >= declared.rows ? 1 : rows / declared.rows);
  }
}
