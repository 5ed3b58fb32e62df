import fc from 'fast-check';
import { adjustStock, countStock } from '../../client/admin/repairs';
import { verify } from '../../client/admin/verify';
import { explain } from '../../client/queries/explain';
import { historyOf } from '../../client/queries/history';
import { getOrder, releaseOrder } from '../../client/queries/orders';
import { stockOf, stockThen } from '../../client/queries/stock';
import { parseSettings } from '../../domain/settings';
import { publishSettings } from '../../runtime/settings/published-settings';
import { at, BASE_SETTINGS, catalog, count, kit, level, move, order, testScenarios } from '../support/scenario';
import { shops } from './shop';

const openShop = shops();
const signed = { by: 'ann', reason: 'measured' };

testScenarios([
  {
    name: 'tenths add up exactly',
    events: [
      count('A', 0.3, '01:00'),
      order('placed', 'X', '02:00', [['A', 0.1]]),
      order('placed', 'Y', '03:00', [['A', 0.2]]),
    ],
    expect: { stock: { A: level(0.3, 0.3, 0) }, outcomes: ['X/A reserved', 'Y/A reserved'] },
  },
  {
    name: 'cable is sold by the metre and in lengths',
    events: [
      kit('CABLE-2.5', [['CABLE', 2.5]]),
      count('CABLE', 50, '01:00'),
      order('placed', 'X', '02:00', [['CABLE', 2.25]]),
      order('shipped', 'X', '03:00'),
    ],
    expect: { stock: { CABLE: level(47.75, 0, 47), 'CABLE-2.5': level(0, 0, 19) } },
  },
  {
    name: "a fourth decimal is dead-lettered, and a double's noise is not",
    events: [count('A', 1.0005, '01:00'), move('e1', 'A', 0.1 + 0.2, '02:00'), move('e2', 'A', 1e-9, '02:00')],
    expect: { stock: { A: level(0.3, 0, 0) }, deadLetters: 2 },
  },
  {
    name: 'a position at its limit keeps its thousandths',
    events: [
      count('A', 1e12, '01:00'),
      move('e1', 'A', -0.001, '02:00'),
      order('placed', 'X', '03:00', [['A', 0.002]]),
    ],
    expect: { stock: { A: level(999_999_999_999.999, 0.002, 999_999_999_999) } },
  },
  {
    name: 'an event that is too large to stay exact is dead-lettered',
    events: [
      order(
        'shipped',
        'X',
        '03:00',
        Array.from({ length: 201 }, (_, line) => ['A', 1e10, String(line)]),
      ),
    ],
    expect: { stock: { A: undefined }, deadLetters: 1 },
  },
  {
    name: "a lot's order takes no fractions",
    events: [order('shipped', 'L', '03:00', [['A', 0.5]], { channel: 'auction' })],
    expect: { stock: { A: undefined }, deadLetters: 1 },
  },
  {
    name: 'a setting has three decimals at most',
    config: { buffer: { minUnits: 0.0005 } },
    events: [],
    refuses: 'minUnits',
  },
]);

