import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeExplanation } from '../../cli/views/explain';
import { backup } from '../../client/admin/backup/backup';
import { restore } from '../../client/admin/backup/restore';
import { verify } from '../../client/admin/verify';
import { catalogEntry } from '../../client/queries/catalog';
import { explain } from '../../client/queries/explain';
import { sendEvents } from '../../client/topics/send';
import { fromUnits } from '../../runtime/codec/quantity';
import { post } from '../../runtime/stages/post';
import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { ledgerBulk, ledgerLive } from '../../schemas/messages/ledger';
import { countsPreviewQuery, NO_CHANGES } from '../../schemas/queries/previews';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { shops } from '../stock/shop';
import { at, catalog, count, end, kit, move, order, summarise } from '../support/scenario';

const open = shops();
const set = [
  kit('SET', [
    ['A', 1],
    ['B', 2],
  ]),
  count('A', 5, '01:00'),
  count('B', 7, '01:00'),
];

test('explain names the part that limits a kit', async () => {
  const shop = await open({ channels: { web: {} } });
  await shop.send(
    ...set,
    kit('ODD', [
      ['A', 9],
      ['TYPO', 1],
    ]),
  );
  const explained = await shop.call(explain, 'SET');
  expect(explained.channels).toMatchObject([{ limitedBy: 'B', stock: 3, available: 3 }]);
  expect(
    describeExplanation(explained)
      .split('\n')
      .map((line) => line.trim().replace(/ +/g, ' ')),
  ).toEqual([
    'SET is a kit of 1 x A, 2 x B.',
    '',
    'web Units',
    'A 5 5 available after its buffer, and each takes 1',
    'B 3 7 available after its buffer, and each takes 2',
    'Least 3 limited by B',
    '- Buffer 0 none of its own',
    '= Available 3 version 1',
    'Last ack none',
  ]);
  expect(describeExplanation(await shop.call(explain, 'ODD'))).toContain('no warehouse has reported TYPO yet');
});

test('an entry is shown as it was written', async () => {
  const shop = await open();
  await shop.send(...set, kit('HAMPER', [['SET', 2]]));
  expect(await shop.call(catalogEntry, 'HAMPER')).toMatchObject({
    components: [{ sku: 'SET', quantity: 2 }],
    sameAs: null,
    tracked: true,
  });
});

test("a kit's history notes its counts, and its older orders still ship", async () => {
  const shop = await open();
  await shop.send(count('SET', 9, '00:30'));
  await shop.send(order('placed', 'X', '00:40', [['SET', 2]]));
  await shop.send(...set);
  await shop.send(count('SET', 4, '02:00'));
  await shop.send(order('shipped', 'X', '03:00'));
  expect((await shop.call(verify)).differences).toEqual([]);
  await shop.send(catalog('SET'));
  const entries = (await shop.values('ledger.changes')).filter(({ sku }) => sku === 'SET');
  expect(entries.map(({ type, quantity, cause }) => `${type} ${quantity} ${cause}`)).toEqual([
    'ADJUST 9 count',
    'RESERVE 2 order',
    'ADJUST -9 catalog',
    'NOTE 0 count',
    'RELEASE 2 order',
    'ADJUST 2 catalog',
  ]);
  expect((await shop.call(verify)).differences).toEqual([]);
});

test('a complete snapshot that empties kits or leaves them out is not held for them', async () => {
  const shop = await open({ snapshots: { brake: { positions: 1, percent: 10 } } });
  const kits = ['K1', 'K2', 'K3', 'K4', 'K5', 'K6'];
  await shop.send(...kits.flatMap((sku) => [kit(sku, [['A', 1]]), count(sku, 5, '01:00')]), count('A', 5, '01:00'));
  const emptied = kits.slice(3).map((sku) => count(sku, 0, '02:00', { snapshotId: 's' }));
  await shop.send(...emptied, count('A', 5, '02:00', { snapshotId: 's' }), end('s', 4, '02:00'));
  expect((await shop.report()).alerts).toEqual({});
});

test("an import's preview sees no change in a kit's count", async () => {
  const shop = await open();
  await shop.send(...set, count('SET', 9, '01:00'));
  const request = {
    countedAt: Date.parse(at('02:00')),
    places: { w1: { warehouse: 'w1', channel: null } },
    rows: [['SET', 'w1', 0]],
  };
  const preview = await shop.run(shop.connection.queries.ask(countsPreviewQuery, 'SET', request));
  expect(preview).toEqual({ byPlace: { w1: NO_CHANGES }, largest: [], renamed: [] });
});

test('records that turn a kit around are taken together, although the first alone makes a cycle', async () => {
  const shop = await open();
  await shop.send(kit('BOX', [['A', 1]]), count('BOX', 8, '01:00'));
  await shop.send(kit('A', [['BOX', 2]]), catalog('BOX'));
  expect(await shop.report()).toMatchObject({ deadLetters: 0, published: { web: { BOX: 8, A: 4 } } });
});

