import type { TopicPartition } from '../../../runtime/log/log';
import { eachPartition } from '../../../runtime/log/partitions';
import { readAll } from '../../../runtime/log/read';
import { Records } from '../../../runtime/log/record-batch';
import { groupOf } from '../../../runtime/topic';
import { allTopics } from '../../../schemas/topics';
import { drain } from '../drain';
import type { World } from '../world';
import type { Incident } from '.';

/** An order or a bid that is sent again may be past its deadline, so the input that is lost is stock. */
const FEEDS = [
  { topic: 'stock.increments', service: 'increments' },
  { topic: 'stock.snapshots', service: 'snapshots' },
];

// Only the records that were lost are sent again, so a later one that is dropped as a repeat stays missing.
export const LOST_INPUT: Record<string, Incident> = {
  async 'an input partition loses its tail'({ world, operator, allowances, trade }) {
    const { topic, service } = world.random.pick(FEEDS);
    const at = { topic, partition: world.random.between(0, world.partitions - 1) };
    const lost = world.random.between(1, 5);
    const sendAgain = await keepCopy(world, [at], lost);
    world.allowedHalt = /truncated/;
    allowances.stockWasLate = true;
    await world.brokers.loseTail(at, lost);
    await trade(3);
    // Nothing can show the loss of records that were never read, so their producer has to notice that.
    await ((await operator.halts()).length > 0 ? operator.acceptLoss(service, sendAgain) : sendAgain());
  },

  async 'an input topic is created again'({ world, operator, allowances, trade }) {
    const { topic, service } = world.random.pick(FEEDS);
    await drain(world);
    await trade(1);
    const sendAgain = await keepCopy(world, eachPartition(topic, world.partitions));
    world.allowedHalt = /recreated|created again/;
    allowances.stockWasLate = true;
    await world.brokers.recreateTopic(topic);
    await trade(2);
    if ((await operator.halts()).length > 0) await operator.acceptLoss(service, sendAgain);
  },

  async 'offsets expire, with nothing unread'({ world, operator }) {
    await drain(world);
    const topics = allTopics([]).filter(({ reader }) => reader !== null);
    const expire = async () => {
      for (const { reader } of topics) world.brokers.expireOffsets(groupOf(reader));
      for (const { topic } of FEEDS) await deleteAll(world, eachPartition(topic, world.partitions));
    };
    await operator.restart(null, expire, { wipe: world.random.chance(0.5) });
  },

  async 'offsets expire, and so does unread input'({ world, operator, allowances, trade }) {
    const { topic, service } = world.random.pick(FEEDS);
    const partitions = eachPartition(topic, world.partitions);
    let sendAgain: () => Promise<void>;
    world.allowedHalt = /is next, but it holds/;
    allowances.stockWasLate = true;
    await operator.restart(service, async () => {
      await trade(2);
      sendAgain = await keepCopy(world, partitions);
      world.brokers.expireOffsets(groupOf(service));
      await deleteAll(world, partitions);
    });
    await trade(1);
    if ((await operator.halts()).length > 0) await operator.acceptLoss(service, sendAgain);
  },
};

/** Copies the last records of some partitions. The function that it returns sends them again. */
async function keepCopy(world: World, partitions: TopicPartition[], last = Infinity): Promise<() => Promise<void>> {
  const writes = [];
  for (const at of partitions) {
    const all = [];
    for await (const { records } of readAll(world.connection, at.topic, at.partition)) all.push(...records);
    for (const { key, value } of all.slice(-last)) writes.push({ ...at, records: new Records().add(key, value) });
  }
  return () => world.connection.log.append(writes);
}

async function deleteAll({ connection: { log } }: World, partitions: TopicPartition[]): Promise<void> {
  const bounds = await log.bounds(partitions);
  await log.trim(partitions.map((at, index) => ({ ...at, offset: bounds[index].end })));
}
