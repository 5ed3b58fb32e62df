import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { backup } from '../../client/admin/backup/backup';
import { restore } from '../../client/admin/backup/restore';
import { undoSnapshot } from '../../client/admin/snapshots';
import { rejectionReasons } from '../../client/reports/oversold';
import { Sandbox } from '../../sandbox/sandbox';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { shops } from '../stock/shop';
import { at, catalog, count, delivery, end, kit, move, order } from '../support/scenario';
import { figuresOf, reportOn } from './reporting';

const open = shops();
const between = (from, to) => ({ from: Date.parse(at(from)), to: Date.parse(at(to)) });
const stock = async (shop, options = {}) => figuresOf(await reportOn(shop, 'stock', options));
const sell = (id, sku, units, time) => [order('placed', id, time, [[sku, units]]), order('shipped', id, time)];
const inTurn = async (shop, ...events) => {
  for (const event of events) await shop.send(event);
};

test('shrinkage leaves out opening counts and a file that was undone, and has the greatest loss first', async () => {
  const shop = await open();
  await inTurn(
    shop,
    count('A', 10, '01:00'),
    count('B', 20, '01:00'),
    count('C', 5, '01:00'),
    count('A', 9.5, '02:00'),
  );
  await inTurn(shop, move('m', 'B', -3, '02:00'), count('B', 18, '03:00'));
  await shop.send(
    ...['A', 'B', 'NEW'].map((sku) => count(sku, 99, '05:00', { snapshotId: 'bad' })),
    end('bad', 3, '05:00'),
  );
  await shop.call(undoSnapshot, { snapshotId: 'bad', by: 'ops', reason: 'the wrong file' });

  const report = await reportOn(shop, 'shrinkage');
  expect(Object.entries(figuresOf(report))).toEqual([
    ['B w1', { countedOver: 1, adjusted: -3, shrinkage: -2 }],
    ['A w1', { countedShort: -0.5, shrinkage: -0.5 }],
  ]);
  expect(report).toMatchObject({
    count: 2,
    total: { shrinkage: -2.5 },
    warehouses: [{ warehouse: 'w1', adjusted: -3 }],
  });
  expect((await stock(shop))['C w1']).toEqual({ openingCounts: 5, closing: 5 });
});

test('a misspelt warehouse is refused, and one that had no stock yet is empty', async () => {
  const shop = await open();
  await shop.send(count('A', 10, '03:00'));
  await expect(stock(shop, { warehouse: 'W1' })).rejects.toThrow('has ever been in the warehouse "W1"; try "w1"');
  expect(await stock(shop, { warehouse: 'w1', ...between('01:00', '02:00') })).toEqual({});
});

test('a wrong opening count that is undone after the right one leaves no shrinkage', async () => {
  const shop = await open();
  await inTurn(shop, count('A', 900, '01:00', { snapshotId: 'bad' }), count('A', 9, '02:00', { snapshotId: 'good' }));
  await shop.call(undoSnapshot, { snapshotId: 'bad', by: 'ops', reason: 'the wrong file' });

  expect(await stock(shop)).toEqual({ 'A w1': { openingCounts: 9, closing: 9 } });
});

test.each([
  ['reports its picks', { reportsPicks: true }, [move('p', 'A', -3, '03:00')]],
  ['counts net of orders', { counts: 'net' }, [count('A', 7, '03:00')]],
])('in a warehouse that %s, what was shipped is no shrinkage', async (_, w1, fall) => {
  const shop = await open({ warehouses: { w1 } });
  await inTurn(
    shop,
    count('A', 10, '01:00'),
    order('placed', 'X', '02:00', [['A', 2]]),
    ...fall,
    order('shipped', 'X', '04:00'),
  );

  expect((await stock(shop))['A w1']).toMatchObject({ shipped: -2, closing: 7 });
  expect((await reportOn(shop, 'shrinkage')).total.shrinkage).toBe(-1);
});

test('late news restates its own month, unless that had closed; either way the months meet', async () => {
  const shop = await open({ timeZone: 'Europe/London' });
  // The clocks went forward on the 29th, so this is April in London.
  const [firstOfApril, lastOfMarch] = ['2026-03-31T23:30:00Z', '2026-03-31T22:30:00Z'];
  await shop.send(count('A', 10, '01:00'));
  await shop.setTime(Date.parse('2026-04-02T12:00Z'));
  await shop.send(move('soon', 'A', 1, lastOfMarch), move('april', 'A', 20, firstOfApril));
  await shop.setTime(Date.parse('2026-04-09T12:00Z'));
  await shop.send(move('late', 'A', 300, lastOfMarch));
  const months = async (more) => [
    (await stock(shop, { month: '2026-03', ...more }))['A w1'],
    (await stock(shop, { month: '2026-04', ...more }))['A w1'],
  ];

  expect(await months({})).toEqual([
    { openingCounts: 10, received: 301, closing: 311 },
    { opening: 311, received: 20, closing: 331 },
  ]);
  expect(await months({ closeAfter: 5 })).toEqual([
    { openingCounts: 10, received: 1, closing: 11 },
    { opening: 11, received: 320, closing: 331 },
  ]);
});

