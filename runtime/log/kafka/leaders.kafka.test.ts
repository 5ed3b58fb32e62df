import { readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { type Cluster, startCluster } from '../../../test/support/brokers';
import { eventually } from '../../../test/support/eventually';
import { createTopic, kafkaLog } from '../../../test/support/kafka-log';
import { storedTexts, textRecords } from '../../../test/support/log-contract';
import { sleep, systemClock } from '../../time/clock';
import { Cluster as ClusterView } from './cluster';
import { kafkaOptionsFrom } from './options';

let cluster: Cluster;
const logs = [];
const open = (options) => logs[logs.push(kafkaLog(cluster.bootstrap, '', options)) - 1];

const fragileReaders = [];

/** Takes all that a cursor gives, until it fails. */
function read(log, from) {
  const seen = { texts: [], epoch: undefined, error: null };
  const cursor = log.follow(from, () => {
    try {
      for (let page = cursor.take(); page; page = cursor.take()) {
        seen.texts.push(...page.records.map((record) => String(record.value)));
        seen.epoch = page.epoch;
      }
    } catch (error) {
      seen.error = `${error.code} from ${error.intactUpTo}: ${error.message}`;
    }
  });
  return seen;
}

beforeAll(async () => {
  cluster = await startCluster({ brokers: 3 });
});
afterAll(async () => {
  await Promise.all(logs.map((log) => log.close()));
  await cluster?.close();
});

test('when a broker is killed, commits go on exactly once, appends in order, and healthy partitions unharmed', async () => {
  const log = open();
  const partitions = [0, 1, 2];
  await createTopic(log, 'journal', 3);
  await createTopic(log, 'inbox', 3);
  await createTopic(open({ replication: 1 }), 'fragile', 3);
  const spec = { name: 'journal', partitions: 3, config: { 'min.insync.replicas': '2' } };
  await eventually(async () => expect(await log.ensureTopics([spec], { dryRun: true })).toEqual([]));

  for (const text of ['a', 'b']) {
    await log.append(partitions.map((partition) => ({ topic: 'fragile', partition, records: textRecords(text) })));
  }
  for (const partition of partitions) fragileReaders.push(read(log, { topic: 'fragile', partition, offset: 0 }));

  const followed = partitions.map((partition) => read(log, { topic: 'journal', partition, offset: 0 }).texts);
  // These four ids have their coordinators on all three brokers.
  const writers = await Promise.all(['a', 'b', 'c', 'd'].map((id) => log.openWriter(id)));
  const done = [];
  let stop = false;
  const working = (async () => {
    while (!stop) {
      const text = String(done.length);
      const to = (topic) => partitions.map((partition) => ({ topic, partition, records: textRecords(text) }));
      await Promise.all([writers[done.length % 4].commit(to('journal')), log.append(to('inbox'))]);
      done.push(text);
      await sleep(systemClock, 0);
    }
  })();
  const progress = (count) => Promise.race([working, eventually(() => expect(done.length).toBeGreaterThan(count))]);
  await progress(20);
  await cluster.brokers[0].kill('SIGKILL');
  await progress(done.length + 20);
  stop = true;
  await working;

  await eventually(() => expect(followed).toEqual([done, done, done]));
  for (const partition of partitions) {
    expect([...new Set(await storedTexts(log, { topic: 'inbox', partition }))]).toEqual(done);
  }
  const impatient = open({ timeoutMs: 1500 });
  const outcomes = await Promise.all(
    partitions.map((partition) =>
      impatient.append([{ topic: 'fragile', partition, records: textRecords('x') }]).then(
        () => 'written',
        (error) => error.code,
      ),
    ),
  );
  expect(outcomes.sort()).toEqual(['unavailable', 'written', 'written']);
});

test('when it comes back without its last record, a reader that had passed it is told, though others took its offset', async () => {
  const [{ directory }] = cluster.brokers;
  const segment = readdirSync(directory, { recursive: true }).find((path) => /fragile-\d\/0+\.log$/.test(path));
  const at = { topic: 'fragile', partition: Number(segment.match(/fragile-(\d)/)[1]) };
  truncateSync(join(directory, segment), statSync(join(directory, segment)).size / 2);
  await cluster.brokers[0].start();
  const log = open();
  await log.append([{ ...at, records: textRecords('c', 'd') }]);

  const running = fragileReaders[at.partition];
  const { epoch } = running;
  const readers = [running, read(log, { ...at, offset: 2, epoch }), read(log, { ...at, offset: 1, epoch })];
  const error = `out_of_range from 1: Cannot read fragile/${at.partition}: it was truncated: its leader lacks offset 1 of leader epoch ${epoch}`;
  await eventually(() =>
    expect(readers).toMatchObject([
      { texts: ['a', 'b'], error },
      { texts: [], error },
      { texts: ['c', 'd'], error: null },
    ]),
  );
  expect(readers[2].epoch).toBeGreaterThan(epoch);
});

test('a topic that is made while one of three brokers is down has three copies, and one with fewer is warned of', async () => {
  await cluster.brokers[0].kill('SIGKILL');
  const view = new ClusterView(kafkaOptionsFrom({ KAFKA_BOOTSTRAP_SERVERS: cluster.bootstrap }));
  await eventually(async () => expect((await view.refresh([])).brokers.size).toBe(2)).finally(() => view.close());
  await createTopic(open({ replication: 2 }), 'thin');
  await createTopic(open(), 'late');
  const specs = [
    { name: 'late', partitions: 1, config: { 'min.insync.replicas': '2' } },
    { name: 'thin', partitions: 1, config: {} },
  ];
  expect(await open({ replication: 3 }).ensureTopics(specs, { dryRun: true })).toEqual([
    expect.stringMatching(/^Warning, for thin: there are fewer than 3 copies/),
  ]);
});
