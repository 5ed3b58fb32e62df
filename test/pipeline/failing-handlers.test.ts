import { adjustStock } from '../../client/admin/repairs';
import { setAside } from '../../client/admin/set-aside';
import { readStatus } from '../../client/admin/status';
import { listDeadLetters, retryDeadLetters } from '../../client/dead-letters/dead-letters';
import { raise } from '../../domain/service';
import { integer, text } from '../../runtime/codec/shape';
import { StocklineError } from '../../runtime/errors';
import { partitionFor } from '../../runtime/log/partitioner';
import { Records } from '../../runtime/log/record-batch';
import { timer } from '../../runtime/service';
import { table } from '../../runtime/table';
import { service as ledger } from '../../services/ledger/main';
import { skuTable } from '../../services/ledger/stock/sku';
import { NEIGHBOUR, openHaltingShop, SICK, WELL } from '../support/halting-shop';
import { entriesOf } from '../support/memory-connection';
import { count, move, order } from '../support/scenario';

const notes = table('notes', text);
const alarms = table('alarms', integer, { dueAt: (at) => at });
const real = ledger.processor;
let rig: Awaited<ReturnType<typeof openHaltingShop>>;
/** Runs after the ledger's own handler, for each increment. */
let planted: (eventId: string, context) => void;
let onAlarm: (key: string, context) => void;

beforeEach(() => {
  planted = () => {};
  const open = (context) => {
    const handlers = real.open(context);
    return {
      ...handlers,
      timers: [...handlers.timers, timer({ table: alarms, fire: (key) => onAlarm(key, context) })],
      handle(message) {
        handlers.handle(message);
        if (message.type === 'increment') planted(message.eventId, context);
      },
    };
  };
  jest.replaceProperty(ledger, 'processor', { ...real, tables: [...real.tables, notes, alarms], open });
});
afterEach(async () => {
  await rig.close();
  jest.restoreAllMocks();
});

/** They reach the ledger in one pack. */
const restock = (...ids: string[]) => rig.shop.send(...ids.map((id) => move(id, SICK, 1, '02:00')));
const numbered = (length: number) => Array.from({ length }, (_, n) => `e${n}`);
const letters = async () =>
  (await rig.shop.run(listDeadLetters(rig.shop.connection))).letters.map((letter) => ({
    ...letter,
    original: JSON.parse(letter.original),
  }));
const idIn = (reason: string) => /set-aside (\w+)/.exec(reason)[1];
const putAside = (reason: string) =>
  rig.shop.run(setAside(rig.shop.connection, idIn(reason), { by: 'ops', reason: 'a bug' }));
const bug = () => {
  throw new TypeError('no such field');
};

test.each([
  ['throws', bug, /failed: no such field/],
  [
    'stores a row that is too large',
    (context) => context.rows(notes).put('n', 'x'.repeat(2 ** 23)),
    /notes row n has \d+ bytes/,
  ],
  [
    'writes a record that is too large',
    (context) => raise(context, 'count_drift', 'x'.repeat(2 ** 20), {}),
    /record for alerts has \d+ bytes/,
  ],
])('a handler that %s halts its partition, until that one message is set aside', async (_, fault, cause) => {
  rig = await openHaltingShop();
  planted = (id, context) => id === 'e4' && fault(context);
  await restock(...numbered(7));
  const reason = await rig.expectHalt(cause);
  expect(reason).toMatch(/^message 5 at offset \d+ of ledger.live\/0/);
  await rig.restart();
  expect(await rig.expectHalt(cause)).toBe(reason);

  expect(await putAside(reason)).toEqual({ service: 'ledger', partition: 0, haltedAgain: null });
  await rig.restart();
  expect([await rig.onHand(SICK), await rig.differences()]).toEqual([106, ['lost']]);
  expect(await letters()).toMatchObject([
    {
      topic: 'stock.increments',
      cause: expect.stringMatching(/^set aside: .*by ops: a bug/),
      original: { eventId: 'e4' },
    },
  ]);

  planted = () => {};
  await rig.shop.run(retryDeadLetters(rig.shop.connection));
  await rig.shop.settle();
  expect([await rig.onHand(SICK), await rig.differences()]).toEqual([107, []]);
});

test('each of two failing messages in a pack needs a request of its own', async () => {
  rig = await openHaltingShop();
  planted = (id) => id.startsWith('bad') && bug();
  await restock('e1', 'bad1', 'e2', 'bad2', 'e3');
  await expect(putAside('set-aside 00000000')).rejects.toMatchObject({ code: 'not_found' });
  const { haltedAgain } = await putAside(await rig.expectHalt(/^message 2/));
  expect(haltedAgain).toContain('message 4');
  await putAside(haltedAgain);
  expect([await rig.onHand(SICK), (await letters()).map(({ original }) => original.eventId)]).toEqual([
    103,
    ['bad1', 'bad2'],
  ]);
});

test("another partition's orders and repairs do not wait for a halted one", async () => {
  rig = await openHaltingShop();
  const { shop } = rig;
  planted = bug;
  await restock('e1');
  await shop.send(order('placed', 'o1', '03:00', [[WELL, 1]]));
  const outcomes = await shop.run(entriesOf(shop.connection, 'orders.outcomes'));
  expect(outcomes.map(({ value }) => value.outcome)).toEqual(['reserved']);
  const repair = adjustStock(shop.connection, { sku: WELL, delta: 5, by: 'ops', reason: 'found' });
  expect(await shop.run(repair)).toMatchObject({ onHand: 105 });
});

