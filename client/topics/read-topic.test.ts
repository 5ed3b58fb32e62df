import { PackWriter } from '../../runtime/codec/pack';
import { fromUnits } from '../../runtime/codec/quantity';
import { Records } from '../../runtime/log/record-batch';
import { ledgerChanges } from '../../schemas/topics/ledger-entry';
import { entriesOf, memoryConnection } from '../../test/support/memory-connection';
import { apply } from '../admin/apply';
import { followTopic, readLast, spansOf } from './read-topic';
import { sendEvents } from './send';

let connection: ReturnType<typeof memoryConnection>;

beforeEach(async () => {
  connection = memoryConnection();
  await apply(connection, null, { partitions: 3 });
});

async function catalogue(...skus) {
  for (const sku of skus) {
    connection.clock.wallMs++;
    await sendEvents(connection, [{ topic: 'catalog.skus', value: { sku } }]);
  }
}

const keys = (entries) => entries.map(({ key }) => key).join('');

test('the last entries are the newest across all partitions', async () => {
  await catalogue(...'abcdefghij');
  const last = async (count) => keys(await readLast(connection, 'catalog.skus', count));
  expect([await last(0), await last(4), await last(99)]).toEqual(['', 'ghij', 'abcdefghij']);
});

test('following starts where the spans ended, and ends with its signal', async () => {
  await catalogue('a');
  const spans = await spansOf(connection, 'catalog.skus');
  await catalogue('b');
  const stop = new AbortController();
  const pages = followTopic(connection, 'catalog.skus', stop.signal, spans);
  expect(keys((await pages.next()).value)).toBe('b');
  const waiting = pages.next();
  await catalogue('c');
  expect(keys((await waiting).value)).toBe('c');
  const ending = pages.next();
  stop.abort();
  expect((await ending).done).toBe(true);
});

test('a packed record gives an entry for each of its values', async () => {
  const records = new Records();
  const pack = new PackWriter(ledgerChanges.codec, { source: '', settingsVersion: 0, formatLevel: 1 }, records);
  const blank = Object.fromEntries(Object.keys(ledgerChanges.shape.fields).map((name) => [name, null]));
  const entry = { ...blank, sku: 'A', warehouse: 'w', type: 'RESTOCK', cause: 'count', occurredAt: 0, bookedAt: 0 };
  for (const quantity of [1, 2, 3]) pack.add({ ...entry, quantity: fromUnits(quantity) }, 0, 0);
  pack.seal();
  await connection.log.append([{ topic: 'ledger.changes', partition: 1, records }]);
  expect(await readLast(connection, 'ledger.changes', 2)).toMatchObject(
    [2, 3].map((quantity) => ({ partition: 1, offset: 0, value: { quantity, bookedAt: '1970-01-01T00:00:00.000Z' } })),
  );
});

test('a record that cannot be decoded is shown with its bytes and the reason', async () => {
  await connection.log.append([{ topic: 'alerts', partition: 0, records: new Records().add(null, Buffer.of(0xff)) }]);
  expect(await entriesOf(connection, 'alerts')).toMatchObject([
    { value: { base64: '/w==' }, error: expect.any(String) },
  ]);
});

test('an unknown name is answered with the known ones', async () => {
  await expect(entriesOf(connection, 'stock.snapshot')).rejects.toThrow('try stock.snapshots');
});
