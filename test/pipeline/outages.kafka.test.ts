import avro from 'avsc';
import { CompressionTypes } from 'kafkajs';
import { Records } from '../../runtime/log/record-batch';
import { stockQuery } from '../../schemas/queries/ledger';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { startFakeRegistry } from '../support/fake-registry';
import { plainKafka, SHARED_BROKER } from '../support/kafka-log';
import { startKafkaProxy } from '../support/kafka-proxy';
import { at, count, move, order } from '../support/scenario';

const STOCK = ['snapshots', 'increments', 'skus', 'ledger'];
let deployment: Deployment;

beforeEach(async () => {
  deployment = await Deployment.create({ log: 'kafka', partitions: 2, variables: { SCHEMA_REGISTRY_URL: '' } });
});
afterEach(() => deployment.close());

const readiness = async ({ url }) => {
  const response = await fetch(`${url}/readyz`);
  return `${response.status} ${await response.text()}`;
};

async function figures() {
  await deployment.settle();
  const messages = await deployment.values('availability.web');
  const available = Object.fromEntries(messages.map(({ sku, available }) => [sku, available]));
  return { available, deadLetters: (await deployment.values('dead-letters')).length };
}

test('a registry outage pauses its reader, which then resumes with nothing dead-lettered', async () => {
  const registry = await startFakeRegistry();
  const types = { eventId: 'string', sku: 'string', warehouse: 'string', delta: 'int', occurredAt: 'long' };
  const schema = {
    type: 'record',
    name: 'Move',
    fields: Object.entries(types).map(([name, type]) => ({ name, type })),
  };
  const value = { eventId: 'e', sku: 'A', warehouse: 'w1', delta: 4, occurredAt: Date.parse(at('02:00')) };
  const framed = Buffer.concat([
    Buffer.of(0, 0, 0, 0, registry.add(schema)),
    avro.Type.forSchema(schema).toBuffer(value),
  ]);
  registry.fault = (response) => response.writeHead(503).end();
  try {
    const running = await deployment
      .spawn(STOCK, { SCHEMA_REGISTRY_URL: registry.url, STOCKLINE_OUTPUT: 'json' })
      .ready();
    await deployment.connection.log.append([
      { topic: 'stock.increments', partition: 0, records: new Records().add(null, framed) },
    ]);
    await eventually(async () => expect(await readiness(running)).toMatch(/^503 increments: .*registry/));
    registry.fault = null;
    expect(await figures()).toEqual({ available: { A: 4 }, deadLetters: 0 });
    await running.ready();
  } finally {
    await registry.close();
  }
});

test('a broker outage pauses every service, and they resume by themselves', async () => {
  const proxy = await startKafkaProxy(SHARED_BROKER);
  try {
    const running = await deployment.spawn(STOCK, { KAFKA_BOOTSTRAP_SERVERS: proxy.bootstrap }).ready();
    await deployment.send([count('A', 10, '01:00')]);
    await deployment.settle();
    proxy.setDown(true);
    await deployment.send([move('e1', 'A', -3, '02:00')]);
    await eventually(async () => expect(await readiness(running)).toMatch(/^503/));
    expect((await fetch(`${running.url}/healthz`)).status).toBe(200);
    proxy.setDown(false);
    expect(await figures()).toEqual({ available: { A: 7 }, deadLetters: 0 });
    await running.ready();
  } finally {
    await proxy.close();
  }
});

test('input lost to retention halts its partition, until an operator accepts the loss', async () => {
  const { log } = deployment.connection;
  const write = (event) => {
    const records = new Records().add(null, Buffer.from(JSON.stringify(event.value)));
    return log.append([{ topic: event.topic, partition: 0, records }]);
  };
  await write(move('lost', 'A', 100, '02:00'));
  await write(move('kept', 'A', 1, '02:00'));
  await log.trim([{ topic: 'stock.increments', partition: 0, offset: 1 }]);

  const halted = deployment.spawn(STOCK);
  await eventually(async () =>
    expect(await readiness(halted)).toBe(
      '503 increments: stock.increments has lost input in partitions 0: offset 0 is next, but it holds 1 to 2\n',
    ),
  );
  expect(await halted.stop()).toBe(0);
  expect(await deployment.values('availability.web')).toEqual([]);
  await deployment.run(...STOCK, '--accept-lost-input');
  expect(await figures()).toEqual({ available: { A: 1 }, deadLetters: 1 });
});

