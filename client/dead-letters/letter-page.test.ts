import { Records } from '../../runtime/log/record-batch';
import { addDeadLetter } from '../../runtime/stages/dead-letter';
import { Sandbox } from '../../sandbox/sandbox';
import { storedRecords } from '../../test/support/log-contract';
import { memoryConnection } from '../../test/support/memory-connection';
import { listActions } from '../actions/actions';
import { apply } from '../admin/apply';
import { discardDeadLetters, listCauses, retryDeadLetters } from './dead-letters';
import { pageOfLetters } from './letter-page';
import { CLAIM_MS } from './open-letters';

const source = { topic: 'stock.increments', partition: 0 };
const ANN = { by: 'ann', reason: 'mended' };

async function withLetters(causes: string[]) {
  const connection = memoryConnection();
  await apply(connection, null, { partitions: 1 });
  let offset = 0;
  const refuse = (more: string[]) => {
    const records = new Records();
    for (const cause of more) {
      const original = {
        key: Buffer.from(`${cause.split(' ')[0].toUpperCase()}/w`),
        value: Buffer.from(`${offset}`),
        headers: [],
      };
      addDeadLetter(records, { ...source, offset: offset++ }, original, cause);
    }
    return connection.log.append([{ topic: 'dead-letters', partition: 0, records }]);
  };
  await refuse(causes);
  const resent = async () => (await storedRecords(connection.log, source)).map(({ value }) => Number(value));
  /** Another process has its own index of the same log. */
  const other = (log = {}) => ({ ...connection, log: { ...connection.log, ...log } });
  return { connection, refuse, resent, other };
}

const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

test('numbers, times and keys do not tell causes apart, and quoted names do', async () => {
  const { connection } = await withLetters([
    'delta must be a number, not "1,5"',
    'delta must be a number, not "2,25"',
    'delta must be a number, not "7,0"',
    'MUG already has 100 positions',
    'TEA already has 100 positions',
    'channel: "shop1" is not in the settings',
    'channel: "shop2" is not in the settings',
  ]);
  expect((await listCauses(connection)).map(({ cause, letters, newest }) => [cause, letters, newest])).toEqual([
    ['delta must be a number, not …', 3, 2],
    ['… already has … positions', 2, 4],
    ['channel: "shop2" is not in the settings', 1, 6],
    ['channel: "shop1" is not in the settings', 1, 5],
  ]);
});

test('60 letters of one cause, behind 55 of another, are paged and retried together, without any that came since', async () => {
  const { connection, refuse, resent } = await withLetters([...Array(60).fill('old'), ...Array(55).fill('new')]);
  const [{ id: cause, newest: through }] = await listCauses(connection);
  const first = await pageOfLetters(connection, { cause, limit: 50 });
  const second = await pageOfLetters(connection, { cause, limit: 50, after: first.next });
  expect([first, second].map(({ total, letters, next }) => [total, letters.map(({ id }) => id), next])).toEqual([
    [60, range(10, 60), 10],
    [60, range(0, 10), null],
  ]);
  await refuse(['old']);
  expect(await retryDeadLetters(connection, { cause, through, ...ANN })).toEqual({ retried: 60, skipped: 0 });
  await expect(retryDeadLetters(connection, { cause, through })).rejects.toMatchObject({ code: 'not_found' });
  expect(await resent()).toEqual(range(0, 60));
  expect((await listActions(connection, { limit: 9 })).actions).toMatchObject([
    { action: 'retry_letters', subject: '60 from stock.increments', ...ANN },
  ]);
});

test('of requests that race in several processes, one gets the letter, and only that one is recorded', async () => {
  const { connection, resent, other } = await withLetters(['a', 'a']);
  const results = await Promise.allSettled([
    retryDeadLetters(connection, { ids: [0] }),
    retryDeadLetters(connection, { ids: [0] }),
    retryDeadLetters(other(), { ids: [0] }),
    discardDeadLetters(other(), { ids: [0] }),
  ]);
  expect(results.map((result) => result.reason?.code ?? 'done').sort()).toEqual([
    'done',
    ...Array(3).fill('not_found'),
  ]);
  expect([await resent(), (await listActions(connection, { limit: 9 })).actions.length]).toEqual([[0], 1]);
});

test('a request that fails gives its letters up at once, and one that dies does so in two minutes', async () => {
  const { connection, resent, other } = await withLetters(['a', 'a']);
  const failingAfter = (count, healsAt) => {
    let calls = 0;
    const fails = () => ++calls > count && calls < healsAt;
    return other({ append: (writes) => (fails() ? Promise.reject(new Error('down')) : connection.log.append(writes)) });
  };
  await expect(retryDeadLetters(failingAfter(2, 4), { ids: [0] })).rejects.toThrow('down');
  await retryDeadLetters(connection, { ids: [0] });
  await expect(retryDeadLetters(failingAfter(2, Infinity), { ids: [1] })).rejects.toThrow('down');
  await expect(retryDeadLetters(connection, { ids: [1] })).rejects.toThrow('try again in 2 minutes');
  connection.clock.wallMs += CLAIM_MS;
  await retryDeadLetters(connection, { ids: [1] });
  expect(await resent()).toEqual([0, 1]);
});

test('a letter shows its bad line, and says that the others were booked only if they were', async () => {
  const shop = await Sandbox.start({ partitions: 1, now: Date.UTC(2026, 2, 1) });
  const linesWith = (bad) => range(0, 70).map((at) => ({ lineId: `L${at}`, sku: `S${at}`, quantity: 1, ...bad(at) }));
  const oneBad = linesWith((at) => at === 63 && { quantity: 'two' });
  const event = (orderId, type, lines) => ({
    type,
    channel: 'default',
    orderId,
    occurredAt: '2026-03-01T00:00:00Z',
    lines,
  });
  const raw = async (topic, value) => {
    await shop.run(
      shop.connection.log.append([
        { topic, partition: 0, records: new Records().add(null, Buffer.from(JSON.stringify(value))) },
      ]),
    );
    await shop.settle();
  };
  await raw('orders.events', event('a', 'placed', oneBad));
  await raw('orders.events', event('a', 'amended', oneBad));
  await raw(
    'orders.events',
    event(
      'a',
      'placed',
      linesWith((at) => at === 2 && { sku: 'S5' }),
    ),
  );
  await raw(
    'orders.events',
    event(
      'b',
      'placed',
      linesWith(() => ({ quantity: 0 })),
    ),
  );
  await raw('stock.deliveries', { ...event('', 'expected', oneBad), deliveryId: 'd', to: 'w' });
  const { letters } = await shop.run(pageOfLetters(shop.connection, { limit: 9, maxBytes: 500 }));
  await shop.close();
  const line64 = { number: 64, of: 70, line: '{"lineId":"L63","sku":"S63","quantity":"two"}' };
  expect(letters.map(({ badLines, otherLinesBooked }) => [badLines.length, badLines[0], otherLinesBooked])).toEqual([
    [1, line64, true],
    [1, line64, false],
    [0, undefined, true],
    [20, { number: 1, of: 70, line: '{"lineId":"L0","sku":"S0","quantity":0}' }, false],
    [1, line64, false],
  ]);
});
