import type { Log, Membership, TopicInfo, TopicPartition } from '../log';
import { Cluster, type Coordinator } from './cluster';
import { Fetcher } from './fetcher';
import { readCommittedOffsets, readMembers } from './groups';
import { KafkaMembership } from './membership';
import { deleteBefore, readBounds } from './offsets';
import type { KafkaOptions } from './options';
import { Sender } from './sender';
import { deleteTopics, describeTopics, ensureTopics } from './topics';
import { openKafkaWriter } from './writer';

/** Connects at first use, so a service can start, and report itself unready, while its brokers are down. */
export function openKafkaLog(options: KafkaOptions): Log {
  const cluster = new Cluster(options);
  const sender = new Sender(cluster, null);
  const fetcher = new Fetcher(cluster);
  const memberships = new Set<Membership>();
  const coordinators = new Map<string, Coordinator>();

  const named = (name: string): string => options.prefix + name;
  const placed = <Item extends TopicPartition>(item: Item): Item => ({ ...item, topic: named(item.topic) });

  function coordinatorOf(group: string): Coordinator {
    const coordinator = coordinators.get(group) ?? { kind: 'group', id: named(group) };
    coordinators.set(group, coordinator);
    return coordinator;
  }

  return {
    ensureTopics: (specs, { dryRun }) =>
      ensureTopics(
        cluster,
        specs.map((spec) => ({ ...spec, name: named(spec.name) })),
        dryRun,
      ),
    bounds: (partitions) => readBounds(cluster, partitions.map(placed)),
    follow: (from, onReady, stage) => fetcher.follow(placed(from), onReady, stage),
    trim: (before) => deleteBefore(cluster, before.map(placed)),
    members: (group, options) => readMembers(cluster, coordinatorOf(group), options?.waitUntilStable ?? false),
    committedOffsets: (group, partitions) =>
      readCommittedOffsets(cluster, coordinatorOf(group), partitions.map(placed)),

    async describe(topics): Promise<Map<string, TopicInfo>> {
      const found = await describeTopics(cluster, topics.map(named));
      const inOrder = topics.map((topic) => [topic, found.get(named(topic))] as const);
      return new Map(inOrder.flatMap(([topic, info]) => (info ? [[topic, info]] : [])));
    },

    async append(writes): Promise<void> {
      await sender.send(writes.map(placed));
    },

    async openWriter(id): ReturnType<Log['openWriter']> {
      const writer = await openKafkaWriter(cluster, named(id));
      return { commit: (writes) => writer.commit(writes.map(placed)) };
    },

    join(spec): Membership {
      const membership = new KafkaMembership(cluster, spec);
      memberships.add(membership);
      return membership;
    },

    async close(): Promise<void> {
      await Promise.all(Array.from(memberships, (membership) => membership.leave()));
      cluster.close();
    },
  };
}

/** This is no part of `Log`, because only the demo has reason to delete a topic. */
export async function deleteKafkaTopics(options: KafkaOptions, topics: readonly string[]): Promise<void> {
  const cluster = new Cluster(options);
  const names = topics.map((topic) => options.prefix + topic);
  await deleteTopics(cluster, names).finally(() => cluster.close());
}
