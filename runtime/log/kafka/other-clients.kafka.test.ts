import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { AssignerProtocol, Partitioners } from 'kafkajs';
import { eventually } from '../../../test/support/eventually';
import {
  createTopic,
  deleteTopics,
  kafkaLog,
  plainKafka,
  SHARED_BROKER,
  uniquePrefix,
} from '../../../test/support/kafka-log';
import { storedRecords, storedTexts, textRecords } from '../../../test/support/log-contract';
import { systemClock } from '../../time/clock';
import { readRange } from '../read';
import { Records } from '../record-batch';

const prefix = uniquePrefix();
const log = kafkaLog(SHARED_BROKER, prefix);
const kafka = plainKafka(SHARED_BROKER);
const clients = [];

afterAll(async () => {
  await Promise.all([log.close(), ...clients.map((client) => client.disconnect())]);
  await deleteTopics(SHARED_BROKER, prefix);
});

async function connected(client) {
  clients.push(client);
  await client.connect();
  return client;
}

async function kcat(topic, args, input = '') {
  const running = promisify(execFile)('kcat', ['-b', SHARED_BROKER, '-t', prefix + topic, '-p', '0', ...args]);
  running.child.stdin.end(input);
  return (await running).stdout;
}

async function transactionOf(id, topic) {
  const options = { transactionalId: prefix + id, createPartitioner: Partitioners.DefaultPartitioner };
  const transaction = await (await connected(kafka.producer(options))).transaction();
  const write = (value, key = null) => transaction.send({ topic: prefix + topic, messages: [{ key, value }] });
  return { ...transaction, write };
}

test.each(['gzip', 'snappy', 'lz4', 'zstd'])('what kcat compresses with %s is read', async (codec) => {
  const at = await createTopic(log, codec);
  const lines = Array.from({ length: 5000 }, (_, i) => `key-${i}:${`value ${i} `.repeat(20)}`);
  await kcat(codec, ['-P', '-z', codec, '-K:', '-H', 'from=kcat', '-X', 'linger.ms=200'], lines.join('\n'));
  const records = await storedRecords(log, at);
  expect(records.map(({ key, value }) => `${key}:${value}`)).toEqual(lines);
  expect(records[4999].headers).toEqual([['from', Buffer.from('kcat')]]);
  // Only a decompressed batch starts with a record and not with a header, so the codec was really used.
  expect(records.some(({ valueStart }) => valueStart < 61)).toBe(true);
});

test('kcat reads what is appended and committed, with its checksums on', async () => {
  const at = await createTopic(log, 'outgoing');
  const records = new Records().add('größe', Buffer.from('a'), 1, [['h', Buffer.from('1')]]).add('gone', null);
  await log.append([{ ...at, records }]);
  const writer = await log.openWriter('outgoing');
  expect([await writer.commit([{ ...at, records }]), await writer.commit([{ ...at, records }])]).toEqual([[2], [5]]);
  const read = await kcat(at.topic, ['-C', '-c6', '-Z', '-X', 'check.crcs=true', '-f', '%o %k %s %h\n']);
  expect(read).toBe([0, 2, 5].map((offset) => `${offset} größe a h=1\n${offset + 1} gone NULL \n`).join(''));
});

test('kcat reads what is compressed, and the broker stores it so', async () => {
  const at = await createTopic(log, 'compressed');
  const lines = Array.from({ length: 15_000 }, (_, i) => `value ${i} `.repeat(5));
  const records = textRecords(...lines);
  records.compress = true;
  await (await log.openWriter('compressed')).commit([{ ...at, records }]);
  const read = await kcat(at.topic, ['-C', `-c${lines.length}`, '-X', 'check.crcs=true']);
  expect(read).toBe(`${lines.join('\n')}\n`);
  expect((await storedRecords(log, at))[0].valueStart).toBeLessThan(61);
});

test('nested aborted transactions are never read, wherever reading starts', async () => {
  const at = await createTopic(log, 'nested');
  const [outer, inner, good] = await Promise.all(['outer', 'inner', 'good'].map((id) => transactionOf(id, at.topic)));
  // This key is the same as an abort marker's.
  await outer.write('aborted 0', Buffer.alloc(4));
  await inner.write('aborted 1');
  await good.write('kept 2');
  await inner.write('aborted 3');
  await inner.abort();
  await outer.write('aborted again');
  await outer.abort();
  await good.commit();
  await eventually(async () => expect(await log.bounds([at])).toEqual([{ start: 0, end: 8 }]));
  for (let offset = 0; offset < 8; offset++) {
    const texts = [];
    for await (const page of readRange({ log, clock: systemClock }, { ...at, offset }, 8)) {
      texts.push(...page.records.map(({ value }) => String(value)));
    }
    expect([offset, texts]).toEqual([offset, offset <= 2 ? ['kept 2'] : []]);
  }
});

