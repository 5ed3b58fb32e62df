import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { backup } from '../../client/admin/backup/backup';
import { restore } from '../../client/admin/backup/restore';
import { verify } from '../../client/admin/verify';
import { explain } from '../../client/queries/explain';
import { allRows } from '../../client/queries/pages';
import { allStock, allStockThen, stockOf } from '../../client/queries/stock';
import { Sandbox } from '../../sandbox/sandbox';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { at, count, move, order } from '../support/scenario';
import { shops } from './shop';

const open = shops();
const place = (id, time, units, sku = 'A') => order('placed', id, time, [[sku, units]]);

async function inTurn(shop, ...events) {
  for (const event of events) await shop.send(event);
}

async function levels(shop, sku = 'A') {
  const { onHand, reserved, picked, inDoubt, available } = await shop.run(stockOf(shop.connection, sku));
  return { onHand, reserved, picked, inDoubt, web: available.web };
}

/** X has shipped and Y is open. The warehouse has taken both off its own stock, which is 43. */
const TRADE = [count('A', 50, '01:00'), place('X', '02:00', 3), place('Y', '02:10', 4)];

test('counts: net gives back what was taken off twice', async () => {
  const shop = await open();
  await inTurn(shop, ...TRADE, count('A', 43, '03:00'), order('shipped', 'X', '04:00'));
  expect(await levels(shop)).toEqual({ onHand: 40, reserved: 4, picked: 0, inDoubt: 7, web: 36 });
  await shop.configure({ warehouses: { w1: { counts: 'net' } } });
  expect(await levels(shop)).toEqual({ onHand: 43, reserved: 4, picked: 4, inDoubt: 0, web: 43 });
  expect((await shop.call(explain, 'A')).channels[0]).toMatchObject({ onHand: 43, reserved: 4, picked: 4, stock: 43 });
  await shop.send(order('shipped', 'Y', '05:00'));
  expect(await levels(shop)).toEqual({ onHand: 43, reserved: 0, picked: 0, inDoubt: 0, web: 43 });
  expect((await shop.call(verify)).differences).toEqual([]);
});

test('so does reportsPicks, but not a breakage', async () => {
  const shop = await open();
  const losses = [move('x', 'A', -3, '03:00'), move('y', 'A', -4, '03:00'), move('broken', 'A', -1, '03:00')];
  await inTurn(shop, ...TRADE, ...losses, order('shipped', 'X', '04:00'));
  await shop.configure({ warehouses: { w1: { reportsPicks: true } } });
  expect(await levels(shop)).toEqual({ onHand: 42, reserved: 4, picked: 4, inDoubt: 4, web: 38 });
  await shop.send(order('shipped', 'Y', '05:00'));
  expect(await levels(shop)).toEqual({ onHand: 42, reserved: 0, picked: 0, inDoubt: 0, web: 42 });
});

test('a restore into other partitions keeps picked and doubtful units', async () => {
  const shop = await open();
  await inTurn(shop, ...TRADE, move('x', 'A', -3, '03:00', { kind: 'pick' }), move('y', 'A', -4, '03:00'));
  const [folder, services] = [mkdtempSync(join(tmpdir(), 'picks-')), await loadServices(SERVICE_NAMES)];
  const restored = new Sandbox({ now: shop.clock.now() });
  try {
    await shop.call(backup, services, join(folder, 'backup'), 60_000);
    await restored.run(restore(restored.connection, services, join(folder, 'backup'), 5));
    await restored.startAll();
    expect(await levels(restored)).toEqual({ onHand: 43, reserved: 7, picked: 3, inDoubt: 4, web: 39 });
    await restored.send(order('shipped', 'X', '04:00'));
    expect(await levels(restored)).toMatchObject({ onHand: 43, reserved: 4, picked: 0, web: 39 });
  } finally {
    await restored.close();
    rmSync(folder, { recursive: true });
  }
});

test('reservations leave a warehouse that stops being sellable', async () => {
  const shop = await open();
  await inTurn(shop, count('A', 9, '01:00', { warehouse: 'w2' }), ...TRADE);
  await shop.configure({ warehouses: { w1: { sellable: false } } });
  expect(await levels(shop)).toMatchObject({ onHand: 59, reserved: 7, web: 2 });
});

