import { bid, lot, withdrawn } from '../support/auction-events';
import { at, catalog, count, end, level, move, now, order, testScenarios } from '../support/scenario';

const rename = catalog('OLD', { sameAs: 'NEW' });
const sold = (sku, units, id = 'X', time = '02:00', more = {}) => order('placed', id, time, [[sku, units]], more);
const row = (sku, quantity, time = '05:00') => count(sku, quantity, time, { snapshotId: 's' });
const gone = { onHand: 0, reserved: 0 };
const net = { warehouses: { w1: { counts: 'net' } } };

/** One scenario for each place that the catalogue entry can take among the events. */
const whereverNamed = ({ name, events, ...scenario }) =>
  [...events, null].map((_, index) => ({
    ...scenario,
    name: `${name}, named after ${index} events`,
    events: events.toSpliced(index, 0, rename),
  }));

describe('stock', () =>
  testScenarios(
    [
      {
        name: 'the newest count stands, with the movements after it under either name',
        events: [
          count('NEW', 50, '01:00'),
          move('a', 'NEW', -1, '01:30'),
          count('OLD', 10, '02:00'),
          move('b', 'NEW', -2, '03:00'),
        ],
        expect: { stock: { NEW: level(8, 0, 8), OLD: { ...gone, available: { web: 8 } } } },
      },
      {
        name: 'an eventId counts once',
        events: [move('a', 'OLD', 5, '01:00'), move('a', 'NEW', 5, '01:00'), move('a', 'OLD', 5, '01:00')],
        expect: { stock: { NEW: level(5, 0, 5) } },
      },
      {
        name: 'a complete snapshot that lists one name zeroes neither',
        events: [count('NEW', 3, '01:00'), count('B', 3, '01:00'), row('OLD', 7), end('s', 1, '05:00')],
        expect: { stock: { NEW: level(7, 0, 7), B: level(0, 0, 0) }, alerts: { snapshot_held: undefined } },
      },
      {
        name: 'a snapshot that lists both names has two rows, of which the larger stands',
        events: [count('B', 3, '01:00'), row('NEW', 7), row('OLD', 0), row('OLD', 0), end('s', 2, '05:00')],
        expect: { stock: { NEW: level(7, 0, 7), B: level(0, 0, 0) }, alerts: { snapshot_held: undefined } },
      },
      {
        name: 'a complete snapshot that lists neither name zeroes the stock',
        events: [row('B', 1), end('s', 1, '05:00'), count('OLD', 3, '01:00')],
        expect: { stock: { NEW: level(0, 0, 0) } },
      },
    ].flatMap(whereverNamed),
  ));

describe('orders', () =>
  testScenarios([
    ...[
      {
        name: 'an order ships what it reserved',
        events: [count('OLD', 10, '01:00'), sold('OLD', 2), count('NEW', 10, '02:30'), order('shipped', 'X', '03:00')],
        expect: { stock: { NEW: level(8, 0, 8), OLD: gone }, outcomes: ['X/OLD reserved'] },
      },
      {
        name: 'a pick under one name offsets a shipment under the other',
        events: [
          count('OLD', 10, '01:00'),
          sold('OLD', 2),
          move('p', 'NEW', -2, '02:30', { kind: 'pick' }),
          order('shipped', 'X', '03:00'),
        ],
        expect: { stock: { NEW: level(8, 0, 8) } },
      },
      {
        name: 'a net count under the new name leaves out an order under the old',
        config: net,
        events: [count('OLD', 10, '01:00'), sold('OLD', 2), count('NEW', 8, '02:30')],
        expect: { stock: { NEW: level(8, 2, 8) } },
      },
    ].flatMap(whereverNamed),
    {
      name: 'a rename does not sell the last unit again',
      events: [
        count('OLD', 1, '01:00'),
        sold('OLD', 1),
        rename,
        count('NEW', 1, '03:00'),
        sold('NEW', 1, 'Y', '04:00'),
      ],
      expect: {
        stock: { NEW: level(1, 1, 0) },
        published: { web: { OLD: 0 } },
        outcomes: ['X/OLD reserved', 'Y/NEW rejected'],
      },
    },
    {
      name: 'a unit that was sold under both names before the merge is oversold',
      events: [count('OLD', 1, '01:00'), count('NEW', 1, '01:00'), sold('OLD', 1), sold('NEW', 1, 'Y'), rename],
      expect: { stock: { NEW: level(1, 2, 0) }, alerts: { oversold: 1 } },
    },
    {
      name: 'an order with a line for each name keeps both',
      events: [
        ...[
          count('OLD', 9, '01:00'),
          count('NEW', 9, '01:00'),
          order('placed', 'X', '02:00', [
            ['OLD', 2],
            ['NEW', 3],
          ]),
          rename,
        ],
        order('cancelled', 'X', '03:00', [['OLD', 1]]),
      ],
      expect: { stock: { NEW: level(9, 4, 5) } },
    },
    {
      name: 'a shipment from before the merge is returned to the SKU',
      events: [
        count('OLD', 9, '01:00'),
        sold('OLD', 2),
        order('shipped', 'X', '03:00'),
        rename,
        order('returned', 'X', '04:00', [['OLD', 1]]),
      ],
      expect: { stock: { NEW: level(8, 0, 8), OLD: gone } },
    },
    {
      name: "a line in doubt is covered by the other name's stock",
      events: [
        count('OLD', 20, '01:00'),
        sold('OLD', 10),
        count('OLD', 10, '03:00'),
        sold('OLD', 1, 'Y', '04:00'),
        count('NEW', 30, '05:00'),
        rename,
      ],
      expect: { stock: { NEW: level(30, 11, 19) }, outcomes: ['X/OLD reserved', 'Y/OLD backordered'] },
    },
    {
      name: 'an order from before the merge is told when its units follow the goods',
      events: [
        count('OLD', 5, '01:00'),
        sold('OLD', 2),
        count('NEW', 0, '03:00'),
        count('NEW', 5, '03:00', { warehouse: 'w2' }),
        rename,
      ],
      expect: { stock: { NEW: level(5, 2, 3) }, routes: ['X: 2 NEW in w2', 'X: 2 OLD in w1'] },
    },
    {
      name: 'an order that replaces one from before the merge takes over its unit',
      events: [count('OLD', 1, '01:00'), sold('OLD', 1), rename, sold('OLD', 1, 'Y', '03:00', { replaces: ['X'] })],
      expect: { stock: { NEW: level(1, 1, 0) }, outcomes: ['X/OLD reserved', 'Y/OLD reserved'] },
    },
  ]));

