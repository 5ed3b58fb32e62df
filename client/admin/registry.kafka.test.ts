import { SchemaRegistry, SchemaType } from '@kafkajs/confluent-schema-registry';
import { fromUnits } from '../../runtime/codec/quantity';
import { Records } from '../../runtime/log/record-batch';
import { avroSchema } from '../../runtime/wire';
import { catalogSkus, stockIncrements, stockSnapshots } from '../../schemas/topics/inbound';
import { alerts, availability } from '../../schemas/topics/outbound';
import { deleteTopics, SHARED_BROKER, uniquePrefix } from '../../test/support/kafka-log';
import { storedRecords } from '../../test/support/log-contract';
import { entriesOf } from '../../test/support/memory-connection';
import { framed, outcomeOf, recordOf } from '../../test/support/wire';
import { connect, type OpenConnection } from '../connect';
import { readLast } from '../topics/read-topic';
import { sendValues } from '../topics/send';
import { apply } from './apply';

const host = process.env.SCHEMA_REGISTRY_URL || 'http://127.0.0.1:8081/apis/ccompat/v6';
const prefix = uniquePrefix();
const theirs = new SchemaRegistry({ host });
const countedAt = Date.UTC(2026, 2, 1, 9, 30);
let connection: OpenConnection;
let theirCountId: number;
let planned: string[];
let done: string[];

const avro = (schema) => ({ type: SchemaType.AVRO, schema: JSON.stringify(schema) });
const subject = (topic) => `${prefix}${topic}-value`;
const levelOf = async (topic) => (await (await fetch(`${host}/config/${subject(topic)}`)).json()).compatibilityLevel;

beforeAll(async () => {
  connection = await connect({
    KAFKA_BOOTSTRAP_SERVERS: SHARED_BROKER,
    SCHEMA_REGISTRY_URL: host,
    STOCKLINE_PREFIX: prefix,
  });
  const fields = [
    { name: 'countedAt', type: { type: 'long', logicalType: 'timestamp-micros' } },
    { name: 'quantity', type: 'int' },
    { name: 'bin', type: 'string' },
    { name: 'warehouse', type: { type: 'enum', name: 'Site', symbols: ['leeds'] } },
    { name: 'sku', type: 'string' },
  ];
  const schema = JSON.stringify({ type: 'record', name: 'Tally', namespace: 'com.acme', fields });
  const options = { subject: `${prefix}stock.snapshots-value`, compatibility: 'FULL' };
  theirCountId = (await theirs.register({ type: SchemaType.AVRO, schema }, options)).id;
  // What 0.2.0 left under an inbound subject, and a level that an operator chose for an outbound one.
  await theirs.register(avro(avroSchema(stockIncrements.shape)), { subject: subject('stock.increments') });
  const shorter = avroSchema(alerts.shape);
  shorter.fields.pop();
  await theirs.register(avro(shorter), { subject: subject('alerts'), compatibility: 'FULL' });
  await expect(connection.wire.encoder(availability('default'))).rejects.toThrow('run "stockline apply"');
  planned = await apply(connection, null, { partitions: 1, dryRun: true });
  done = await apply(connection, null, { partitions: 1 });
});

afterAll(async () => {
  await connection.close();
  await deleteTopics(SHARED_BROKER, prefix);
});

test("apply registers our schemas, and leaves a producer's own subject alone", async () => {
  expect(planned).toEqual(expect.arrayContaining(done));
  expect(done).toContain(`Register the schema of ${prefix}availability.default-value.`);
  expect(await theirs.getLatestSchemaId(`${prefix}stock.snapshots-value`)).toBe(theirCountId);
  expect(await apply(connection, null)).toEqual([]);
});

test('apply sets no compatibility level, and a producer can register any schema after it', async () => {
  const global = (await (await fetch(`${host}/config`)).json()).compatibilityLevel;
  const topics = ['alerts', 'stock.snapshots', 'orders.outcomes', 'stock.increments'];
  expect(await Promise.all(topics.map(levelOf))).toEqual(['FULL', 'FULL', global, 'NONE']);
  const own = avro({ type: 'record', name: 'Own', fields: [{ name: 'bin', type: 'string' }] });
  const { id } = await theirs.register(own, { subject: subject('orders.events') });
  expect(await theirs.register(own, { subject: subject('stock.increments'), compatibility: 'NONE' })).toEqual({ id });
});

test("Apicurio's global id in a header is read", async () => {
  const meta = await fetch(`${host}/../../registry/v2/groups/default/artifacts/${subject('stock.snapshots')}/meta`);
  const id = Buffer.alloc(8);
  id.writeUInt32BE((await meta.json()).globalId, 4);
  const tally = { countedAt: countedAt * 1000, quantity: 9, bin: '', warehouse: 'leeds', sku: 'G' };
  const body = (await theirs.encode(theirCountId, tally)).subarray(5);
  const records = [id, Buffer.alloc(8, 1)].map((value) => recordOf(body, [['apicurio.value.globalId', value]]));
  const decoder = connection.wire.decoder(stockSnapshots);
  await decoder.prepare(records);
  expect(records.map((record) => outcomeOf(() => decoder.decode(record)))).toMatchObject([
    { sku: 'G', quantity: fromUnits(9), countedAt },
    expect.stringContaining('has no schema with the global id'),
  ]);
});

test("another client's Avro, an unknown id and our own counts are each read for what they are", async () => {
  const tally = { countedAt: countedAt * 1000, quantity: 4, bin: 'B2', warehouse: 'leeds', sku: 'A' };
  const records = new Records().add(null, await theirs.encode(theirCountId, tally)).add(null, framed(2e9, []));
  await connection.log.append([{ topic: 'stock.snapshots', partition: 0, records }]);
  const count = { sku: 'A', warehouse: 'leeds', channel: null, quantity: 4, countedAt, snapshotId: null };
  await sendValues(connection, stockSnapshots, [{ ...count, quantity: fromUnits(4) }]);
  const value = { ...count, countedAt: '2026-03-01T09:30:00.000Z' };
  expect(await entriesOf(connection, 'stock.snapshots')).toMatchObject([
    { value },
    { error: 'the registry has no schema with the id 2000000000' },
    { value },
  ]);
});

test('another client reads our Avro', async () => {
  const buffer = { minUnits: 1, percent: 2.5, syncCover: null, lastUnitsChannel: null };
  const entry = {
    sku: 'Größe',
    name: null,
    channels: ['web'],
    buffer,
    lowStock: null,
    updatedAt: countedAt,
    components: null,
    sameAs: null,
    tracked: null,
    backorderLimit: null,
  };
  await sendValues(connection, catalogSkus, [{ ...entry, buffer: { ...buffer, minUnits: fromUnits(1) } }]);
  const [record] = await storedRecords(connection.log, { topic: 'catalog.skus', partition: 0 });
  expect(await theirs.decode(record.value)).toEqual(entry);
});

test('the last entries of a topic are found behind its transaction markers', async () => {
  const topic = availability('default');
  const [encoder, writer] = [await connection.wire.encoder(topic), await connection.log.openWriter('test')];
  for (const version of [1, 2, 3, 4]) {
    const records = new Records();
    encoder.add(records, { sku: 'A', channel: 'default', delta: 1, available: version, version, causedAt: countedAt });
    await writer.commit([{ topic: topic.name, partition: 0, records }]);
  }
  expect((await readLast(connection, topic.name, 3)).map(({ value }) => value.version)).toEqual([2, 3, 4]);
});
