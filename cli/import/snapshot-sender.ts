import { partitionFor } from '../../runtime/log/partitioner';
import { Records } from '../../runtime/log/record-batch';
import { partitionsOf } from '../../runtime/post';
import type { Connection } from '../../runtime/service';
import type { Topic } from '../../runtime/topic';
import { type Count, snapshotEnds, stockSnapshots } from '../../schemas/inbound';
import type { Place } from '../../schemas/levels';
import type { Position } from './tally';

const BATCH_BYTES = 2 * 2 ** 20;

export type Destination = Pick<Connection, 'log' | 'wire'>;
export type Snapshot = Place & { readonly snapshotId: string; rows: number };
export type Plan = Readonly<{ id: string; countedAt: number; complete: boolean; places: readonly Place[] }>;

/** Sends one snapshot for each place. Each is declared complete only once every row of the file is in the log. */
export async function sendSnapshots(to: Destination, plan: Plan, positions: Iterable<Position>): Promise<Snapshot[]> {
  const { countedAt } = plan;
  const snapshots = plan.places.map((place, scope) => ({ snapshotId: `${plan.id}-${scope + 1}`, ...place, rows: 0 }));
  function* counts(): Generator<Count> {
    for (const { sku, scope, quantity } of positions) {
      const snapshot = snapshots[scope];
      if (!snapshot) throw new RangeError(`${sku} has the unknown scope ${scope}`);
      snapshot.rows++;
      const { warehouse, channel, snapshotId } = snapshot;
      yield { sku, warehouse, channel, quantity, countedAt, snapshotId };
    }
  }
  await sendAll(to, stockSnapshots, counts());
  if (plan.complete)
    await sendAll(
      to,
      snapshotEnds,
      snapshots.map((snapshot) => ({ ...snapshot, countedAt })),
    );
  return snapshots;
}

async function sendAll<T>({ log, wire }: Destination, topic: Topic<T>, values: Iterable<T>): Promise<void> {
  const encoder = await wire.encoder(topic);
  const partitions = await partitionsOf(log, topic.name);
  const batch = new Map<number, Records>();
  let bytes = 0;
  const flush = async (): Promise<void> => {
    await log.append([...batch].map(([partition, records]) => ({ topic: topic.name, partition, records })));
    batch.clear();
    bytes = 0;
  };
  for (const value of values) {
    const partition = partitionFor(topic.key(value) ?? '', partitions);
    const records = batch.get(partition) ?? new Records();
    batch.set(partition, records);
    bytes -= records.byteLength;
    encoder.add(records, value);
    bytes += records.byteLength;
    if (bytes >= BATCH_BYTES) await flush();
  }
  if (bytes > 0) await flush();
}