describe('lots', () =>
  testScenarios([
    ...whereverNamed({
      name: 'a lot holds its unit, and then its winner does',
      events: [count('OLD', 2, '01:00'), lot('L', 'OLD'), bid('L', 'b1', 5000), now('1d 12:05')],
      expect: { stock: { NEW: level(2, 1, 1), OLD: gone }, settlements: 1 },
    }),
    {
      name: 'a lot from before the merge gives its unit back',
      events: [count('OLD', 2, '01:00'), lot('L', 'OLD'), rename, withdrawn('L')],
      expect: { stock: { NEW: level(2, 0, 2) } },
    },
    {
      name: 'a winner from before the merge who does not pay gives the unit back',
      config: { auctions: { relistLimit: 0 } },
      events: [
        count('OLD', 2, '01:00'),
        lot('L', 'OLD'),
        bid('L', 'b1', 5000),
        now('1d 12:05'),
        rename,
        now('20d 12:00'),
        now('40d 12:00'),
      ],
      expect: { stock: { NEW: level(2, 0, 2) } },
    },
  ]));

describe('a name that changes its meaning', () => {
  const before = [count('OLD', 10, '01:00'), move('a', 'OLD', -1, '01:30'), sold('OLD', 2), rename];
  const shipped = order('shipped', 'X', '03:00');
  testScenarios([
    {
      name: 'a chain of renames carries the stock and the order to its end',
      events: [...before, catalog('NEW', { sameAs: 'NEWER' }), shipped, move('a', 'OLD', -1, '01:30')],
      expect: { stock: { NEWER: level(7, 0, 7), NEW: gone, OLD: gone }, published: { web: { OLD: 7, NEW: 7 } } },
    },
    {
      name: 'a return finds its shipment at the end of a chain',
      events: [
        ...before.slice(0, -1),
        shipped,
        rename,
        catalog('NEW', { sameAs: 'NEWER' }),
        order('returned', 'X', '04:00', [['OLD', 1]]),
      ],
      expect: { stock: { NEWER: level(8, 0, 8), NEW: gone, OLD: gone } },
    },
    {
      name: 'a rename is turned round',
      events: [...before, catalog('OLD'), catalog('NEW', { sameAs: 'OLD' }), shipped, move('a', 'OLD', -1, '01:30')],
      expect: { stock: { OLD: level(7, 0, 7), NEW: gone }, published: { web: { NEW: 7 } } },
    },
    {
      name: 'what a name has booked stays where it is when the name points elsewhere',
      events: [
        ...before,
        count('B', 5, '01:00'),
        catalog('OLD', { sameAs: 'B' }),
        shipped,
        move('a', 'OLD', -1, '01:30'),
        move('b', 'OLD', -1, '04:00'),
      ],
      expect: { stock: { NEW: level(7, 0, 7), B: level(4, 0, 4) }, published: { web: { OLD: 4 } } },
    },
    {
      name: 'a name that is plain again has nothing to sell until it is counted',
      events: [...before, catalog('OLD', { updatedAt: at('02:30') }), shipped],
      expect: { stock: { NEW: level(7, 0, 7), OLD: gone }, published: { web: { OLD: 0 } } },
    },
  ]);
});
