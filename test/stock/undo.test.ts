import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { backup } from '../../client/admin/backup/backup';
import { restore } from '../../client/admin/backup/restore';
import { approveSnapshot, clearStock, undoSnapshot } from '../../client/admin/snapshots';
import { verify } from '../../client/admin/verify';
import { explain } from '../../client/queries/explain';
import { historyOf } from '../../client/queries/history';
import { listSnapshots, showSnapshot } from '../../client/queries/snapshots';
import { stockThen } from '../../client/queries/stock';
import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { at, count, end, move, order } from '../support/scenario';
import { shops } from './shop';

const open = shops();
const signed = { by: 'ops', reason: 'the wrong file' };
const row = (snapshotId, sku, quantity, time, more = {}) => count(sku, quantity, time, { snapshotId, ...more });
const undo = (shop, snapshotId) => shop.call(undoSnapshot, { snapshotId, ...signed });
const onHand = async (shop) =>
  Object.fromEntries(Object.entries((await shop.report()).stock).map(([sku, it]) => [sku, it.onHand]));

test('an undo takes back rows and zeros, keeps what has moved or been counted since, and is safe to repeat', async () => {
  const shop = await open();
  await shop.send(...['A', 'B', 'C', 'D'].map((sku) => count(sku, 10, '01:00')));
  await shop.send(...['A', 'C', 'D', 'NEW'].map((sku) => row('bad', sku, 99, '05:00')), end('bad', 4, '05:00'));
  await shop.send(order('placed', 'X', '06:00', [['A', 3]]), move('late', 'C', -1, '04:00'), count('D', 7, '06:00'));
  await shop.send(order('shipped', 'X', '07:00'), move('e', 'B', 2, '07:00'));
  expect(await onHand(shop)).toEqual({ A: 96, B: 2, C: 99, D: 7, NEW: 99 });

  for (const _ of ['once', 'again']) {
    await undo(shop, 'bad');
    expect(await onHand(shop)).toEqual({ A: 7, B: 12, C: 9, D: 7, NEW: 0 });
  }
  expect(await shop.call(listSnapshots)).toMatchObject([{ state: 'undone', undo: { ...signed, restored: 4 } }]);
  expect((await shop.call(historyOf, 'A')).entries[0]).toMatchObject({
    type: 'ADJUST',
    quantity: -89,
    reference: 'ops',
    reason: 'the wrong file (undid the count of 99 in the snapshot bad)',
  });
  expect((await shop.call(stockThen, 'A', { by: 'occurredAt', time: Date.parse(at('05:30')) })).onHand).toBe(10);

  // A repeat of its rows brings nothing back, it zeroes no latecomer, and an earlier count is no longer too old.
  await shop.send(row('bad', 'A', 99, '05:00'), count('LATE', 4, '02:00'), row('good', 'C', 20, '04:30'));
  expect(await onHand(shop)).toEqual({ A: 7, B: 12, C: 20, D: 7, NEW: 0, LATE: 4 });
  expect((await shop.report()).deadLetters).toBe(1);
  expect((await shop.call(verify)).differences).toEqual([]);
  await expect(undo(shop, 'ba')).rejects.toThrow('is not known');
});

test('whatever came before and after them, undone snapshots leave the position as if they had never come', async () => {
  const shop = await open({ staleCounts: 'discard' }, 1);
  const time = fc.integer({ min: 1, max: 20 }).map((hour) => `${String(hour).padStart(2, '0')}:00`);
  const movements = fc.array(fc.record({ time, delta: fc.integer({ min: -9, max: 9 }) }), { maxLength: 4 });
  const aCount = fc.record({ time, quantity: fc.nat(50) });
  const story = fc.record({
    counts: fc.array(aCount, { maxLength: 9 }),
    moves: fc.tuple(movements, movements, movements),
    first: aCount,
    second: aCount,
  });
  const stories = fc.sample(story, { seed: 14, numRuns: 150 });
  // Each story happens to three SKUs, of which one is spared the snapshots, and two have them undone in either order.
  const each = (names, events) => stories.flatMap((it, n) => names.flatMap((name) => events(it, `${name}${n}`, name)));
  const all = ['spared', 'forwards', 'backwards'];
  const moves = (part) => (it, sku) =>
    it.moves[part].map(({ delta, time }, n) => move(`${part}-${n}`, sku, delta, time));
  const wrong = (which) => (it, sku, name) => row(`${name}-${which}`, sku, it[which].quantity, it[which].time);
  await shop.send(...each(all, moves(0)));
  await shop.send(...each(all, (it, sku) => it.counts.map(({ quantity, time }) => count(sku, quantity, time))));
  await shop.send(...each(all.slice(1), wrong('first')));
  await shop.send(...each(all, moves(1)));
  await shop.send(...each(all.slice(1), wrong('second')));
  await shop.send(...each(all, moves(2)));
  for (const id of ['forwards-first', 'forwards-second', 'backwards-second', 'backwards-first']) await undo(shop, id);

  await shop.send(...each(all, (_, sku) => move('last', sku, 1, '10:30')));
  const state = async (sku) => (await shop.call(explain, sku)).positions;
  for (const [n, it] of stories.entries()) {
    const spared = await state(`spared${n}`);
    expect([it, await state(`forwards${n}`), await state(`backwards${n}`)]).toEqual([it, spared, spared]);
  }
  expect((await shop.call(verify)).differences).toEqual([]);
});

