import { SchemaRegistry, SchemaType } from '@kafkajs/confluent-schema-registry';
import { Records } from '../../runtime/log/record-batch';
import { catalogSkus, stockSnapshots } from '../../schemas/topics/inbound';
import { availability } from '../../schemas/topics/outbound';
import { deleteTopics, SHARED_BROKER, uniquePrefix } from '../../test/support/kafka-log';
import { storedRecords } from '../../test/support/log-contract';
import { entriesOf } from '../../test/support/memory-connection';
import { framed } from '../../test/support/wire';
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

test("another client's Avro, an unknown id and our own counts are each read for what they are", async () => {
  const tally = { countedAt: countedAt * 1000, quantity: 4, bin: 'B2', warehouse: 'leeds', sku: 'A' };
  const records = new Records().add(null, await theirs.encode(theirCountId, tally)).add(null, framed(2e9, []));
  await connection.log.append([{ topic: 'stock.snapshots', partition: 0, records }]);
  const count = { sku: 'A', warehouse: 'leeds', channel: null, quantity: 4, countedAt, snapshotId: null };
  await sendValues(connection, stockSnapshots, [count]);
  const value = { ...count, countedAt: '2026-03-01T09:30:00.000Z' };
  expect(await entriesOf(connection, 'stock.snapshots')).toMatchObject([
    { value },
    { error: 'the registry has no schema with the id 2000000000' },
    { value },
  ]);
});

test('another client reads our Avro', async () => {
  const buffer = { minUnits: 1, percent: 2.5, syncCover: null, lastUnitsChannel: null };
  const entry = { sku: 'Größe', name: null, channels: ['web'], buffer, lowStock: null, updatedAt: countedAt };
  await sendValues(connection, catalogSkus, [entry]);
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
