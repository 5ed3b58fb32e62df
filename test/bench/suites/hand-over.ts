import { setTimeout as sleep } from 'node:timers/promises';
import { partitionFor } from '../../../runtime/log/partitioner';
import { groupOf } from '../../../runtime/topic';
import { eventually } from '../../support/eventually';
import { probe } from '../harness/probe';
import type { Rig } from '../harness/rig';
import { skuName } from '../harness/shelf';
import type { Suite } from '../harness/suite';
import { millionPositions } from './million';

const MARGIN_MS = 500;

/** The address of each partition's owner, once that many replicas share them evenly and have restored them. */
async function ownersAmong(rig: Rig, replicas: number): Promise<string[]> {
  const owners = await eventually(async () => {
    const members = await rig.connection.log.members(groupOf('ledger'));
    const even =
      members.length === replicas && members.every(({ tasks }) => tasks.length === rig.partitions / replicas);
    if (!even) throw new Error(`the ledger's partitions are not shared among ${replicas} replicas`);
    const ownerOf = (partition: number) => members.find(({ tasks }) => tasks.includes(partition)).address;
    return Array.from({ length: rig.partitions }, (_, partition) => ownerOf(partition));
  });
  await Promise.all(rig.running.map((running) => running.ready()));
  return owners;
}

/** Changes the number of replicas under a steady load, and finds the longest that an increment waited. */
async function change(rig: Rig, from: number, to: number, act: () => Promise<unknown>) {
  const before = await ownersAmong(rig, from);
  let after: string[];
  const work = async () => {
    await sleep(MARGIN_MS);
    await act();
    after = await ownersAmong(rig, to);
    await sleep(MARGIN_MS);
  };
  const longest = { moved: 0, stayed: 0 };
  for (const { sku, delayMs } of await probe(rig, work, { perSecond: 200 })) {
    const partition = partitionFor(skuName(sku), rig.partitions);
    const fate = before[partition] === after[partition] ? 'stayed' : 'moved';
    longest[fate] = Math.max(longest[fate], delayMs / 1000);
  }
  return { ...longest, moves: before.filter((owner, partition) => owner !== after[partition]).length };
}

export const handOver: Suite = {
  name: 'hand-over',
  title: "Handing over the ledger's partitions, at 200 increments a second",
  setUp: millionPositions,
  async run(_options, rig) {
    const [second] = await rig.start([['ledger']]);
    const adding = await change(rig, 2, 3, () => rig.start([['ledger']]));
    const stopping = await change(rig, 3, 2, () => rig.running.at(-1).stop());
    const killing = await change(rig, 2, 1, () => second.stop('SIGKILL'));
    return [
      {
        label: `A third replica joins: partitions moved, of ${rig.partitions}`,
        unit: '',
        value: adding.moves,
        atMost: rig.partitions / 3,
      },
      { label: 'Longest wait in a partition that stays', unit: 's', value: adding.stayed, atMost: 2 },
      { label: 'Longest wait in one that moves to the empty disk', unit: 's', value: adding.moved },
      {
        label: 'It stops cleanly: longest wait',
        unit: 's',
        value: Math.max(stopping.moved, stopping.stayed),
        atMost: 3,
      },
      {
        label: 'One of two gets `kill -9`: longest wait',
        unit: 's',
        value: Math.max(killing.moved, killing.stayed),
        atMost: 15,
      },
    ];
  },
};