test('a renamed SKU takes its stock and its sales along, and a kit sells its parts', async () => {
  const shop = await open();
  await inTurn(shop, count('OLD', 12, '01:00'), count('SLOW', 90, '01:00'), count('PART', 10, '01:00'));
  await inTurn(shop, kit('PAIR', [['PART', 2]]), ...sell('X', 'OLD', 9, '02:00'), ...sell('Y', 'PAIR', 4, '02:00'));
  await inTurn(shop, ...sell('Z', 'SLOW', 1, '02:00'), catalog('OLD', { sameAs: 'NEW' }));
  await shop.send(delivery('expected', 'PO', '03:00', [['PART', 5]], { dueAt: at('2d 09:00') }));

  expect(await stock(shop)).toMatchObject({
    'OLD w1': { openingCounts: 12, shipped: -9, catalogue: -3 },
    'NEW w1': { catalogue: 3, closing: 3 },
  });
  // An unmatched code is no product, however well it sells.
  await inTurn(shop, ...sell('U', 'TYPO', 5, '02:00'));
  const { rows } = await reportOn(shop, 'reorder', { from: Date.parse(at('23:00')) - 10 * 86_400_000, days: 20 });
  expect(rows).toEqual([
    { sku: 'PART', sold: 8, perDay: 0.8, free: 2, incoming: 5, dueAt: at('2d 09:00'), daysLeft: 2, reorder: 9 },
    { sku: 'NEW', sold: 9, perDay: 0.9, free: 3, incoming: 0, dueAt: null, daysLeft: 3, reorder: 15 },
  ]);
});

test('each oversell says what took the stock, and every report is the same from a restored backup', async () => {
  const shop = await open();
  await inTurn(
    shop,
    count('A', 2, '01:00'),
    count('B', 5, '01:00'),
    count('NONE', 0, '01:00'),
    kit('K', [
      ['A', 1],
      ['B', 1],
    ]),
  );
  const events = [
    order('placed', 'first', '02:00', [['A', 2]]),
    order('placed', 'second', '02:01', [['A', 1]], { channel: 'amazon' }),
    order('placed', 'kit', '02:02', [['K', 1]]),
    order('placed', 'none', '02:03', [['NONE', 3]]),
    order('placed', 'b', '02:04', [['B', 4]]),
    count('B', 1, '03:00'),
  ];
  for (const [index, event] of events.entries()) {
    await shop.setTime(Date.parse(at(`23:1${index}`)));
    await shop.send(event);
  }

  const { rows, causes } = await reportOn(shop, 'oversold');
  expect(rows.map((row) => `${row.outcome} ${row.units} ${row.orderId} ${row.cause}: ${row.why}`)).toEqual([
    'short 3 null count: B had -3 free after a count in w1 found 4 fewer',
    'rejected 3 none no_stock: NONE had 0 free, and had never had more',
    'rejected 1 kit order: A had 0 free after the order web/first took 2, 2 minutes earlier',
    'rejected 1 second order: A had 0 free after the order web/first took 2, 60 seconds earlier',
  ]);
  for (const { outcome, channel, orderId, sku, at: time, units, why } of rows) {
    if (outcome !== 'rejected') continue;
    expect(await shop.call(rejectionReasons, { channel, orderId })).toMatchObject([{ sku, at: time, units, why }]);
  }
  expect(await shop.call(rejectionReasons, { channel: 'web', orderId: 'first' })).toEqual([]);
  expect(causes).toContainEqual({ cause: 'order', rows: 2, units: 2 });
  expect((await reportOn(shop, 'oversold', between('23:12', '23:13'))).count).toBe(1);

  const dir = mkdtempSync(join(tmpdir(), 'stockline-reports-'));
  const copy = new Sandbox({ now: Date.parse(at('1d 09:00')) });
  try {
    const services = await loadServices(SERVICE_NAMES);
    await shop.call(backup, services, join(dir, 'backup'), 60_000);
    await copy.run(restore(copy.connection, services, join(dir, 'backup'), 3));
    await copy.startAll();
    for (const name of ['stock', 'shrinkage', 'oversold', 'reorder']) {
      const day = between('00:00', '23:59');
      expect(await reportOn(copy, name, day)).toEqual(await reportOn(shop, name, day));
    }
  } finally {
    await copy.close();
    rmSync(dir, { recursive: true });
  }
});
