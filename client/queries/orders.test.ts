import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { at, BASE_SETTINGS, catalog, count, kit, level, order } from '../../test/support/scenario';
import { listHolders } from './holders';
import { findOrder, listOrders, orderHealth, releaseOrder } from './orders';

let sandbox: Sandbox;
const call = (work, ...args) => sandbox.run(work(sandbox.connection, ...args));
const place = (id, units, more = {}) => order('placed', id, '02:00', [['A', units]], more);

beforeEach(async () => {
  sandbox = await Sandbox.start({ settings: BASE_SETTINGS, now: Date.parse(at('23:00')) });
  await sandbox.send(count('A', 20, '01:00'));
});
afterEach(() => sandbox.close());

test('an order is found by its id, unless several channels have it', async () => {
  await sandbox.send(place('a/1', 3), place('2', 1), place('2', 1, { channel: 'amazon' }));
  await sandbox.send(order('shipped', 'a/1', '03:00', [['A', 1]], { reference: 'p' }));
  expect(await call(findOrder, 'a/1')).toMatchObject({
    status: 'open',
    placedAt: at('02:00'),
    lines: [{ sku: 'A', ordered: 3, shipped: 1, open: 2, outcomes: [{ quantity: 3, outcome: 'reserved' }] }],
    events: [{ type: 'shipped', occurredAt: at('03:00'), reference: 'p', quantity: 1 }],
  });
  expect(await call(findOrder, 'amazon/2')).toMatchObject({ channel: 'amazon', orderId: '2' });
  await expect(call(findOrder, '2')).rejects.toThrow('name one of web/2, amazon/2');
  await expect(call(findOrder, '3')).rejects.toMatchObject({ code: 'not_found' });
});

test('the orders that hold a SKU include those for its kits and its former names', async () => {
  const holders = async (sku, limit = 9) => {
    const { orders, total } = await call(listHolders, { sku, limit });
    return [total, ...orders.map(({ orderId, units }) => `${orderId} ${units}`)];
  };
  await sandbox.send(kit('PAIR', [['A', 2]]), count('OLD', 5, '01:00'), count('B', 5, '01:00'));
  await sandbox.send(
    place('plain', 3),
    place('gone', 1),
    place('short', 99),
    order('placed', 'b', '02:00', [['B', 1]]),
  );
  await sandbox.send(order('placed', 'kit', '03:00', [['PAIR', 2]]), order('placed', 'old', '04:00', [['OLD', 1]]));
  await sandbox.send(order('shipped', 'gone', '05:00'), catalog('OLD', { sameAs: 'A' }));
  expect(await holders('A')).toEqual([3, 'old 1', 'kit 4', 'plain 3']);
  expect(await holders('OLD', 1)).toEqual([3, 'old 1']);
  await expect(holders('PAIR')).rejects.toThrow('orders reserve its parts: "A"');
});

test('pages and counts follow orders as they strand and close', async () => {
  const ids = async (only) => {
    const found = [];
    let cursor = null;
    do {
      const page = await call(listOrders, { only, cursor, limit: 2 });
      found.push(...page.orders.map(({ orderId }) => orderId));
      cursor = page.next;
    } while (cursor !== null);
    return found.sort().join('');
  };
  await sandbox.send(...[...'abcdefg'].map((id) => place(id, 1)), place('short', 99));
  expect(await call(orderHealth)).toEqual({
    open: 7,
    stranded: 0,
    doubted: 0,
    lines: 8,
    conflicts: 1,
    conflictRate: 0.125,
  });
  await sandbox.setTime(Date.parse(at('3d 00:00')));
  await sandbox.send(place('h', 1), order('shipped', 'a', '03:00'));
  expect([await ids('open'), await ids('stranded')]).toEqual(['bcdefgh', 'bcdefg']);
  expect(await call(orderHealth)).toEqual({
    open: 7,
    stranded: 6,
    doubted: 0,
    lines: 1,
    conflicts: 0,
    conflictRate: 0,
  });
});

test('a release frees what is open, once, and a repeat of the order does not undo it', async () => {
  await sandbox.send(place('X', 5), order('shipped', 'X', '03:00', [['A', 2]]));
  const request = { channel: 'web', orderId: 'X', by: 'ann', reason: 'the buyer rang' };
  await expect(call(releaseOrder, { ...request, reason: ' ' })).rejects.toMatchObject({ code: 'usage' });
  expect(await call(releaseOrder, request)).toMatchObject({ released: 3, order: { status: 'closed' } });
  expect(await call(releaseOrder, request)).toMatchObject({ released: 0 });
  await sandbox.send(place('X', 5));
  expect((await call(reportOf)).stock.A).toMatchObject(level(18, 0, 18));
});
