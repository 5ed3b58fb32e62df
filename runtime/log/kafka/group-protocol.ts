import { AssignerProtocol } from 'kafkajs';
import { z } from 'zod';
import { assignTasks } from '../assignment';
import type { Joined } from './kafkajs';

// Members and assignments are in the standard consumer format, so Kafka's tools and autoscalers can show lag.
// What only Stockline needs travels as JSON in the format's user data.

export const PROTOCOL_TYPE = 'consumer';
export const PROTOCOL_NAME = 'stockline-slots';

const taskList = z.array(z.int().nonnegative());
const Subscription = z.object({
  version: z.literal(1),
  address: z.string(),
  owned: taskList,
  preferred: taskList,
  formatLevel: z.int().default(1),
  standby: z.object({ replicas: z.int().nonnegative(), tasks: taskList, caughtUp: taskList }).optional(),
});
// Replicas of different releases share a group, so the names in this JSON stay as they are.
const Assignment = z
  .object({ version: z.literal(1), slots: taskList, settled: z.boolean(), standbys: taskList.default([]) })
  .transform(({ slots, settled, standbys }) => ({ tasks: slots, standbys, stable: settled }));

export type Subscription = Omit<z.infer<typeof Subscription>, 'version'>;
export type Assignment = z.infer<typeof Assignment>;

function userData(fields: object): Buffer {
  return Buffer.from(JSON.stringify({ version: 1, ...fields }));
}

export function encodeSubscription(topics: readonly string[], subscription: Subscription): Buffer {
  return AssignerProtocol.MemberMetadata.encode({ version: 0, topics: [...topics], userData: userData(subscription) });
}

export function decodeSubscription(bytes: Buffer): Subscription {
  return Subscription.parse(JSON.parse(String(AssignerProtocol.MemberMetadata.decode(bytes)?.userData)));
}

export function decodeAssignment(bytes: Buffer): Assignment {
  return Assignment.parse(JSON.parse(String(AssignerProtocol.MemberAssignment.decode(bytes)?.userData)));
}

/** The leader's part in a rebalance. `partitions` has the partition count of each of the group's topics. */
export function assignmentsFor(
  members: Joined['members'],
  taskCount: number,
  partitions: ReadonlyMap<string, number>,
): { memberId: string; memberAssignment: Buffer }[] {
  const candidates = members.map(({ memberId, memberMetadata }) => ({
    id: memberId,
    ...decodeSubscription(memberMetadata),
  }));
  const { tasks: shares, standbys, stable } = assignTasks(taskCount, candidates);
  return Array.from(shares, ([memberId, tasks]) => {
    const share = (count: number): number[] => [...Array(count).keys()].filter((i) => tasks.includes(i % taskCount));
    const assignment = Object.fromEntries(Array.from(partitions, ([topic, count]) => [topic, share(count)]));
    const ours = { slots: tasks, settled: stable, standbys: standbys.get(memberId) };
    const encoded = { version: 0, assignment, userData: userData(ours) };
    return { memberId, memberAssignment: AssignerProtocol.MemberAssignment.encode(encoded) };
  });
}