test('of two kits that hold each other, one is refused', async () => {
  const shop = await open({}, 5);
  const pairs = Array.from({ length: 20 }, (_, n) => [kit(`X${n}`, [[`Y${n}`, 1]]), kit(`Y${n}`, [[`X${n}`, 1]])]);
  await shop.send(...pairs.flat());
  expect((await shop.report()).deadLetters).toBe(20);
});

test('kits follow the settings, and are published on a new channel', async () => {
  const shop = await open();
  await shop.send(...set);
  await shop.configure({ channels: { web: { paused: true }, amazon: { buffer: { minUnits: 2 } }, ebay: {} } });
  expect((await shop.report()).published).toMatchObject({ web: { SET: 0 }, amazon: { SET: 2 }, ebay: { SET: 3 } });
});

test('every kit of a part ends at its last change, however the changes fall among the batches', async () => {
  const shop = await open({ channels: { web: {} } }, 1);
  const kits = Array.from({ length: 650 }, (_, n) => `K${n}`);
  await shop.send(count('A', 0, '01:00'), ...kits.map((sku) => kit(sku, [['A', 2]])));
  for (let n = 0; n < 12; n++) {
    await shop.run(sendEvents(shop.connection, [move(`e${n}`, 'A', 2, '02:00')]));
    await shop.clock.advance(15);
  }
  await shop.settle();
  const { published, topics } = await shop.report();
  expect(new Set(kits.map((sku) => published.web[sku]))).toEqual(new Set([12]));
  // Changes that come during a pass share the next.
  expect(topics['availability.web'].length).toBeLessThan(12 * kits.length);
});

test('kits are restored into another partition count, and go on following their parts and the catalogue', async () => {
  const shop = await open();
  await shop.send(
    ...set,
    kit('HAMPER', [
      ['SET', 1],
      ['B', 1],
    ]),
    catalog('AMZ', { sameAs: 'A' }),
    count('SET', 9, '01:00'),
  );
  const folder = mkdtempSync(join(tmpdir(), 'stockline-kits-'));
  const [services, file] = [await loadServices(SERVICE_NAMES), join(folder, 'stock.backup')];
  await shop.call(backup, services, file, 60_000);
  const other = new Sandbox({ now: Date.parse(at('23:30')) });
  try {
    await other.run(restore(other.connection, services, file, 5));
    await other.startAll();
    const report = async () => summarise(await other.run(reportOf(other.connection)));
    expect((await report()).published.web).toEqual({ A: 5, B: 7, SET: 3, HAMPER: 2, AMZ: 5 });
    await other.send(move('e1', 'A', -1, '02:00'), kit('SET', [['A', 4]]));
    await other.send(kit('B', [['HAMPER', 1]]));
    expect(await report()).toMatchObject({ published: { web: { B: 7, SET: 1, HAMPER: 1, AMZ: 4 } }, deadLetters: 1 });
    expect((await other.run(verify(other.connection))).differences).toEqual([]);
  } finally {
    await other.close();
    rmSync(folder, { recursive: true });
  }
});

test("a part's stock that was overtaken on the other inbox is ignored", async () => {
  const shop = await open();
  await shop.send(...set);
  await shop.send(move('e1', 'B', -5, '02:00'));
  const stock = { reported: true, spare: fromUnits(7), channels: [{ channel: 'web', available: fromUnits(7) }] };
  await shop.call(post, ledgerBulk, 'SET', { type: 'partChanged', sku: 'B', version: 1, stock, causedAt: 0 });
  expect((await shop.report()).published.web.SET).toBe(1);
});

test('a kit can be republished', async () => {
  const shop = await open();
  await shop.send(...set);
  const request = { repairId: 'r', sku: 'SET', channel: 'web', by: 'kim', reason: 'the shop lost it' };
  await shop.call(post, ledgerLive, 'SET', { type: 'republish', ...request });
  const messages = (await shop.values('availability.web')).filter(({ sku }) => sku === 'SET');
  expect(messages.map(({ available }) => available)).toEqual([3, 3]);
  expect((await shop.call(verify)).differences).toEqual([]);
});

test('a name keeps the fraction of its SKU, and a kit is sold whole', async () => {
  const shop = await open();
  await shop.send(
    kit('LENGTH', [['CABLE', 2.5]]),
    kit('HALF', [['LENGTH', 0.5]]),
    catalog('WIRE', { sameAs: 'CABLE' }),
  );
  await shop.send(count('CABLE', 47.5, '01:00'));
  const last = Object.fromEntries(
    (await shop.values('availability.web')).map((each) => [each.sku, each.exact ?? each.available]),
  );
  expect(last).toEqual({ CABLE: '47.5', WIRE: '47.5', LENGTH: 19, HALF: 38 });
});
