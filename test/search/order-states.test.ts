import { getOrder } from '../../client/queries/orders';
import { withShippedFrom } from '../../client/queries/shipped-from';
import { at, catalog, count, kit, order } from '../support/scenario';
import { openShop } from './shop';

let shop;
const lines = async (orderId) => {
  const { connection } = shop.sandbox;
  const view = await shop.sandbox.run(
    getOrder(connection, 'web', orderId).then((it) => withShippedFrom(connection, it)),
  );
  return view.lines.map(({ states, warehouses }) =>
    [states.map(({ quantity, state }) => `${quantity} ${state}`).join(', '), ...warehouses].join(' @'),
  );
};

beforeAll(async () => {
  shop = await openShop();
  await shop.send(catalog('SOON', { backorderLimit: 9 }), kit('PAIR', [['MUG', 2]]));
  await shop.send(count('MUG', 500, '08:00'), count('NONE', 0, '08:00'), count('SOON', 0, '08:00'));
  const mugs = (units) => [['MUG', units]];
  const steps = [
    order('placed', 'parts', '09:00', mugs(10)),
    order('shipped', 'parts', '10:00', mugs(4), { reference: 's1' }),
    order('cancelled', 'parts', '11:00', mugs(1), { reference: 'c1' }),
    order('returned', 'parts', '12:00', [['MUG', 1.5, undefined, false]], { reference: 'r1' }),
    order('placed', 'shipped', '09:01', [['PAIR', 2]]),
    order('shipped', 'shipped', '10:00'),
    order('placed', 'twice', '09:02', [
      ['MUG', 1, 'a'],
      ['MUG', 2, 'b'],
    ]),
    order('shipped', 'twice', '10:00', undefined, { warehouse: 'w1' }),
    order('returned', 'twice', '12:00', mugs(2)),
    order('placed', 'cancelled', '09:03', mugs(2)),
    order('cancelled', 'cancelled', '10:00'),
    order('placed', 'expired', '09:04', mugs(3), { expiresAt: at('23:30') }),
    order('cancelled', 'expired', '10:00', mugs(1)),
    order('placed', 'mixed', '09:05', [
      ['NONE', 1],
      ['SOON', 2],
      ['TYPO', 3],
    ]),
    order('placed', 'old', '09:06', mugs(3)),
    order('cancelled', 'old', '09:30', mugs(1)),
    order('placed', 'new', '10:00', mugs(2), { replaces: ['old'] }),
    order('placed', 'elsewhere', '09:07', [['NONE', 1]], { channel: 'amazon' }),
  ];
  for (const step of steps) await shop.send(step);
  await shop.sandbox.setTime(Date.parse(at('1d 01:00')));
});
afterAll(() => shop.sandbox.close());

test.each([
  ['parts', ['5 reserved, 2.5 shipped, 1.5 returned, 1 cancelled @w1']],
  ['shipped', ['2 shipped @w1']],
  ['twice', ['1 returned @w1', '1 shipped, 1 returned @w1']],
  ['cancelled', ['2 cancelled']],
  ['expired', ['1 cancelled, 2 expired']],
  ['mixed', ['1 rejected', '2 backordered @w1', '3 unmatched']],
  ['old', ['1 cancelled, 2 replaced']],
  ['new', ['2 reserved @w1']],
])('the lines of the order "%s" say what has become of each unit', async (orderId, expected) => {
  expect(await lines(orderId)).toEqual(expected);
});

test('orders are listed by state and channel, the newest first', async () => {
  const listed = async (filter) => (await shop.orderIds(filter)).join(' ');
  expect(await listed({})).toBe('new elsewhere old mixed expired cancelled twice shipped parts');
  expect(await listed({ state: 'open' })).toBe('new mixed parts');
  expect(await listed({ state: 'closed', channel: 'web' })).toBe('old expired cancelled twice shipped');
  expect(await listed({ state: 'rejected' })).toBe('elsewhere mixed');
  expect(await listed({ state: 'rejected', channel: 'Amazon' })).toBe('elsewhere');
  expect(await listed({ state: 'returned', q: 'ART' })).toBe('parts');
  const { next, total, channels } = await shop.orders({ limit: 7 });
  expect([total, channels, await listed({ after: next })]).toEqual([9, ['amazon', 'web'], 'shipped parts']);
});

test('an unmatched line is reserved once its SKU has been counted', async () => {
  await shop.send(count('TYPO', 5, '1d 00:30'));
  expect(await lines('mixed')).toEqual(['1 rejected', '2 backordered @w1', '3 reserved @w1']);
});

test('a line that shipped before it was reserved has the warehouse that the ledger booked', async () => {
  await shop.send(order('placed', 'quick', '09:00', [['PAIR', 2]]), order('shipped', 'quick', '10:00'));
  await shop.send(order('shipped', 'late', '10:00'));
  await shop.send(order('placed', 'late', '09:00', [['MUG', 1]]));
  expect([await lines('quick'), await lines('late')]).toEqual([['2 shipped @w1'], ['1 shipped @w1']]);
});
