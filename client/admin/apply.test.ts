import { parseSettings } from '../../domain/settings';
import { Records } from '../../runtime/log/record-batch';
import { readPublished } from '../../runtime/settings/published-settings';
import { allTopics } from '../../schemas/topics';
import { injectBrokerFaults } from '../../test/support/broker-faults';
import { memoryConnection } from '../../test/support/memory-connection';
import { spansOf } from '../topics/read-topic';
import { apply } from './apply';
import { publishedSettings } from './settings';

const web = parseSettings({ channels: { web: {} } });
const partitionsOf = async (connection, ...topics) =>
  [...(await connection.log.describe(topics)).values()].map(({ partitions }) => partitions);
const create = (connection, name, partitions) =>
  connection.log.ensureTopics([{ name, partitions, config: {} }], { dryRun: false });

test('a dry run says what the real one does, and a second run has nothing to do', async () => {
  const connection = memoryConnection();
  const names = allTopics(['default']).map(({ name }) => name);
  const planned = await apply(connection, null, { dryRun: true });
  expect(await partitionsOf(connection, ...names)).toEqual([]);
  expect(await apply(connection, null)).toEqual(planned);
  expect(await partitionsOf(connection, ...names)).toHaveLength(names.length);
  expect(await partitionsOf(connection, 'ledger.live', 'auction.events')).toEqual([12, 1]);
  expect(await apply(connection, parseSettings({}))).toEqual([]);
  expect(await readPublished(connection)).toMatchObject({ version: 1, partitions: 12 });
});

test('with no settings and no count, the published ones stay', async () => {
  const connection = memoryConnection();
  await apply(connection, web, { partitions: 2 });
  expect(await apply(connection, null)).toEqual([]);
  expect((await publishedSettings(connection)).file).toEqual(web.file);
});

test('settings that have been lost are not replaced by the defaults', async () => {
  const connection = memoryConnection();
  const faults = injectBrokerFaults(connection.log);
  await apply(connection, web, { partitions: 2 });
  const records = new Records().add(null, Buffer.of(1));
  await connection.log.append([{ topic: 'ledger.changes', partition: 1, records }]);
  await faults.recreateTopic('settings');
  await expect(apply(connection, null)).rejects.toThrow('settings have been lost');
  expect(await apply(connection, web)).toEqual(['Publish the settings, with the channels web.']);
});

test("a change is listed, published and announced, and a removed channel's topic stays", async () => {
  const connection = memoryConnection();
  await apply(connection, web, { partitions: 2 });
  const changes = await apply(connection, parseSettings({ channels: { ebay: {} }, buffer: { percent: 9 } }));
  expect(changes.filter((change) => !change.startsWith('Create'))).toEqual([
    'Remove channels.web.',
    expect.stringMatching(/^Add channels.ebay: /),
    'Change buffer.percent from 5 to 9.',
    'Publish the settings, with the channels ebay.',
  ]);
  expect(await partitionsOf(connection, 'availability.web', 'availability.ebay')).toEqual([2, 2]);
  expect((await spansOf(connection, 'ledger.live')).map(({ end }) => end)).toEqual([2, 2]);
});

test('the partition count cannot change', async () => {
  const connection = memoryConnection();
  await apply(connection, web, { partitions: 2 });
  await expect(apply(connection, web, { partitions: 3 })).rejects.toThrow('has 2 partitions and cannot change to 3');
});

test('topics made beforehand set the count, and an inbound one may have its own', async () => {
  const connection = memoryConnection();
  await create(connection, 'ledger.live', 3);
  await create(connection, 'stock.increments', 7);
  await apply(connection, web);
  expect(await partitionsOf(connection, 'stock.increments', 'ledger.journal')).toEqual([7, 3]);
});

test('a topic that does not fit stops everything before anything is made', async () => {
  const connection = memoryConnection();
  await create(connection, 'auction.events', 4);
  await expect(apply(connection, web)).rejects.toThrow('auction.events has 4 partitions, and needs 1');
  expect(await partitionsOf(connection, 'settings')).toEqual([]);
});
