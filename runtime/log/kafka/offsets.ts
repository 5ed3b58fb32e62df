import { groupBy } from '../../collections';
import type { Bounds, LogPosition, ReadPosition, TopicPartition } from '../log';
import { Truncation } from '../truncation';
import type { Cluster, Leader } from './cluster';
import type { BrokerConnection } from './connection';
import { epochEndRequest, type LedPartition, listOffsetsRequest, NONE } from './offset-requests';
import { byTopic, keyOf } from './protocol';

export async function readBounds(cluster: Cluster, partitions: readonly TopicPartition[]): Promise<Bounds[]> {
  const found = new Map<string, Bounds>();
  await atLeaders(cluster, 'read the offsets of', partitions, async (connection, led) => {
    // In this order the start is never past the end.
    const starts = await connection.send(listOffsetsRequest(led, 'earliest'));
    const ends = await connection.send(listOffsetsRequest(led, 'latest'));
    for (const [key, end] of ends) found.set(key, { start: starts.get(key) ?? 0, end });
  });
  return partitions.map((each) => found.get(keyOf(each)) ?? { start: 0, end: 0 });
}

export function deleteBefore(cluster: Cluster, positions: readonly LogPosition[]): Promise<void> {
  return atLeaders(cluster, 'trim', positions, async ({ broker }, led) => {
    // kafkajs reads the errors of only one topic in an answer.
    for (const topic of byTopic(led, ({ partition, offset }) => ({ partition, offset }))) {
      await broker.deleteRecords({ topics: [topic] });
    }
  });
}

/** Throws a `Truncation` if the leader lacks the record before a position, as it may after an unclean election. */
export async function requireUntruncated(cluster: Cluster, leader: Leader, position: ReadPosition): Promise<void> {
  const { offset, epoch } = position;
  if (epoch === undefined || leader.epoch === NONE || leader.epoch === epoch) return;
  const request = epochEndRequest({ ...position, leaderEpoch: leader.epoch }, epoch);
  const found = await cluster.connections.use(leader.address, 'admin', (connection) => connection.send(request));
  const intact = found.epoch === NONE ? leader.epoch > epoch : found.epoch === epoch && found.end >= offset;
  if (!intact) throw new Truncation(position, found.epoch === epoch ? found.end : 0);
}

/**
 * Does some work at the leader of each partition, until every leader has done its share. It always asks who the leaders
 * are, because a former one that has been cut off from the cluster goes on answering from its old log.
 */
async function atLeaders<Item extends TopicPartition>(
  cluster: Cluster,
  verb: string,
  items: readonly Item[],
  work: (connection: BrokerConnection, led: (Item & LedPartition)[]) => Promise<void>,
): Promise<void> {
  // A broker refuses a request that names a partition twice.
  const distinct = [...new Map(items.map((item) => [keyOf(item), item])).values()];
  const topics = [...new Set(items.map(({ topic }) => topic))];
  await cluster.retry(`${verb} ${topics.join(', ')}`, async () => {
    const routed = await Promise.all(
      distinct.map(async (item) => {
        const { address, epoch } = await cluster.findLeader(item);
        return { ...item, address, leaderEpoch: epoch };
      }),
    );
    const shares = [...groupBy(routed, ({ address }) => address)];
    await Promise.all(
      shares.map(([address, led]) => cluster.connections.use(address, 'admin', (connection) => work(connection, led))),
    );
  });
}
