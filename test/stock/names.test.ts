import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { importInto } from '../../cli/import/run';
import { backup } from '../../client/admin/backup/backup';
import { restore } from '../../client/admin/backup/restore';
import { adjustStock, countStock } from '../../client/admin/repairs';
import { publishedSettings } from '../../client/admin/settings';
import { undoSnapshot } from '../../client/admin/snapshots';
import { verify } from '../../client/admin/verify';
import { historyOf } from '../../client/queries/history';
import { stockOf } from '../../client/queries/stock';
import { Sandbox } from '../../sandbox/sandbox';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { at, catalog, count, end, move, order } from '../support/scenario';
import { shops } from './shop';

const open = shops();
const dir = mkdtempSync(join(tmpdir(), 'stockline-names-'));
afterAll(() => rmSync(dir, { recursive: true }));

const signed = { by: 'ops', reason: 'a test' };
const rename = catalog('OLD', { sameAs: 'NEW' });
const row = (snapshotId, sku, quantity, time) => count(sku, quantity, time, { snapshotId });
const onHand = async (shop, sku = 'NEW') => (await shop.call(stockOf, sku)).onHand;
async function inTurn(shop, ...events) {
  for (const event of events) await shop.send(event);
}

test('the history of each SKU explains the merge, and names the name that an event used', async () => {
  const shop = await open();
  await inTurn(shop, count('OLD', 10, '01:00'), order('placed', 'X', '02:00', [['OLD', 2]]), rename);
  await inTurn(shop, move('e', 'OLD', -1, '03:00'), order('shipped', 'X', '04:00'));
  const entries = async (sku) =>
    (await shop.call(historyOf, sku, { order: 'oldest' })).entries.map(
      ({ type, quantity, cause, reference, reason }) => `${type} ${quantity} ${cause} ${reference}: ${reason}`,
    );
  expect((await entries('OLD')).slice(2)).toEqual([
    'RELEASE 2 catalog NEW: moved to NEW, which OLD is another name for',
    'ADJUST -10 catalog NEW: moved to NEW, which OLD is another name for',
  ]);
  expect(await entries('NEW')).toEqual([
    "ADJUST 10 catalog OLD: merged with its other name OLD, which had 10; OLD's count of 10 stands, with the movements after it",
    'RESERVE 2 catalog OLD: reserved as OLD',
    'ADJUST -1 increment e: sent as OLD (unspecified)',
    'FULFILL 2 order web/X: null',
  ]);
  expect((await shop.call(verify)).differences).toEqual([]);
});

test('a busy SKU keeps every id and movement, though they do not fit in one message', async () => {
  const shop = await open({ staleCounts: 'rebase' });
  const moves = (sku, length) =>
    Array.from({ length }, (_, n) => move(`${'long'.repeat(30)}${n}`, sku, 1, n < 100 ? '02:00' : '04:00'));
  await inTurn(shop, count('OLD', 0, '01:00'));
  await shop.send(...moves('OLD', 400), ...moves('NEW', 150));
  await inTurn(shop, rename);
  expect(await onHand(shop)).toBe(400);
  await shop.send(...moves('NEW', 400), count('NEW', 7, '03:00'));
  expect(await onHand(shop)).toBe(307);
  await inTurn(shop, move(`${'long'.repeat(30)}0`, 'OLD', 2, '02:00'));
  expect((await shop.report()).deadLetters).toBe(1);
});

test.each([0, 1, 2, 3, 4, 5])(
  'a snapshot that used a name is undone, if the name came after %d events',
  async (index) => {
    const shop = await open();
    const events = [
      row('good', 'NEW', 10, '01:00'),
      move('e', 'OLD', -1, '02:00'),
      row('bad', 'OLD', 99, '03:00'),
      end('bad', 1, '03:00'),
      move('f', 'NEW', -2, '04:00'),
    ];
    await inTurn(shop, ...events.toSpliced(index, 0, rename));
    expect(await onHand(shop)).toBe(97);
    await shop.call(undoSnapshot, { snapshotId: 'bad', ...signed });
    expect(await onHand(shop)).toBe(7);
    expect((await shop.call(verify)).differences).toEqual([]);
  },
);

test('a repair of a name is made on its SKU', async () => {
  const shop = await open();
  await inTurn(shop, count('OLD', 10, '01:00'), rename);
  const place = { sku: 'NEW', warehouse: 'w1', channel: null };
  const adjusted = await shop.call(adjustStock, { sku: 'OLD', delta: -1, ...signed });
  expect(adjusted).toEqual({ ...place, onHandBefore: 10, onHand: 9 });
  const counted = await shop.call(countStock, { sku: 'OLD', quantity: 4, ...signed });
  expect(counted).toEqual({ ...place, onHandBefore: 9, onHand: 4, accepted: true, warning: null });
});

test.each([
  ['OLD,6', { known: 1, opened: 0, lowered: 1, unitsLost: 4, emptied: 0, omitted: 1 }],
  ['OLD,0\nNEW,6', { known: 1, opened: 0, lowered: 1, unitsLost: 4, emptied: 0, omitted: 1 }],
  ['NEW,0\nOLD,6', { known: 1, opened: 0, lowered: 1, unitsLost: 4, emptied: 0, omitted: 1 }],
])('an import of %j is compared with the SKU once', async (rows, changes) => {
  const shop = await open();
  await inTurn(shop, count('OLD', 10, '01:00'), count('GONE', 1, '01:00'), rename);
  const file = join(dir, 'stock.csv');
  writeFileSync(file, `SKU,Qty\n${rows}\n`);
  const options = { warehouse: 'w1', countedAt: Date.parse(at('02:00')), complete: true };
  const { review } = await shop.call(async (connection) =>
    importInto({ connection, settings: await publishedSettings(connection) }, file, options),
  );
  expect(review.comparison).toMatchObject({ places: [changes], largest: [{ sku: 'NEW', from: 10, to: 6 }] });
  expect([await onHand(shop), await onHand(shop, 'GONE')]).toEqual([6, 0]);
});

test('orders from before a merge find their units after a restore into other partitions', async () => {
  const shop = await open();
  await inTurn(shop, count('OLD', 10, '01:00'), ...['X', 'Y'].map((id) => order('placed', id, '02:00', [['OLD', 2]])));
  await inTurn(shop, rename, order('shipped', 'X', '03:00', [['OLD', 1]]), move('e', 'OLD', -1, '03:00'));
  const [services, file] = [await loadServices(SERVICE_NAMES), join(dir, 'stock.backup')];
  const copy = new Sandbox({ now: shop.clock.now() });
  try {
    await shop.call(backup, services, file, 60_000);
    await copy.run(restore(copy.connection, services, file, 5));
    await copy.startAll();
    await copy.send(order('shipped', 'X', '04:00'), order('cancelled', 'Y', '04:00'), move('e', 'OLD', -1, '03:00'));
    expect(await copy.run(stockOf(copy.connection, 'NEW'))).toMatchObject({ onHand: 7, reserved: 0 });
  } finally {
    await copy.close();
  }
});