test('a held snapshot that is undone can no longer be approved', async () => {
  const shop = await open();
  await shop.send(count('A', 5, '01:00'), row('cut', 'Z', 0, '05:00'), end('cut', 1, '05:00'));
  await undo(shop, 'cut');
  await expect(shop.call(approveSnapshot, { snapshotId: 'cut', ...signed })).rejects.toThrow('which is undone');
  expect(await onHand(shop)).toEqual({ A: 5, Z: 0 });
});

test("a closed warehouse and a removed channel's stock are cleared, which can be undone", async () => {
  const shop = await open();
  const leeds = { warehouse: 'Leeds' };
  await shop.send(
    count('A', 1, '01:00'),
    count('A', 10, '01:00', leeds),
    count('A', 100, '01:00', { channel: 'amazon' }),
  );
  await shop.send(count('B', 5, '01:00', { ...leeds, channel: 'web' }));
  await shop.configure({ channels: { web: {} }, warehouses: { w1: { aliases: ['Leeds'] } } });
  const clear = (where) => shop.call(clearStock, { ...where, ...signed });

  expect(await clear({ ...leeds, dryRun: true })).toEqual([
    { ...leeds, channel: null, stocked: 1, units: 10, snapshotId: null },
    { ...leeds, channel: 'web', stocked: 1, units: 5, snapshotId: null },
  ]);
  expect(await onHand(shop)).toEqual({ A: 111, B: 5 });
  const [{ snapshotId }] = await clear(leeds);
  await clear({ channel: 'amazon' });
  expect(await onHand(shop)).toEqual({ A: 1, B: 0 });
  expect(await shop.values('alerts')).toEqual([]);
  await undo(shop, snapshotId);
  expect(await onHand(shop)).toEqual({ A: 11, B: 5 });
  await expect(clear({ warehouse: 'york' })).rejects.toThrow('its warehouses are "Leeds", "w1"');
  await expect(clear({})).rejects.toThrow('name the warehouse or the channel');
});

test('after a restore into other partitions, a snapshot keeps its lists and can be undone, and an undone one stays so', async () => {
  const shop = await open();
  const skus = [...'ABCDEFGH'];
  // Each partition sees other snapshots, and so has its own number for the wrong one.
  await shop.send(...skus.map((sku) => row(`opening-${sku}`, sku, 10, '01:00')), row('gone', 'Z', 1, '01:00'));
  await shop.send(...skus.map((sku) => row('bad', sku, 99, '05:00')));
  await undo(shop, 'gone');
  const folder = mkdtempSync(join(tmpdir(), 'stockline-undo-'));
  const [services, file] = [await loadServices(SERVICE_NAMES), join(folder, 'stock.backup')];
  const copy = new Sandbox({ now: shop.clock.now() });
  try {
    await shop.call(backup, services, file, 60_000);
    await copy.run(restore(copy.connection, services, file, 3));
    await copy.startAll();
    await copy.run(undoSnapshot(copy.connection, { snapshotId: 'bad', ...signed }));
    await copy.send(row('gone', 'Z', 1, '01:00'));
    const { stock } = await copy.run(reportOf(copy.connection));
    expect([...skus, 'Z'].map((sku) => stock[sku].onHand)).toEqual([...skus.map(() => 10), 0]);
    const [{ drift }] = await copy.run(showSnapshot(copy.connection, { snapshotId: 'bad' }));
    expect(drift.map(({ sku }) => sku)).toEqual(skus);
  } finally {
    await copy.close();
    rmSync(folder, { recursive: true });
  }
});

test.each([{}, { counts: 'net' }, { reportsPicks: true }])(
  'in a warehouse with %j, an undone file of zeros is not taken to have picked the open orders',
  async (w1) => {
    const shop = await open({ warehouses: { w1 } });
    const skus = ['open', 'shipped', 'cancelled'];
    const both = (event) => skus.flatMap((sku) => [event(sku), event(`${sku}-spared`)]);
    await shop.send(...both((sku) => count(sku, 100, '01:00')));
    await shop.send(...both((sku) => order('placed', sku, '02:00', [[sku, 10]])));
    await shop.send(...skus.map((sku) => row('zeros', sku, 0, '03:00')));
    for (const type of skus.slice(1))
      await shop.send(order(type, type, '04:00'), order(type, `${type}-spared`, '04:00'));
    await undo(shop, 'zeros');
    const { stock } = await shop.report();
    const state = (sku) => [stock[sku].onHand, stock[sku].reserved, stock[sku].available];
    expect(skus.map(state)).toEqual(skus.map((sku) => state(`${sku}-spared`)));
  },
);
