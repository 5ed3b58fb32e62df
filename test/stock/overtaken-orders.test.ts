import { count, move, order, play } from '../support/scenario';

const place = (id, time, units) => order('placed', id, time, [['A', units]]);
const left = (units, time) => count('A', units, time);

// The warehouse's counts leave out what is on order, and it has 4 units for the 4 that are ordered.
test.each([
  [
    'two counts overtake both orders',
    [left(1, '03:00'), left(0, '04:00'), place('X', '02:00', 1), place('Y', '02:00', 3)],
  ],
  [
    'a count overtakes one order, and the shipment of another',
    [
      place('X', '02:00', 3),
      left(1, '03:00'),
      left(0, '06:00'),
      order('shipped', 'X', '05:00'),
      place('Y', '04:00', 1),
    ],
  ],
  [
    'a count overtakes an order that has shipped by the time it is heard of',
    [left(1, '03:00'), order('shipped', 'X', '04:00'), place('X', '02:00', 3), place('Y', '05:00', 1)],
  ],
  [
    'an agreeing count ends the doubt before an older order arrives',
    [
      place('X', '02:00', 2),
      left(2, '03:00'),
      order('shipped', 'X', '04:00'),
      left(0, '05:00'),
      place('Y', '02:30', 2),
    ],
  ],
  [
    'losses from before and after its shipment overtake an order',
    [
      move('x', 'A', -1, '03:00'),
      move('z', 'A', -2, '05:00'),
      order('shipped', 'X', '04:00'),
      place('X', '02:00', 1),
      place('Z', '02:00', 2),
      place('Y', '06:00', 1),
    ],
  ],
])('nobody is refunded when %s', async (_, events) => {
  const { topics } = await play([left(4, '01:00'), ...events]);
  expect(topics['orders.outcomes'].filter(({ orderId }) => orderId === 'Y')).toMatchObject([
    { outcome: 'backordered' },
  ]);
});

test('a fall from before an order was placed is no reason to doubt', async () => {
  const { topics } = await play([left(4, '01:00'), left(1, '02:00'), left(0, '04:00'), place('Y', '03:00', 2)]);
  expect(topics['orders.outcomes']).toMatchObject([{ outcome: 'rejected' }]);
});
