import type { Place } from '../../domain/levels';
import { fromUnits } from '../../runtime/codec/quantity';
import type { Connection } from '../../runtime/service';
import type { PreviewRow } from '../../schemas/queries/previews';
import { type Count, snapshotEnds, stockSnapshots } from '../../schemas/topics/inbound';
import { sendValues } from '../topics/send';
import type { Draft } from './import-id';

export type Destination = Pick<Connection, 'log' | 'wire'>;
export type Snapshot = Place & { readonly snapshotId: string; rows: number };
export type Plan = Draft & Readonly<{ id: string }>;

/** Sends one snapshot for each place. Each is declared complete only once every row of the file is in the log. */
export async function sendSnapshots(to: Destination, plan: Plan, chunks: Iterable<PreviewRow[]>): Promise<Snapshot[]> {
  const { countedAt } = plan;
  const snapshots = plan.places.map((place, scope) => ({ snapshotId: `${plan.id}-${scope + 1}`, ...place, rows: 0 }));
  function* counts(): Generator<Count> {
    for (const chunk of chunks) {
      for (const [sku, scope, quantity] of chunk) {
        const snapshot = snapshots[scope];
        if (!snapshot) throw new RangeError(`${sku} has the unknown scope ${scope}`);
        snapshot.rows++;
        const { warehouse, channel, snapshotId } = snapshot;
        yield { sku, warehouse, channel, quantity: quantity && fromUnits(quantity), countedAt, snapshotId };
      }
    }
  }
  await sendValues(to, stockSnapshots, counts());
  if (plan.complete)
    await sendValues(
      to,
      snapshotEnds,
      snapshots.map((snapshot) => ({ ...snapshot, countedAt })),
    );
  return snapshots;
}
