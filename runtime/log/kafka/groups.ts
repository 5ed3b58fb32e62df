import type { Checkpoint, Member, TopicPartition } from '../log';
import type { Cluster, Coordinator } from './cluster';
import { decodeClaim, decodeGrant, PROTOCOL_NAME } from './group-protocol';
import { byTopic, keyOf } from './protocol';

export async function readMembers(cluster: Cluster, group: Coordinator): Promise<Member[]> {
  const { groups } = await cluster.retry(`describe group ${group.id}`, () =>
    cluster.atCoordinator(group, 'admin', ({ broker }) => broker.describeGroups({ groupIds: [group.id] })),
  );
  return groups
    .filter(({ state, protocol }) => state === 'Stable' && protocol === PROTOCOL_NAME)
    .flatMap(({ members }) => members)
    .map(({ memberMetadata, memberAssignment }) => ({
      address: decodeClaim(memberMetadata).address,
      slots: decodeGrant(memberAssignment).slots,
    }));
}

export async function readCheckpoints(
  cluster: Cluster,
  group: Coordinator,
  partitions: readonly TopicPartition[],
): Promise<(Checkpoint | null)[]> {
  if (partitions.length === 0) return [];
  const topics = byTopic(partitions, ({ partition }) => ({ partition }));
  const { responses } = await cluster.retry(`read the progress of group ${group.id}`, () =>
    cluster.atCoordinator(group, 'admin', ({ broker }) => broker.offsetFetch({ groupId: group.id, topics })),
  );
  const found = new Map<string, Checkpoint>();
  for (const { topic, partitions: answers } of responses) {
    for (const { partition, offset, metadata } of answers) {
      if (offset !== '-1') found.set(keyOf({ topic, partition }), { offset: Number(offset), note: metadata ?? '' });
    }
  }
  return partitions.map((each) => found.get(keyOf(each)) ?? null);
}