test('a release that mends the bug needs nothing set aside', async () => {
  rig = await openHaltingShop();
  planted = bug;
  await restock('e1', 'e2');
  await rig.restart(() => {
    planted = () => {};
  });
  expect([await rig.onHand(SICK), await rig.differences()]).toEqual([102, []]);
});

test.each([
  ['of a later format', Buffer.of(99, 0, 0), /the record at offset \d+ .* format 99.*upgrade Stockline/],
  ['with a case that this release lacks', Buffer.of(2, 0, 0, 0, 0, 120), /the record at offset \d+ .* no case 120/],
])('an inbox record %s halts its partition, and can be set aside', async (_, value, cause) => {
  rig = await openHaltingShop();
  await rig.log.append([{ topic: 'ledger.live', partition: 0, records: new Records().add(null, value) }]);
  await restock('e1');
  await putAside(await rig.expectHalt(cause));
  expect(await rig.onHand(SICK)).toBe(101);
  expect(await letters()).toMatchObject([{ topic: 'ledger.live', original: { base64: value.toString('base64') } }]);
});

test('a timer that throws halts its partition, and does not fire again once it is set aside', async () => {
  rig = await openHaltingShop();
  const fired = [];
  planted = (id, context) => context.rows(alarms).put(id, context.now);
  onAlarm = (key, context) => {
    if (key === 'bad') bug();
    context.rows(alarms).delete(key);
    context.afterCommit(() => fired.push(key));
  };
  await restock('a', 'bad', 'c');
  await putAside(await rig.expectHalt(/^the timer of the alarms row "bad" failed/));
  await rig.restart();
  expect([await rig.onHand(SICK), fired]).toEqual([103, ['a', 'c']]);
  expect(await letters()).toMatchObject([{ topic: 'ledger.journal', original: { table: 'alarms', key: 'bad' } }]);
});

test('a pack of slow messages is spread over batches, and the next owner goes on inside it', async () => {
  rig = await openHaltingShop();
  const { clock } = rig.shop;
  const elapsed = clock.elapsed.bind(clock);
  let spentMs = 0;
  clock.elapsed = () => elapsed() + spentMs;
  const sizes = new Map();
  const booked = [];
  planted = (id, context) => {
    spentMs += 25;
    const { batch } = context;
    context.afterCommit(() => sizes.set(batch, (sizes.get(batch) ?? 0) + 1) && booked.push(id));
    if (id === 'e20' && !sizes.has('crashed')) {
      sizes.set('crashed', 0);
      throw new StocklineError('fenced', 'as if another owner had taken over');
    }
  };
  await restock(...numbered(36));
  expect([booked, [...sizes.values()]]).toEqual([numbered(36), [8, 8, 0, 8, 8, 4]]);
  expect([await rig.onHand(SICK), await rig.differences()]).toEqual([136, []]);
});

test('counts are booked beside slow live messages, and not a few in each batch', async () => {
  rig = await openHaltingShop();
  const { clock } = rig.shop;
  const elapsed = clock.elapsed.bind(clock);
  let spentMs = 0;
  clock.elapsed = () => elapsed() + spentMs;
  const skus = numbered(200).filter((sku) => partitionFor(sku, 2) === 0);
  let bookedBeforeLast: string[];
  planted = (id, context) => {
    spentMs += 25;
    if (id === 'e19') bookedBeforeLast = skus.filter((sku) => context.rows(skuTable).get(sku));
  };
  await rig.shop.stopServices('ledger');
  await rig.shop.send(...skus.map((sku) => count(sku, 1, '01:00')));
  await restock(...numbered(20));
  await rig.shop.startServices('ledger');
  await rig.shop.settle();
  expect(bookedBeforeLast).toEqual(skus);
});

test('alerts that cannot be written wait in the outbox, hold up only a full one, and all arrive', async () => {
  rig = await openHaltingShop({ limits: { outboxBytes: 2500 } });
  const { shop, log } = rig;
  const { append } = log;
  log.append = async (writes) => {
    if (writes.some(({ topic }) => topic === 'alerts')) throw new StocklineError('unavailable', 'no leader');
    return append(writes);
  };
  planted = (id, context) => id !== 'quiet' && raise(context, 'count_drift', id.padEnd(1000), {});
  await restock('e1');
  await rig.restart();
  await shop.send(move('quiet', NEIGHBOUR, 1, '02:00'));
  expect([await rig.onHand(SICK), await rig.onHand(NEIGHBOUR), shop.hosts.get('ledger').notReadyReasons]).toEqual([
    101,
    101,
    [],
  ]);
  expect((await readStatus(shop.connection)).find(({ service }) => service === 'ledger').busy).toBe(true);

  for (const id of ['e2', 'e3', 'e4']) await restock(id);
  await shop.send(move('quiet', WELL, 1, '02:00'));
  expect([await rig.onHand(SICK), await rig.onHand(WELL)]).toEqual([102, 101]);
  expect(shop.hosts.get('ledger').notReadyReasons).toEqual(['ledger: partition 0 waits until alerts/0 can be written']);

  log.append = append;
  await shop.clock.advance(10_000);
  await rig.restart();
  const alerts = await shop.run(entriesOf(shop.connection, 'alerts'));
  expect([await rig.onHand(SICK), alerts.map(({ value }) => value.message.trim())]).toEqual([
    104,
    ['e1', 'e2', 'e3', 'e4'],
  ]);
});