test('output is whole with `exact` beside it, and every text and view is in units', async () => {
  const shop = await openShop({ buffer: { minUnits: 0.25, percent: 0, syncCover: 0 } });
  await shop.send(catalog('A', { lowStock: 5.5 }));
  await shop.send(count('A', 7.5, '01:00'));
  await shop.send(order('placed', 'X', '02:00', [['A', 2.125]]));
  await shop.send(order('placed', 'Y', '03:00', [['A', 6.5]]));
  await shop.send(move('e1', 'A', -0.125, '04:00'));
  expect(await shop.values('availability.web')).toMatchObject([
    { available: 7, delta: 7, exact: '7.25' },
    { available: 5, delta: -2, exact: '5.125' },
    { available: 5, delta: 0, exact: null },
  ]);
  const { topics } = await shop.report();
  expect(topics['orders.outcomes'].toSorted((a, b) => a.quantity - b.quantity)).toMatchObject([
    { quantity: 3, exact: '2.125', outcome: 'reserved' },
    { quantity: 7, exact: '6.5', outcome: 'rejected' },
  ]);
  expect(topics['orders.rejections']).toMatchObject([{ quantity: 7, exact: '6.5' }]);
  expect(topics.notifications[0].body).toContain('6.5 x A');
  expect(topics.alerts).toMatchObject([{ message: 'A has 5.375 spare, and is low at 5.5' }]);

  expect(await shop.call(stockOf, 'A')).toMatchObject({ onHand: 7.375, reserved: 2.125, free: 5.25, inDoubt: 0.125 });
  expect((await shop.call(explain, 'A')).channels[0]).toMatchObject({
    stock: 5.25,
    buffer: { units: 0.25 },
    available: 5,
  });
  expect((await shop.call(historyOf, 'A')).entries[0]).toMatchObject({
    quantity: -0.125,
    onHand: 7.375,
    reserved: 2.125,
  });
  expect(await shop.call(stockThen, 'A', { by: 'occurredAt', time: Date.parse(at('02:30')) })).toMatchObject({
    onHand: 7.5,
  });
  expect((await shop.call(getOrder, 'web', 'Y')).lines).toMatchObject([{ ordered: 6.5, toRefund: 6.5 }]);
  expect(await shop.call(releaseOrder, { ...signed, channel: 'web', orderId: 'X' })).toMatchObject({ released: 2.125 });
  expect(await shop.call(adjustStock, { ...signed, sku: 'A', delta: -0.275 })).toMatchObject({ onHand: 7.1 });
  expect(await shop.call(countStock, { ...signed, sku: 'A', quantity: 0.3 })).toMatchObject({ onHand: 0.3 });

  await shop.stopServices('ledger');
  await shop.startServices('ledger');
  expect(await shop.call(stockOf, 'A')).toMatchObject({ onHand: 0.3, reserved: 0 });
  expect((await shop.call(verify)).differences).toEqual([]);
});

test('shuffled and repeated fractions come to what integers make of them', async () => {
  const thousandths = fc.integer({ min: 1, max: 3000 });
  const steps = fc.array(fc.tuple(fc.constantFrom('gain', 'open', 'shipped', 'cancelled'), thousandths), {
    maxLength: 8,
  });
  const property = fc.asyncProperty(steps, fc.gen(), async (all, generate) => {
    const events = all.flatMap(([kind, size], id) => {
      if (kind === 'gain') return [move(`e${id}`, 'A', size / 1000, '02:00')];
      const placed = order('placed', `o${id}`, '02:00', [['A', size / 1000]], { accepted: true });
      return kind === 'open' ? [placed] : [placed, order(kind, `o${id}`, '03:00')];
    });
    const twice = [count('A', 30.001, '01:00'), ...events, ...events];
    const shop = await openShop({ staleCounts: 'rebase' });
    await shop.send(...generate(() => fc.shuffledSubarray(twice, { minLength: twice.length })));
    const total = (wanted) => all.reduce((sum, [kind, size]) => sum + (kind === wanted ? size : 0), 0);
    const [onHand, reserved] = [30_001 + total('gain') - total('shipped'), total('open')];
    expect((await shop.report()).stock.A).toMatchObject(
      level(onHand / 1000, reserved / 1000, Math.floor((onHand - reserved) / 1000)),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});

test('at format level 1 a fraction waits as a dead letter, and is booked when the level is raised', async () => {
  const shop = await openShop();
  await shop.stopServices(...shop.hosts.keys());
  await shop.run(publishSettings(shop.connection, 2, parseSettings(BASE_SETTINGS).file, 1));
  await shop.startAll();
  await shop.send(count('A', 5, '01:00'), move('e1', 'A', 0.5, '02:00'), order('placed', 'X', '03:00', [['A', 1.25]]));
  expect(await shop.report()).toMatchObject({ stock: { A: level(5, 0, 5) }, deadLetters: 2 });
  await expect(shop.call(adjustStock, { ...signed, sku: 'A', delta: 0.5 })).rejects.toThrow('finish the upgrade');
  await shop.configure({});
  expect((await shop.report()).stock.A).toMatchObject(level(5.5, 1.25, 4));
});
