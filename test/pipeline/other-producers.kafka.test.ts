import { SchemaRegistry, SchemaType } from '@kafkajs/confluent-schema-registry';
import { Partitioners } from 'kafkajs';
import { orderEvents } from '../../schemas/topics/inbound';
import { Deployment, SHARED_REGISTRY } from '../support/deployment';
import { eventually } from '../support/eventually';
import { plainKafka, SHARED_BROKER } from '../support/kafka-log';
import { kcat, kcatValues } from '../support/kcat';
import { at, count, move, streamFaults } from '../support/scenario';

const kafka = plainKafka(SHARED_BROKER);
const producers = [];
let deployment: Deployment;
let topic: (name: string) => string;

beforeAll(async () => {
  deployment = await Deployment.create({ log: 'kafka', variables: { STOCKLINE_OUTPUT: 'json' } });
  topic = (name) => deployment.prefix + name;
  await deployment.run('snapshots', 'increments', 'skus', 'ledger');
});
afterAll(async () => {
  await Promise.all(producers.map((producer) => producer.disconnect()));
  await deployment.close();
});

async function producer(options = {}) {
  const made = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner, ...options });
  producers.push(made);
  await made.connect();
  return made;
}

/** Each SKU's last figure on the web channel, as kcat reads it. */
async function published(prefix: string) {
  await deployment.settle();
  const messages = await kcatValues(topic('availability.web'));
  expect(streamFaults({ stock: {}, topics: { 'availability.web': messages } })).toEqual([]);
  return Object.fromEntries(
    messages.filter(({ sku }) => sku.startsWith(prefix)).map(({ sku, available }) => [sku, available]),
  );
}

test("kcat's records, spread by its own partitioner and compressed, come out as the right figures", async () => {
  const skus = Array.from({ length: 50 }, (_, n) => `K${n}`);
  const write = (events, codec) => {
    const lines = events.map(({ value }) => `${value.eventId ?? value.sku}|${JSON.stringify(value)}`);
    return kcat(['-P', '-K|', '-z', codec, '-t', topic(events[0].topic)], lines.join('\n'));
  };
  await write(
    skus.map((sku, n) => count(sku, 100 + n, '01:00')),
    'none',
  );
  for (const codec of ['gzip', 'snappy', 'lz4', 'zstd']) {
    await write(
      skus.flatMap((sku) => [1, 2, 1].map((n) => move(`${sku}-${codec}-${n}`, sku, -n, '02:00'))),
      codec,
    );
  }
  expect(await published('K')).toEqual(Object.fromEntries(skus.map((sku, n) => [sku, 88 + n])));
});

test('two producers that abort nested transactions change nothing', async () => {
  await deployment.send([count('T', 10, '01:00')]);
  const [outer, inner, good] = await Promise.all(
    ['outer', 'inner', 'good'].map(async (id) => (await producer({ transactionalId: topic(id) })).transaction()),
  );
  const write = (transaction, id, delta) =>
    transaction.send({
      topic: topic('stock.increments'),
      messages: [{ partition: 0, value: JSON.stringify(move(id, 'T', delta, '02:00').value) }],
    });
  await write(outer, 'a', 100);
  await write(inner, 'b', 1000);
  await write(good, 'c', 1);
  await inner.abort();
  await write(outer, 'd', 10_000);
  await outer.abort();
  await good.commit();
  expect(await published('T')).toEqual({ T: 11 });
});

test("Avro from an older or newer writer is read by its fields' names", async () => {
  const registry = new SchemaRegistry({ host: SHARED_REGISTRY });
  const fields = (types) => Object.entries(types).map(([name, type]) => ({ name, type }));
  const encode = async (name, types, value) => {
    const schema = JSON.stringify({ type: 'record', name, namespace: 'wms', fields: fields(types) });
    const { id } = await registry.register({ type: SchemaType.AVRO, schema }, { subject: topic(name) });
    return { value: await registry.encode(id, value) };
  };
  const older = { sku: 'string', warehouse: 'string', delta: 'int', eventId: 'string', occurredAt: 'long' };
  const base = { sku: 'V', warehouse: 'w1', occurredAt: Date.parse(at('02:00')) };
  const messages = [
    await encode('Older', older, { ...base, eventId: 'old', delta: 3 }),
    await encode(
      'Newer',
      { bins: { type: 'array', items: 'string' }, ...older },
      { ...base, bins: ['a'], eventId: 'new', delta: 4 },
    ),
  ];
  await (await producer()).send({ topic: topic('stock.increments'), messages });
  expect(await published('V')).toEqual({ V: 7 });
});

test('a tombstone is passed over, bad records go to dead-letters with their bytes and cause, and the partition goes on', async () => {
  const json = (event) => Buffer.from(JSON.stringify(event.value));
  const { id } = await (
    await fetch(
      `${SHARED_REGISTRY}/subjects/${topic('orders.events')}-stockline.${orderEvents.shape.name}/versions/latest`,
    )
  ).json();
  const avro = (schemaId, ...bytes) => {
    const framed = Buffer.from([0, 0, 0, 0, 0, ...bytes]);
    framed.writeInt32BE(schemaId, 1);
    return framed;
  };
  const bad = [
    [Buffer.from('{"sku": '), /JSON/],
    [Buffer.from([0xff, 0xfe, 1]), /./],
    [avro(2_000_000_000, 1), /2000000000/],
    // Three empty strings, a time, and then a list that claims a billion items.
    [avro(id, 0, 0, 0, 0, 2, 0x80, 0x80, 0x80, 0x80, 0x08), /Avro/],
    [json(move('e', 'B', 1, '02:00', { channel: 'nowhere' })), /nowhere/],
    [json(move('e', 'B', 1, '02:00', { reason: 'x'.repeat(1_020_000) })), /limit|bytes|long/],
  ];
  const sender = await producer();
  for (const value of [null, ...bad.map(([bytes]) => bytes), json(move('good', 'B', 5, '02:00'))]) {
    await sender.send({
      topic: topic('stock.increments'),
      messages: [{ partition: 1, key: 'k', value, headers: { trace: 't' } }],
    });
  }
  expect(await published('B')).toEqual({ B: 5 });

  const letters = [];
  const consumer = kafka.consumer({ groupId: topic('reader'), maxWaitTimeInMs: 50 });
  producers.push(consumer);
  await consumer.connect();
  await consumer.subscribe({ topic: topic('dead-letters'), fromBeginning: true });
  await consumer.run({ eachMessage: async ({ message }) => void letters.push(message) });
  await eventually(() => expect(letters).toHaveLength(bad.length));
  const header = (letter, name) => String(letter.headers[`__streams.errors.${name}`]);
  expect(
    letters.map((letter, n) => [
      letter.value.equals(bad[n][0]),
      `${letter.key} ${letter.headers.trace}`,
      header(letter, 'topic'),
      header(letter, 'message'),
    ]),
  ).toEqual(bad.map(([, cause]) => [true, 'k t', 'stock.increments', expect.stringMatching(cause)]));
});