test('breakages raise no feed_mismatch, although each matches an open order', async () => {
  const shop = await open();
  const ids = Array.from({ length: 100 }, (_, n) => `S${n}`);
  await shop.send(...ids.map((id) => count(id, 9, '01:00')));
  await shop.send(...ids.map((id) => place(id, '02:00', 1, id)));
  await shop.send(...ids.filter((_, n) => n % 6 === 0).map((id) => move('broken', id, -1, '03:00')));
  await shop.send(...ids.map((id) => order('shipped', id, '04:00')));
  expect((await shop.report()).alerts).toEqual({});
});

test('a hundred picks that arrive after their shipments take nothing off again', async () => {
  const shop = await open();
  const times = Array.from(
    { length: 100 },
    (_, n) => (step) => new Date(Date.parse(at('02:00')) + n * 60_000 + step * 1000).toISOString(),
  );
  await shop.send(count('A', 500, '01:00'));
  await shop.send(...times.flatMap((time, n) => [place(`X${n}`, time(0), 2), order('shipped', `X${n}`, time(2))]));
  await shop.send(...times.map((time, n) => move(`p${n}`, 'A', -2, time(1), { kind: 'pick' })));
  expect(await levels(shop)).toEqual({ onHand: 300, reserved: 0, picked: 0, inDoubt: 0, web: 300 });
});

test('orders before the first count leave no unassigned rows, and are not oversold', async () => {
  const shop = await open();
  const skus = ['A', 'B', 'C'];
  await shop.send(...skus.map((sku) => place(sku, '02:00', 1, sku)));
  await shop.send(...skus.map((sku) => count(sku, 5, '03:00')));
  const past = { by: 'bookedAt', time: shop.clock.now() } as const;
  for (const batches of [allStock(shop.connection), allStockThen(shop.connection, past)]) {
    const positions = (await shop.run(allRows(batches))).flatMap((stock) => stock.positions);
    expect(positions).toMatchObject(skus.map(() => ({ warehouse: 'w1', onHand: 5, reserved: 1 })));
  }
  expect((await shop.report()).alerts.oversold).toBeUndefined();
});

test("oversold waits an hour for the other warehouses' first counts", async () => {
  const shop = await open({ warehouses: { w1: {}, w2: {} } });
  const skus = ['A', 'B', 'C'];
  const oversold = async () => (await shop.values('alerts')).filter(({ kind }) => kind === 'oversold');
  await shop.send(...skus.map((sku) => place(sku, '02:00', 3, sku)));
  await shop.send(...skus.map((sku) => count(sku, 1, '03:00')));
  await shop.configure({ warehouses: { w1: {}, w2: { aliases: ['w2-old'] } } });
  expect(await oversold()).toEqual([]);
  await shop.send(place('D', '03:10', 1, 'C'));
  await shop.send(count('A', 5, '03:00', { warehouse: 'w2' }));
  expect(await oversold()).toMatchObject([{ sku: 'C' }]);
  await shop.setTime(Date.parse(at('1d 00:01')));
  expect(await oversold()).toMatchObject([{ sku: 'C' }, { sku: 'B' }]);
});

test('an order that a delivery may hide in a net count refunds nobody', async () => {
  const shop = await open({ warehouses: { w1: { counts: 'net' } } });
  await inTurn(shop, count('A', 10, '01:00'), place('X', '02:00', 8), count('A', 12, '03:00'));
  expect(await levels(shop)).toEqual({ onHand: 12, reserved: 8, picked: 0, inDoubt: 8, web: 4 });
  await inTurn(shop, place('Y', '04:00', 13), place('Z', '04:10', 12));
  expect((await shop.report()).outcomes).toEqual(['X/A reserved', 'Y/A rejected', 'Z/A backordered']);
  await inTurn(shop, order('cancelled', 'Z', '04:20'), order('shipped', 'X', '05:00'), count('A', 12, '06:00'));
  expect(await levels(shop)).toEqual({ onHand: 12, reserved: 0, picked: 0, inDoubt: 0, web: 12 });
});

test.each([
  ['rejected', 99_999, {}, []],
  ['backordered and cancelled', 99_999, { accepted: true }, [order('cancelled', 'X', '23:00')]],
  ['reserved and cancelled', 900, {}, [order('cancelled', 'X', '23:00')]],
])('a line that is %s is no sale', async (_name, units, more, then) => {
  const shop = await open();
  await inTurn(shop, count('A', 1000, '01:00'), place('W', '23:00', 1));
  const { salesPerHour } = await shop.call(explain, 'A');
  await inTurn(shop, order('placed', 'X', '23:00', [['A', units]], more), ...then);
  expect(salesPerHour).toBeGreaterThan(0);
  expect((await shop.call(explain, 'A')).salesPerHour).toBeCloseTo(salesPerHour, 0);
});
