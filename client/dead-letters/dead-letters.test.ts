import { Records } from '../../runtime/log/record-batch';
import { addDeadLetter } from '../../runtime/stages/dead-letter';
import { MAX_RECORD_BYTES } from '../../runtime/topic';
import { storedRecords } from '../../test/support/log-contract';
import { memoryConnection } from '../../test/support/memory-connection';
import { apply } from '../admin/apply';
import { discardDeadLetters, listDeadLetters, retryDeadLetters } from './dead-letters';

const source = { topic: 'stock.increments', partition: 1 };
let connection: ReturnType<typeof memoryConnection>;

beforeEach(async () => {
  connection = memoryConnection();
  await apply(connection, null, { partitions: 2 });
});

function refuse(offset, value, topic = source.topic) {
  const records = new Records();
  const original = {
    key: Buffer.from('k'),
    value: value && Buffer.from(value),
    headers: [['trace', Buffer.from('t')]],
  };
  addDeadLetter(records, { ...source, topic, offset }, original, 'delta is missing');
  return connection.log.append([{ topic: 'dead-letters', partition: 0, records }]);
}

const openIds = async (options?) => (await listDeadLetters(connection, options)).letters.map(({ id }) => id);

test('a letter is listed with its source, cause and bytes', async () => {
  await refuse(40, '{}');
  const refusedAt = '2026-03-01T00:00:00.000Z';
  expect(await listDeadLetters(connection)).toEqual({
    total: 1,
    letters: [{ id: 0, refusedAt, key: 'k', ...source, offset: 40, cause: 'delta is missing', original: '{}' }],
  });
});

test('a retry sends the original record to its partition, once, however often a crash repeats the letter', async () => {
  await refuse(40, [0, 255]);
  await refuse(40, [0, 255]);
  await refuse(41, null);
  expect(await retryDeadLetters(connection)).toEqual({ retried: 2, skipped: 0 });
  await refuse(40, [0, 255]);
  expect([await openIds(), await retryDeadLetters(connection)]).toEqual([[], { retried: 0, skipped: 0 }]);
  const resent = await storedRecords(connection.log, source);
  expect(resent.map(({ key, value, headers }) => [String(key), value, headers])).toEqual([
    ['k', Buffer.of(0, 255), [['trace', Buffer.from('t')]]],
    ['k', null, [['trace', Buffer.from('t')]]],
  ]);
});

test('a letter stays open if its resend fails', async () => {
  await refuse(40, 'a');
  const append = (writes) =>
    writes[0].topic === source.topic ? Promise.reject(new Error('down')) : connection.log.append(writes);
  await expect(retryDeadLetters({ ...connection, log: { ...connection.log, append } })).rejects.toThrow('down');
  expect(await openIds()).toEqual([0]);
});

test('letters are chosen by id, by topic or by recency', async () => {
  for (const offset of [0, 1, 2]) await refuse(offset, 'a');
  await refuse(0, 'a', 'catalog.skus');
  expect([await openIds({ limit: 2 }), await openIds({ topic: 'catalog.skus' })]).toEqual([[2, 3], [3]]);
  await expect(retryDeadLetters(connection, { ids: [0, 9] })).rejects.toThrow('no open dead letter has the id 9');
  await retryDeadLetters(connection, { ids: [1] });
  await discardDeadLetters(connection, { ids: [2] });
  expect(await openIds()).toEqual([0, 3]);
  expect(await storedRecords(connection.log, source)).toHaveLength(1);
});

test('an oversized letter, or one from a topic that is not inbound, is never resent', async () => {
  await refuse(0, 'x'.repeat(1_000_001));
  await refuse(0, 'a', 'availability.default');
  expect([await retryDeadLetters(connection), await openIds()]).toEqual([{ retried: 0, skipped: 2 }, [0, 1]]);
});

const large = (bytes) => Buffer.alloc(bytes, 'x');
const trace = ['trace', Buffer.from('t')];

