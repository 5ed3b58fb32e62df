import { sleep, systemClock } from '../../time/clock';
import type { CommittedOffset, Member, TopicPartition } from '../log';
import type { Cluster, Coordinator } from './cluster';
import { decodeAssignment, decodeSubscription, PROTOCOL_NAME } from './group-protocol';
import { offsetFetchRequest } from './offset-requests';
import { keyOf } from './protocol';

const REBALANCE_POLL_MS = 100;

export async function readMembers(cluster: Cluster, group: Coordinator, waitUntilStable: boolean): Promise<Member[]> {
  const { groups } = await cluster.retry(`describe group ${group.id}`, () =>
    cluster.atCoordinator(group, 'admin', ({ broker }) => broker.describeGroups({ groupIds: [group.id] })),
  );
  if (waitUntilStable && groups.some(({ state }) => state.endsWith('Rebalance'))) {
    await sleep(systemClock, REBALANCE_POLL_MS);
    return readMembers(cluster, group, waitUntilStable);
  }
  return groups
    .filter(({ state, protocol }) => state === 'Stable' && protocol === PROTOCOL_NAME)
    .flatMap(({ members }) => members)
    .map(({ memberMetadata, memberAssignment }) => {
      const { address, formatLevel } = decodeSubscription(memberMetadata);
      return { address, tasks: decodeAssignment(memberAssignment).tasks, formatLevel };
    });
}

export async function readCommittedOffsets(
  cluster: Cluster,
  group: Coordinator,
  partitions: readonly TopicPartition[],
): Promise<(CommittedOffset | null)[]> {
  if (partitions.length === 0) return [];
  const request = offsetFetchRequest(group.id, partitions);
  const found = await cluster.retry(`read the progress of group ${group.id}`, () =>
    cluster.atCoordinator(group, 'admin', (connection) => connection.send(request)),
  );
  return partitions.map((each) => found.get(keyOf(each)) ?? null);
}
