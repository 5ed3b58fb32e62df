import { groupBy } from '../../collections';
import type { Bounds, LogPosition, TopicPartition } from '../log';
import type { Cluster } from './cluster';
import type { Broker } from './kafkajs';
import { byTopic, keyOf } from './protocol';

const EARLIEST = -2;
const LATEST = -1;
/** At the other level, the latest offset stops short of any open transaction. */
const READ_UNCOMMITTED = 0;

export async function readBounds(cluster: Cluster, partitions: readonly TopicPartition[]): Promise<Bounds[]> {
  const starts = new Map<string, number>();
  const ends = new Map<string, number>();
  const list = async (
    broker: Broker,
    led: TopicPartition[],
    timestamp: number,
    into: Map<string, number>,
  ): Promise<void> => {
    const topics = byTopic(led, ({ partition }) => ({ partition, timestamp }));
    const { responses } = await broker.listOffsets({ isolationLevel: READ_UNCOMMITTED, topics });
    for (const { topic, partitions: answers } of responses) {
      for (const { partition, offset } of answers) into.set(keyOf({ topic, partition }), Number(offset));
    }
  };
  await atLeaders(cluster, 'read the offsets of', partitions, async (broker, led) => {
    // In this order the start is never past the end.
    await list(broker, led, EARLIEST, starts);
    await list(broker, led, LATEST, ends);
  });
  return partitions.map((each) => ({ start: starts.get(keyOf(each)) ?? 0, end: ends.get(keyOf(each)) ?? 0 }));
}

export function deleteBefore(cluster: Cluster, positions: readonly LogPosition[]): Promise<void> {
  return atLeaders(cluster, 'trim', positions, async (broker, led) => {
    // kafkajs reads the errors of only one topic in an answer.
    for (const topic of byTopic(led, ({ partition, offset }) => ({ partition, offset }))) {
      await broker.deleteRecords({ topics: [topic] });
    }
  });
}

/** Does some work at the leader of each partition, until every leader has done its share. */
async function atLeaders<Item extends TopicPartition>(
  cluster: Cluster,
  verb: string,
  items: readonly Item[],
  work: (broker: Broker, led: Item[]) => Promise<void>,
): Promise<void> {
  // A broker refuses a request that names a partition twice.
  const distinct = [...new Map(items.map((item) => [keyOf(item), item])).values()];
  const topics = [...new Set(items.map(({ topic }) => topic))];
  let attempt = 0;
  await cluster.retry(`${verb} ${topics.join(', ')}`, async () => {
    const stale = attempt++ > 0;
    const routes = await Promise.all(
      distinct.map(async (item) => ({
        item,
        leader: (!stale && cluster.leaderOf(item)) || (await cluster.findLeader(item)),
      })),
    );
    await Promise.all(
      Array.from(
        groupBy(routes, ({ leader }) => leader),
        ([leader, led]) =>
          cluster.connections.use(leader, 'admin', ({ broker }) =>
            work(
              broker,
              led.map(({ item }) => item),
            ),
          ),
      ),
    );
  });
}