test.each([
  ['the value was cut from 17825792 bytes', { value: large(17 * 2 ** 20) }],
  ['the key was cut from 9000000 bytes', { key: large(9e6) }],
  ['1 of 2 headers were left out', { headers: [['blob', large(9e6)], trace] }],
  ['1 of 2 headers were left out', { headers: [['x'.repeat(9e6), null], trace] }],
  ['99000 of 100000 headers were left out', { headers: Array(100_000).fill(trace) }],
  ['it holds a stand-in for the original record', { fault: 'its checksum is wrong' }],
])('a letter fits its topic, says that %s, and is never resent', async (missing, parts) => {
  const records = new Records();
  const original = { key: null, value: Buffer.from('{}'), headers: [trace], ...parts };
  addDeadLetter(records, { ...source, offset: 0 }, original, 'delta is missing');
  expect(records.byteLength).toBeLessThan(MAX_RECORD_BYTES / 2);
  await connection.log.append([{ topic: 'dead-letters', partition: 0, records }]);

  const [stored] = await storedRecords(connection.log, { topic: 'dead-letters', partition: 0 });
  expect([stored.headers[0], stored.headers.at(-1)]).toEqual([
    trace,
    ['__stockline.errors.incomplete', Buffer.from(missing)],
  ]);
  const { letters } = await listDeadLetters(connection);
  expect(letters.map(({ cause }) => cause)).toEqual([`delta is missing (incomplete letter: ${missing})`]);
  expect(await retryDeadLetters(connection)).toEqual({ retried: 0, skipped: 1 });
});

test('a whole letter that its inbound topic would not take is never resent', async () => {
  const records = new Records();
  const original = { key: null, value: large(900_000), headers: [['blob', large(200_000)]] };
  addDeadLetter(records, { ...source, offset: 0 }, original, 'it is not JSON');
  await connection.log.append([{ topic: 'dead-letters', partition: 0, records }]);
  expect(await retryDeadLetters(connection)).toEqual({ retried: 0, skipped: 1 });
});

test('a later listing reads only what is new and the page that it shows', async () => {
  for (let offset = 0; offset < 50; offset++) await refuse(offset, 'a');
  await listDeadLetters(connection);
  await refuse(50, 'a');
  await refuse(3, 'a');
  const follow = jest.spyOn(connection.log, 'follow');
  expect(await listDeadLetters(connection, { limit: 2 })).toMatchObject({
    total: 51,
    letters: [{ id: 49 }, { id: 50 }],
  });
  expect(Math.min(...follow.mock.calls.map(([{ offset }]) => offset))).toBe(49);
});

test('listings that overlap agree, and see what another process has closed', async () => {
  for (const offset of [0, 1, 2]) await refuse(offset, 'a');
  expect(await Promise.all([openIds(), openIds({ limit: 1 }), openIds({ limit: 0 })])).toEqual([[0, 1, 2], [2], []]);
  await discardDeadLetters({ ...connection, log: { ...connection.log } }, { ids: [1] });
  expect(await openIds()).toEqual([0, 2]);
});

test('letters that lie pages apart are all listed', async () => {
  for (let offset = 0; offset < 40; offset++)
    await refuse(offset, 'x'.repeat(400_000), offset % 13 ? source.topic : 'catalog.skus');
  expect(await openIds({ topic: 'catalog.skus' })).toEqual([0, 13, 26, 39]);
});

test('a listing recovers from a failed read, and forgets letters that were trimmed', async () => {
  for (const offset of [0, 1, 2]) await refuse(offset, 'a');
  jest.spyOn(connection.log, 'follow').mockImplementationOnce(() => {
    throw new Error('down');
  });
  await expect(openIds()).rejects.toThrow('down');
  expect(await openIds()).toEqual([0, 1, 2]);
  await connection.log.trim([{ topic: 'dead-letters', partition: 0, offset: 2 }]);
  expect(await listDeadLetters(connection)).toMatchObject({ total: 1, letters: [{ id: 2 }] });
});
