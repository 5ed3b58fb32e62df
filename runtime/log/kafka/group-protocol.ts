import { AssignerProtocol } from 'kafkajs';
import { z } from 'zod';
import { assignSlots } from '../assignment';
import type { Joined } from './kafkajs';

// Members and assignments are in the standard consumer format, so Kafka's tools and autoscalers can show lag.
// What only Stockline needs travels as JSON in the format's user data.

export const PROTOCOL_TYPE = 'consumer';
export const PROTOCOL_NAME = 'stockline-slots';

const slotList = z.array(z.int().nonnegative());
const Claim = z.object({ version: z.literal(1), address: z.string(), owned: slotList, preferred: slotList });
const Grant = z.object({ version: z.literal(1), slots: slotList, settled: z.boolean() });

export type Claim = Omit<z.infer<typeof Claim>, 'version'>;
export type Grant = Omit<z.infer<typeof Grant>, 'version'>;

function userData(fields: Claim | Grant): Buffer {
  return Buffer.from(JSON.stringify({ version: 1, ...fields }));
}

export function encodeClaim(topics: readonly string[], claim: Claim): Buffer {
  return AssignerProtocol.MemberMetadata.encode({ version: 0, topics: [...topics], userData: userData(claim) });
}

export function decodeClaim(bytes: Buffer): Claim {
  return Claim.parse(JSON.parse(String(AssignerProtocol.MemberMetadata.decode(bytes)?.userData)));
}

export function decodeGrant(bytes: Buffer): Grant {
  return Grant.parse(JSON.parse(String(AssignerProtocol.MemberAssignment.decode(bytes)?.userData)));
}

/** The leader's part in a rebalance. `partitions` has the partition count of each of the group's topics. */
export function grantsFor(
  members: Joined['members'],
  slotCount: number,
  partitions: ReadonlyMap<string, number>,
): { memberId: string; memberAssignment: Buffer }[] {
  const candidates = members.map(({ memberId, memberMetadata }) => ({ id: memberId, ...decodeClaim(memberMetadata) }));
  const { slots: shares, settled } = assignSlots(slotCount, candidates);
  return Array.from(shares, ([memberId, slots]) => {
    const share = (count: number): number[] => [...Array(count).keys()].filter((i) => slots.includes(i % slotCount));
    const assignment = Object.fromEntries(Array.from(partitions, ([topic, count]) => [topic, share(count)]));
    const encoded = { version: 0, assignment, userData: userData({ slots, settled }) };
    return { memberId, memberAssignment: AssignerProtocol.MemberAssignment.encode(encoded) };
  });
}
