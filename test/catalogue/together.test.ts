import { getOrder, listOrders } from '../../client/queries/orders';
import { shops } from '../stock/shop';
import { at, catalog, count, delivery, kit, level, move, movement, order, testScenarios } from '../support/scenario';

const open = shops();
const presell = { channels: { web: { sellIncomingDays: 7 }, amazon: {} } };
const counts = (levels) => Object.entries(levels).map(([sku, units]) => count(sku, units, '01:00'));
const kitOf = (parts) => kit('SET', Object.entries(parts));
const purchase = (type, time, lines, more = {}) =>
  delivery(type, 'PO', time, Object.entries(lines), { dueAt: at('5d 09:00'), ...more });
const rename = catalog('OLD', { sameAs: 'NEW' });
const oneSet = order('placed', 'X', '02:00', [['SET', 1, '1']]);

const twoRecipes = [
  ...counts({ A: 5, C: 5 }),
  kitOf({ A: 1 }),
  oneSet,
  kitOf({ C: 2 }),
  order('placed', 'X', '03:00', [['SET', 1, '2']]),
];

testScenarios([
  {
    name: 'goods that are ordered under one name and received under another are offered once',
    config: presell,
    events: [purchase('expected', '02:00', { OLD: 20 }), rename, purchase('received', '03:00', { NEW: 15 })],
    expect: { stock: { NEW: { onHand: 15, incoming: 5, available: { web: 20 } } } },
  },
  {
    name: 'a receipt that is repeated under the new name counts once',
    events: [purchase('received', '03:00', { OLD: 20 }), purchase('received', '03:00', { NEW: 20 }), rename],
    expect: { stock: { NEW: level(20, 0, 20) } },
  },
  {
    name: 'two names in one receipt add up',
    events: [purchase('received', '03:00', { OLD: 20, NEW: 20 }), rename],
    expect: { stock: { NEW: level(40, 0, 40) } },
  },
  {
    name: 'a kit and a name are sold ahead of the first delivery of a part, where that is allowed',
    config: presell,
    events: [kitOf({ A: 1, NEW: 2 }), rename, count('A', 5, '01:00'), purchase('expected', '02:00', { NEW: 6 })],
    expect: { published: { web: { SET: 3, OLD: 6 }, amazon: { SET: undefined, OLD: undefined } } },
  },
  {
    name: 'an order under the new name takes over the last unit from one under the old',
    events: [
      count('OLD', 1, '01:00'),
      order('placed', 'X', '02:00', [['OLD', 1]]),
      rename,
      order('placed', 'Y', '03:00', [['NEW', 1]], { replaces: ['X'] }),
    ],
    expect: { stock: { NEW: level(1, 1, 0) }, outcomes: ['X/OLD reserved', 'Y/NEW reserved'] },
  },
  {
    name: 'a line that is added later takes the parts of its own day, and a raise those of its line',
    events: [...twoRecipes, order('placed', 'X', '04:00', [['SET', 2, '1']])],
    expect: { stock: { A: level(5, 2, 3), C: level(5, 2, 3) } },
  },
  {
    name: 'each line returns its own parts',
    events: [...twoRecipes, order('shipped', 'X', '04:00'), order('returned', 'X', '05:00', [['SET', 1, '2']])],
    expect: { stock: { A: level(4, 0, 4), C: level(5, 0, 5) } },
  },
  {
    name: 'a return that names no line brings back each line once',
    events: [...twoRecipes, order('shipped', 'X', '04:00'), order('returned', 'X', '05:00', [['SET', 2]])],
    expect: { stock: { A: level(5, 0, 5), C: level(5, 0, 5) } },
  },
  {
    name: 'an unmatched line follows the correction of a misspelt part',
    events: [...counts({ A: 4, B: 4 }), kitOf({ TYPO: 1, B: 1 }), oneSet, kitOf({ A: 1, B: 1 })],
    expect: {
      stock: { A: level(4, 1, 3), B: level(4, 1, 3), TYPO: { reserved: 0 } },
      outcomes: ['X/1 unmatched'],
    },
  },
  {
    name: 'a line whose parts have been counted since keeps them',
    events: [kitOf({ A: 1 }), oneSet, ...counts({ A: 4, B: 4 }), kitOf({ B: 1 })],
    expect: { stock: { A: level(4, 1, 3), B: level(4, 0, 4) } },
  },
  {
    name: 'a backorder takes the parts when its SKU becomes a kit',
    config: { orders: { onShortage: 'backorder' } },
    events: [...counts({ SET: 0, A: 4 }), oneSet, kitOf({ A: 2 })],
    expect: { stock: { A: level(4, 2, 2), SET: { reserved: 0 } }, outcomes: ['X/1 backordered'] },
  },
  {
    name: 'channels with warehouses of their own share one backorder limit',
    config: { channels: { web: { warehouses: ['w1'] }, amazon: { warehouses: ['w2'] } } },
    events: [
      catalog('A', { backorderLimit: 5 }),
      count('A', 1, '01:00'),
      count('B', 1, '01:00', { warehouse: 'w2' }),
      order('placed', 'X', '02:00', [['A', 4]]),
      order('placed', 'Y', '03:00', [['A', 3]], { channel: 'amazon' }),
      order('placed', 'Z', '04:00', [['A', 1]], { channel: 'amazon' }),
    ],
    expect: {
      published: { web: { A: 1 }, amazon: { A: 1 } },
      outcomes: ['X/A backordered', 'Y/A rejected', 'Z/A backordered'],
      alerts: { oversold: undefined },
    },
  },
  {
    name: "a kit's shipment that grows after a pick, and is then taken back, loses no unit",
    events: [
      count('A', 50, '01:00'),
      kitOf({ A: 1 }),
      order('state', 'X', '02:00', [['SET', 4]]),
      order('state', 'X', '03:00', [['SET', 4]], { shipments: [movement('03:00', [['SET', 1]])] }),
      move('p', 'A', -2, '04:00', { kind: 'pick' }),
      order('state', 'X', '05:00', [['SET', 4]], { shipments: [movement('03:00', [['SET', 3]])] }),
      order('state', 'X', '06:00', [['SET', 4]]),
    ],
    expect: { stock: { A: level(48, 4, 46) } },
  },
  {
    name: 'a shipment leaves the warehouse in the settings that it spells in another case',
    config: { warehouses: { w1: {}, w2: {} }, channels: { web: {}, amazon: { warehouses: ['w2'] } } },
    events: [
      count('A', 5, '01:00'),
      count('A', 5, '01:00', { warehouse: 'w2' }),
      order('placed', 'X', '02:00', [['A', 2]]),
      order('shipped', 'X', '03:00', undefined, { warehouse: 'W2' }),
    ],
    expect: { stock: { A: { available: { web: 8, amazon: 3 } } } },
  },
]);

