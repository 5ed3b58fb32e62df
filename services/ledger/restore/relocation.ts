import type { Settings } from '../../../domain/settings';
import {
  byKeyPart,
  type Destination,
  moving,
  putEverywhere,
  type Relocation,
} from '../../../runtime/backup/relocation';
import { keyParts, rowKey } from '../../../runtime/table';
import { republishedTable } from '../availability/republish';
import { blankTable, type CompleteSnapshot, completeTable, seenTable } from '../complete-snapshots/membership';
import { driftTable } from '../counts/drift';
import { MEMORY_TABLES } from '../counts/movement-memory';
import { DELIVERY_TABLES } from '../deliveries/tables';
import { feedVerdictTable } from '../feeds/mismatch';
import { pickLogTable } from '../feeds/pick-log';
import { kitsByPartTable, subscriptionTable } from '../kits/parts';
import { sellingTable } from '../ledger';
import { NAME_TABLES } from '../names/tables';
import { QUEUE_TABLES } from '../reservations/queue';
import { holdTable, reservationTable, unassignedTable } from '../reservations/reservation';
import { backfillTable, listedTable } from '../reservations/reservation-list';
import { toldOrderTable } from '../reservations/told-orders';
import { skuTable } from '../stock/sku';
import { totalsTable } from '../stock/totals';
import { sweepTable } from '../sweeps/sweeps';
import { LastPublished } from './last-published';
import { Renumbering } from './renumbering';
import { SkuMover } from './sku-mover';

export async function relocate(to: Destination<Settings>): Promise<Relocation> {
  const last = await LastPublished.read(to);
  const snapshots = new Renumbering();
  const skus = new SkuMover(to, last, snapshots);
  const complete = new Map<string, CompleteSnapshot>();
  return {
    moves: [
      ...[driftTable, sellingTable, unassignedTable, pickLogTable, feedVerdictTable].map((each) => byKeyPart(to, each)),
      ...[...QUEUE_TABLES, ...MEMORY_TABLES, ...DELIVERY_TABLES, ...NAME_TABLES].map((each) => byKeyPart(to, each)),
      byKeyPart(to, holdTable, 1),
      byKeyPart(to, listedTable),
      byKeyPart(to, toldOrderTable),
      // A new partition may have SKUs from an old one that listed none.
      moving(backfillTable, { move: (key) => putEverywhere(to, backfillTable, key, { dueAt: 0, after: null }) }),
      byKeyPart(to, reservationTable, 2),
      // Each kit subscribes again when the restored ledger reviews it.
      moving(subscriptionTable, {}),
      moving(kitsByPartTable, {}),
      moving(skuTable, { move: (sku, row, from) => skus.move(sku, row, from) }),
      moving(totalsTable, { study: (_key, totals, from) => skus.studyTotals(totals, from) }),
      moving(republishedTable, { move: (key, row) => putEverywhere(to, republishedTable, key, row) }),
      moving(sweepTable, {
        // A restored ledger reviews every SKU anyway, and the snapshots service asks for its own sweeps again.
        move(key, sweep): void {
          if (sweep.job.type === 'republish') putEverywhere(to, sweepTable, key, { ...sweep, after: null });
        },
      }),
      moving(seenTable, {
        study: (snapshotId, seen, from) => snapshots.study(snapshotId, seen, from),
        move: (snapshotId, seen, from) =>
          putEverywhere(to, seenTable, snapshotId, snapshots.seen(seen.number, from) ?? seen),
      }),
      moving(blankTable, {
        move(key, expiresAt, from): void {
          const [number, sku = '', ...place] = keyParts(key);
          const seen = snapshots.seen(Number(number), from);
          if (seen) to.put(blankTable, sku, rowKey(String(seen.number), sku, ...place), expiresAt);
        },
      }),
      moving(completeTable, {
        study: (_key, { snapshotId, seen }, from) => snapshots.study(snapshotId, seen, from),
        // Every partition heard of each complete snapshot, so any one's row will do.
        move: (key, row, from) =>
          complete.set(key, { ...row, seen: snapshots.seen(row.seen.number, from) ?? row.seen }),
      }),
    ],
    addMore: () => skus.addStray(),
    finish(): void {
      last.close();
      skus.putTotals();
      for (const [key, snapshot] of complete) putEverywhere(to, completeTable, key, snapshot);
    },
  };
}
