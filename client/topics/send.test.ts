import { fromUnits } from '../../runtime/codec/quantity';
import { partitionFor } from '../../runtime/log/partitioner';
import { stockIncrements } from '../../schemas/topics/inbound';
import { entriesOf, memoryConnection } from '../../test/support/memory-connection';
import { apply } from '../admin/apply';
import { sendEvents, sendValues } from './send';

const topic = 'stock.increments';
const value = { eventId: 'e', sku: 'A', warehouse: 'w', delta: 1, occurredAt: '2026-03-01T00:00:00.000Z' };
let connection: ReturnType<typeof memoryConnection>;

beforeEach(async () => {
  connection = memoryConnection();
  await apply(connection, null, { partitions: 3 });
});

test("an event goes under its topic's key, to the partition that Kafka would choose", async () => {
  await sendEvents(connection, [{ topic, value }]);
  expect(await entriesOf(connection, topic)).toMatchObject([
    { key: 'A/w/*', partition: partitionFor('A/w/*', 3), value },
  ]);
});

test('an invalid value is sent, and is still invalid when it is read', async () => {
  await sendEvents(connection, [{ topic, value: { ...value, reason: Number.POSITIVE_INFINITY, delta: 0.0005 } }]);
  const count = {
    sku: 'A',
    warehouse: 'w',
    snapshotId: 's',
    countedAt: value.occurredAt,
    quantity: Number.POSITIVE_INFINITY,
  };
  await sendEvents(connection, [{ topic: 'stock.snapshots', value: count }]);
  expect(await entriesOf(connection, topic)).toMatchObject([{ key: null, error: expect.stringMatching(/^delta/) }]);
  expect(await entriesOf(connection, 'stock.snapshots')).toMatchObject([{ error: expect.stringMatching(/^quantity/) }]);
});

test.each([
  [{ topic: 'ledger.live', value }, 'not an inbound topic'],
  [{ topic }, 'expected {"topic"'],
  [{ topic, value: { ...value, padding: 'x'.repeat(1e6) } }, 'the limit is 1000000'],
  [{ topic, value: JSON.parse('['.repeat(1e5) + ']'.repeat(1e5)) }, 'nested too deeply'],
])('case %#: an event that can go nowhere stops the others too', async (event, message) => {
  await expect(sendEvents(connection, [{ topic, value }, event])).rejects.toThrow(message);
  expect(await entriesOf(connection, topic)).toEqual([]);
});

test("many values go in bounded appends, and each key's stay in order", async () => {
  const values = Array.from({ length: 3000 }, (_, delta) => ({
    ...{ ...value, sku: `S${delta % 7}`, delta, occurredAt: 0 },
    ...{ channel: null, kind: null, reason: 'x'.repeat(2000) },
  }));
  const sizes = [];
  const append = (writes) => {
    sizes.push(writes.reduce((sum, { records }) => sum + records.byteLength, 0));
    return connection.log.append(writes);
  };
  await sendValues(
    { ...connection, log: { ...connection.log, append } },
    stockIncrements,
    values.map((each) => ({ ...each, delta: fromUnits(each.delta) })),
  );
  expect(Math.max(...sizes)).toBeLessThan(2_200_000);
  const deltasBySku = (list) => list.toSorted((a, b) => a.sku.localeCompare(b.sku)).map(({ delta }) => delta);
  expect(deltasBySku((await entriesOf(connection, topic)).map((entry) => entry.value))).toEqual(deltasBySku(values));
});