test.each([
  ['makes its SKU a kit', count('SET', 0, '01:00'), kitOf({ C: 1 })],
  ['makes its SKU a name', count('SET', 0, '01:00'), catalog('SET', { sameAs: 'C' })],
  ['renames its part', kitOf({ A: 1 }), catalog('A', { sameAs: 'C' })],
  ['gives its kit other parts', kitOf({ A: 1 }), kitOf({ C: 1 })],
])('a short line waits for a queued record that %s', async (_, before, queued) => {
  const shop = await open();
  await shop.send(before, ...counts({ A: 0, C: 4 }));
  await shop.stopServices('skus');
  await shop.send(queued, oneSet);
  await shop.startServices('skus');
  expect(await shop.report()).toMatchObject({ stock: { C: level(4, 1, 3) }, outcomes: ['X/1 reserved'] });
});

test('a line is listed as unmatched until all that it reserves has been counted', async () => {
  const shop = await open();
  const unmatched = async () => (await shop.call(listOrders, { only: 'unmatched' })).orders.map((it) => it.orderId);
  await shop.send(kitOf({ A: 1, B: 1 }));
  await shop.send(oneSet, order('placed', 'Y', '02:00', [['A', 1]]));
  expect((await unmatched()).sort()).toEqual(['X', 'Y']);
  await shop.send(count('A', 4, '01:00'));
  expect(await unmatched()).toEqual(['X']);
  await shop.send(count('OLD', 4, '01:00'));
  await shop.send(catalog('OLD', { sameAs: 'B' }));
  expect(await unmatched()).toEqual([]);
  expect((await shop.call(getOrder, 'web', 'X')).unmatched).toEqual([]);
});

test('an event for a name that its SKU refuses is dead-lettered as it was sent', async () => {
  const shop = await open();
  const repeat = move('e', 'OLD', -2, '02:00');
  await shop.send(rename, move('e', 'NEW', -1, '02:00'));
  await shop.send(repeat);
  const letters = await shop.values('dead-letters');
  expect(letters.map(({ topic, original }) => ({ topic, value: JSON.parse(original) }))).toEqual([repeat]);
});

test.each([
  ['A', 'B'],
  ['B', 'A'],
])('a cycle in which %s names %s first keeps the stock, and sells it once', async (first, second) => {
  const shop = await open();
  await shop.send(count('A', 5, '01:00'), catalog(first, { sameAs: second }));
  await shop.send(catalog(second, { sameAs: first }));
  await shop.send(order('placed', 'X', '02:00', [['A', 3]]));
  await shop.send(order('placed', 'Y', '03:00', [['B', 3]]));
  expect(await shop.report()).toMatchObject({
    stock: { [second]: level(5, 3, 2), [first]: level(0, 0, 2) },
    outcomes: ['X/A reserved', 'Y/B rejected'],
    deadLetters: 1,
  });
});