test("records too large for a dead letter stop no service, and neither does the loss of a group's offsets", async () => {
  const { prefix, connection } = deployment;
  const kafka = plainKafka(SHARED_BROKER);
  const [producer, admin] = [kafka.producer(), kafka.admin()];
  await producer.connect();
  const produce = (topic, message) =>
    producer.send({
      topic: prefix + topic,
      compression: CompressionTypes.GZIP,
      messages: [{ partition: 0, ...message }],
    });
  const tooMany = JSON.stringify(move('too-many', 'A', 1e12, '02:00').value);
  await produce('stock.increments', { value: JSON.stringify(move('fine', 'A', 5, '02:00').value) });
  await produce('stock.increments', { value: Buffer.alloc(17 * 2 ** 20) });
  await produce('stock.increments', { key: Buffer.alloc(9e6), value: tooMany });
  const badLine = JSON.stringify(order('placed', '1', '02:00', [['A', -1]]).value);
  await produce('orders.events', { value: badLine, headers: { blob: Buffer.alloc(9e6) } });
  await producer.disconnect();

  const running = await deployment.spawn([...STOCK, 'orders']).ready();
  expect(await figures()).toEqual({ available: { A: 5 }, deadLetters: 3 });
  const causes = (await deployment.values('dead-letters')).map(({ cause }) => cause.match(/letter: (.*)\)/)[1]);
  expect(causes.sort()).toEqual([
    '1 of 1 headers were left out',
    'the key was cut from 9000000 bytes',
    'the value was cut from 17825792 bytes',
  ]);

  expect(await running.stop()).toBe(0);
  const input = { topic: 'stock.increments', partition: 0 };
  expect(await connection.log.committedOffsets('stockline-increments', [input])).toMatchObject([
    { offset: 3, epoch: 0 },
  ]);
  await admin.deleteGroups([`${prefix}stockline-increments`]).finally(() => admin.disconnect());
  await connection.log.trim([{ ...input, offset: 3 }]);
  await deployment.send([move('later', 'A', 1, '02:00')]);
  await deployment.run(...STOCK, 'orders');
  expect(await figures()).toEqual({ available: { A: 6 }, deadLetters: 3 });
});

test("a wrong clock, of a command or of a service, gives way to the brokers'", async () => {
  const fastBy = (ms) => {
    const script = deployment.file(`${ms}.cjs`, `const now = Date.now; Date.now = () => now() + ${ms};`);
    return { NODE_OPTIONS: `--require ${script}` };
  };
  const yearAhead = deployment.spawn(['ledger'], fastBy(365 * 86_400_000));
  await deployment.run(...STOCK);
  Object.assign(deployment.variables, fastBy(2 * 3_600_000));
  const counted = await deployment.cli(['count', 'A', '10', '--warehouse', 'w1', '--reason', 'checked the shelf']);
  expect([counted.code, counted.stderr]).toEqual([0, '']);
  const { positions } = await deployment.connection.queries.ask(stockQuery, 'A', { sku: 'A' });
  expect(positions[0].countedAt).toBeLessThanOrEqual(Date.now());
  await deployment.send([move('loss', 'A', -3, new Date().toISOString())]);
  expect(await figures()).toEqual({ available: { A: 7 }, deadLetters: 0 });
  const waiting = { msg: 'cannot start yet; trying again', reason: expect.stringContaining('set the wrong one right') };
  await eventually(() => expect(yearAhead.logs.at(-1)).toMatchObject(waiting));
});

test('an inbound topic may grow while its reader runs', async () => {
  await deployment.run(...STOCK);
  const admin = plainKafka(SHARED_BROKER).admin();
  await admin.createPartitions({ topicPartitions: [{ topic: `${deployment.prefix}stock.increments`, count: 7 }] });
  await admin.disconnect();
  await eventually(async () => {
    expect((await deployment.connection.log.describe(['stock.increments'])).get('stock.increments').partitions).toBe(7);
  });
  const skus = Array.from({ length: 30 }, (_, n) => `S${n}`);
  await deployment.send(skus.map((sku) => move('e', sku, 2, '02:00')));
  expect(await figures()).toEqual({ available: Object.fromEntries(skus.map((sku) => [sku, 2])), deadLetters: 0 });
});
