import pino from 'pino';
import { allStockThen } from '../../client/queries/stock';
import { parseSettings } from '../../domain/settings';
import { PackWriter } from '../../runtime/codec/pack';
import { fromUnits } from '../../runtime/codec/quantity';
import { openEmbeddedLog } from '../../runtime/log/embedded';
import { readRange } from '../../runtime/log/read';
import { Records } from '../../runtime/log/record-batch';
import { systemClock } from '../../runtime/time/clock';
import { ledgerChanges } from '../../schemas/topics/ledger-entry';
import { service } from '../../services/changelog/main';

export const PARTITION = { topic: ledgerChanges.name, partition: 0 };
export const entry = (fields) => ({
  ...{ sku: 'A', warehouse: 'w', channel: null, type: 'RESTOCK', quantity: 1, cause: 'increment' },
  ...{ reference: null, reason: null, occurredAt: 0, bookedAt: 0, ...fields },
});
export const restocks = (count, fields = (_) => ({})) =>
  Array.from({ length: count }, (_, i) => entry({ occurredAt: i, bookedAt: i, ...fields(i) }));
export const all = async (batches) => {
  const items = [];
  for await (const batch of batches) items.push(...batch);
  return items;
};

/** An export writes the backlog to the file. */
export const written = (rig) => all(allStockThen(rig, { by: 'bookedAt', time: 0 }));

/** One partition of the service, which reads its topic only when told to. */
export async function changelog(dataDir = null) {
  const clock = systemClock;
  const log = openEmbeddedLog({ file: null, prefix: '', clock });
  await log.ensureTopics([{ name: PARTITION.topic, partitions: 1, config: {} }], { dryRun: false });
  const settings = parseSettings({});
  const [consumer] = service.consumers({
    log,
    clock,
    dataDir,
    settings: () => settings,
    logger: pino({ enabled: false }),
  });
  let offset = consumer.acquire(0, 'topic-1').offset;
  const askPartition = async (query, _, args) =>
    consumer
      .answers(0)
      .find(({ name }) => name === query.name)
      .respond(args);
  const rig = {
    log,
    clock,
    queries: { askPartition, partitions: async () => 1, ask: async () => ({ positions: [] }) },
    async book(entries) {
      const records = new Records();
      const pack = new PackWriter(ledgerChanges.codec, { source: '', settingsVersion: 0, formatLevel: 2 }, records);
      for (const each of entries) pack.add({ ...each, quantity: fromUnits(each.quantity) }, 0, 0);
      pack.seal();
      await log.append([{ ...PARTITION, records }]);
    },
    async read(entries = []) {
      await rig.book(entries);
      const [{ end }] = await log.bounds([PARTITION]);
      for await (const page of readRange(rig, { ...PARTITION, offset }, end)) {
        await consumer.handle([{ partition: 0, ...page }]);
      }
      offset = end;
    },
    restart(topicId = 'topic-1', meanwhile = () => {}) {
      consumer.release(0);
      meanwhile();
      offset = consumer.acquire(0, topicId).offset;
      return offset;
    },
  };
  return rig;
}