test("opening a writer aborts its id's open transaction, which the bounds had counted", async () => {
  const at = await createTopic(log, 'open');
  const stalled = await transactionOf('stalled', at.topic);
  await stalled.write('never committed');
  await log.append([{ ...at, records: textRecords('behind it') }]);
  expect(await log.bounds([at])).toEqual([{ start: 0, end: 2 }]);
  await log.openWriter('stalled');
  expect(await log.bounds([at])).toEqual([{ start: 0, end: 3 }]);
  expect(await storedTexts(log, at)).toEqual(['behind it']);
  await expect(stalled.commit()).rejects.toThrow(/old epoch/);
});

test('a topic that has been compacted is read to its end', async () => {
  const config = {
    'cleanup.policy': 'compact',
    'segment.ms': '50',
    'min.cleanable.dirty.ratio': '0',
    'delete.retention.ms': '0',
  };
  const at = await createTopic(log, 'compacted', 1, config);
  const write = (...keys) => [
    { ...at, records: keys.reduce((all, key) => all.add(key, Buffer.from(key)), new Records()) },
  ];
  // The cleaner keeps each producer's last batch, with no records in it.
  for (const id of ['first', 'second']) await (await log.openWriter(id)).commit(write('a', 'b'));
  await log.append(write('a', 'b', 'a', 'c'));
  await eventually(async () => {
    await log.append(write('filler'));
    const kept = (await storedRecords(log, at)).filter(({ key }) => String(key) !== 'filler');
    expect(kept.map(({ value }) => String(value))).toEqual(['b', 'a', 'c']);
  });
});

test("Kafka's tools can see a member's partitions and its progress", async () => {
  const at = await createTopic(log, 'watched', 3);
  const spec = {
    group: 'watchers',
    topics: [at.topic],
    tasks: 2,
    address: 'here',
    preferred: [],
    onTasks: async () => {},
  };
  const membership = log.join(spec);
  await eventually(() => membership.commitOffsets([{ ...at, offset: 4, metadata: 'n' }]));
  const admin = await connected(kafka.admin());
  const [group] = (await admin.describeGroups([`${prefix}watchers`])).groups;
  const { assignment } = AssignerProtocol.MemberAssignment.decode(group.members[0].memberAssignment);
  expect([group.protocolType, assignment]).toEqual(['consumer', { [prefix + at.topic]: [0, 1, 2] }]);
  expect(await admin.fetchOffsets({ groupId: `${prefix}watchers` })).toEqual([
    { topic: prefix + at.topic, partitions: [{ partition: 0, offset: '4', metadata: 'n' }] },
  ]);
});

test('correcting one setting of a topic keeps its others', async () => {
  await createTopic(log, 'tuned', 1, { 'retention.ms': '1000000', 'segment.ms': '2000000' });
  await createTopic(log, 'tuned', 1, { 'retention.ms': '-1' });
  const spec = { name: 'tuned', partitions: 1, config: { 'retention.ms': '-1', 'segment.ms': '2000000' } };
  await eventually(async () => expect(await log.ensureTopics([spec], { dryRun: true })).toEqual([]));
});

test('a topic that is made again has a new id, and a cursor on the old one stops', async () => {
  const at = await createTopic(log, 'remade');
  const big = () => [{ ...at, records: textRecords('x'.repeat(400_000)) }];
  await log.append(big());
  const before = await log.describe([at.topic]);
  let ready = false;
  const cursor = log.follow({ ...at, offset: 0 }, () => (ready = true));
  await eventually(() => expect(ready).toBe(true));
  await deleteTopics(SHARED_BROKER, prefix + at.topic);
  await eventually(async () => expect((await log.describe([at.topic])).size).toBe(0));
  await createTopic(log, at.topic);
  await Promise.all([log.append(big()), log.append(big())]);
  expect(await log.describe([at.topic])).not.toEqual(before);
  expect(cursor.take().next).toBe(1);
  expect(() => cursor.take()).toThrow(expect.objectContaining({ code: 'out_of_range' }));
});
