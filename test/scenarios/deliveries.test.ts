import { at, catalog, count, delivery, kit, move, now, order, testScenarios } from '../support/scenario';

const w2 = { warehouse: 'w2' };
const apart = { channels: { web: { warehouses: ['w1', 'w2'] }, amazon: { warehouses: ['w2'] } } };
const presell = { channels: { web: { sellIncomingDays: 7 }, amazon: {} } };
const due = { dueAt: at('5d 09:00') };
const linesOf = (units) => (units === undefined ? undefined : [['A', units]]);
const transfer = (type, time, units = undefined, more = {}) =>
  delivery(type, 'T', time, linesOf(units), { from: 'w1', to: 'w2', ...more });
const purchase = (type, time, units = undefined, more = {}) => delivery(type, 'PO', time, linesOf(units), more);
const expected = purchase('expected', '02:00', 20, due);
const empty = count('A', 0, '01:00');
const stocked = [count('A', 30, '01:00'), count('A', 0, '01:00', w2)];
const has = (onHand, incoming) => ({ onHand, incoming });

/** Each of these is also played backwards and twice, and must give the same result. */
const ANY_ORDER = [
  {
    name: 'a dispatched transfer is in neither warehouse',
    config: apart,
    events: [...stocked, transfer('dispatched', '02:00', 20)],
    expect: { stock: { A: has(10, 20) }, published: { web: { A: 10 }, amazon: { A: 0 } } },
  },
  {
    name: 'a transfer is not incoming until it is dispatched',
    config: presell,
    events: [...stocked, transfer('expected', '02:00', 20, due)],
    expect: { stock: { A: has(30, 0) }, published: { web: { A: 30 } } },
  },
  {
    name: 'a transfer arrives short',
    config: apart,
    events: [
      ...stocked,
      transfer('dispatched', '02:00', 20),
      transfer('received', '05:00', 18),
      transfer('closed', '06:00'),
    ],
    expect: { stock: { A: has(28, 0) }, published: { amazon: { A: 18 } } },
  },
  {
    name: 'a transfer that nobody dispatched has left all the same',
    config: apart,
    events: [...stocked, transfer('received', '05:00', 18)],
    expect: { stock: { A: has(30, 0) }, published: { amazon: { A: 18 } } },
  },
  {
    name: 'a newer dispatch corrects an older one, and one with its own reference adds to it',
    events: [
      ...stocked,
      transfer('dispatched', '02:00', 20),
      transfer('dispatched', '03:00', 12),
      transfer('dispatched', '04:00', 5, { reference: 'van 2' }),
    ],
    expect: { stock: { A: has(13, 17) } },
  },
  {
    name: 'a dispatch that is restated after a count does not leave twice',
    events: [
      ...stocked,
      transfer('dispatched', '02:00', 20),
      count('A', 10, '03:00'),
      transfer('dispatched', '04:00', 20, due),
    ],
    expect: { stock: { A: has(10, 20) } },
  },
  {
    name: 'events with no lines are about all that is still to come',
    config: apart,
    events: [
      ...stocked,
      transfer('expected', '02:00', 20),
      transfer('dispatched', '03:00'),
      transfer('received', '04:00', 5),
      transfer('received', '05:00'),
    ],
    expect: { stock: { A: has(30, 0) }, published: { amazon: { A: 20 } } },
  },
  {
    name: 'a warehouse that only counts receives a transfer',
    config: presell,
    events: [...stocked, transfer('dispatched', '02:00', 20, due), count('A', 20, '05:00', w2)],
    expect: { stock: { A: has(30, 0) }, published: { web: { A: 30 } } },
  },
  {
    name: 'a receipt does not add what a count has shown',
    events: [empty, expected, count('A', 12, '03:00'), purchase('received', '04:00', 20)],
    expect: { stock: { A: has(20, 0) } },
  },
  {
    name: 'a rise that an increment explains is no arrival',
    events: [empty, expected, move('found', 'A', 12, '02:30'), count('A', 12, '03:00')],
    expect: { stock: { A: has(12, 20) } },
  },
  {
    name: 'a receipt shows which of two deliveries a count had found',
    events: [
      empty,
      expected,
      delivery('expected', 'LATER', '02:00', [['A', 20]]),
      count('A', 20, '03:00'),
      delivery('received', 'LATER', '04:00'),
    ],
    expect: { stock: { A: has(20, 20) } },
  },
  {
    name: 'a receipt does not offer the units twice',
    config: presell,
    events: [empty, expected, purchase('received', '04:00', 12)],
    expect: { stock: { A: has(12, 8) }, published: { web: { A: 20 }, amazon: { A: 12 } } },
  },
  {
    name: 'a reference, or else the time, tells receipts apart',
    events: [
      empty,
      expected,
      ...['04:00', '05:00'].flatMap((time) => [
        purchase('received', time, 1),
        purchase('received', time, 5, { reference: 'a' }),
      ]),
    ],
    expect: { stock: { A: has(7, 13) } },
  },
  {
    name: 'a receipt that was never announced arrives, with its fraction',
    events: [empty, purchase('received', '04:00', 2.5)],
    expect: { stock: { A: has(2.5, 0) } },
  },
  {
    name: 'a newer order drops a SKU, and moves to another warehouse',
    config: { channels: { web: { sellIncomingDays: 7, warehouses: ['w1'] }, amazon: { sellIncomingDays: 7 } } },
    events: [
      empty,
      count('B', 0, '01:00'),
      expected,
      delivery(
        'expected',
        'PO',
        '03:00',
        [
          ['B', 4],
          ['B', 1],
        ],
        { ...due, to: 'w2' },
      ),
    ],
    expect: { stock: { A: has(0, 0), B: has(0, 5) }, published: { web: { A: 0, B: 0 }, amazon: { A: 0, B: 5 } } },
  },
  {
    name: 'events of one time are parts of one, and a close reaches every SKU',
    events: [
      expected,
      delivery('expected', 'PO', '02:00', [['B', 5]]),
      delivery('received', 'PO', '03:00'),
      delivery('expected', 'PO', '04:00', [
        ['A', 30],
        ['B', 9],
      ]),
      purchase('closed', '05:00'),
    ],
    expect: { stock: { A: has(20, 0), B: has(5, 0) } },
  },
  {
    name: 'an order with no lines only moves the date',
    config: presell,
    events: [empty, expected, purchase('expected', '03:00', undefined, { dueAt: at('20d 09:00') })],
    expect: { stock: { A: has(0, 20) }, published: { web: { A: 0 } } },
  },
  {
    name: 'a new product is offered only where it is sold ahead',
    config: presell,
    events: [expected],
    expect: { published: { web: { A: 20 }, amazon: { A: undefined } } },
  },
  {
    name: 'a kit is sold ahead with its parts, and its own line is only noted',
    config: presell,
    events: [
      empty,
      kit('PAIR', [['A', 2]]),
      delivery(
        'expected',
        'PO',
        '02:00',
        [
          ['A', 20],
          ['PAIR', 3],
        ],
        due,
      ),
      delivery('received', 'PO', '03:00', [['PAIR', 1]]),
    ],
    expect: { stock: { A: has(0, 20), PAIR: has(0, 0) }, published: { web: { PAIR: 10 } } },
  },
  {
    name: 'a line under another name is booked on its SKU',
    events: [
      empty,
      delivery('expected', 'PO', '02:00', [
        ['OLD', 20],
        ['A', 1],
      ]),
      delivery('received', 'PO', '03:00', [['OLD', 5]]),
      catalog('OLD', { sameAs: 'A' }),
    ],
    expect: { stock: { A: has(5, 16), OLD: has(0, 0) } },
  },
  {
    name: 'warehouses are known by their aliases',
    config: { warehouses: { w1: { aliases: ['gid://7'] } } },
    events: [empty, expected, count('A', 20, '03:00'), purchase('received', '04:00', 20, { to: 'gid://7' })],
    expect: { stock: { A: has(20, 0) } },
  },
];

testScenarios(ANY_ORDER);
testScenarios(
  ANY_ORDER.map((it) => ({
    ...it,
    name: `${it.name}, backwards and twice`,
    events: [...it.events.toReversed(), ...it.events],
  })),
);

const ordered = (id, units, more = {}) => order('placed', id, '03:00', [['A', units]], more);
const outcomes = (...lines) => ({
  'orders.outcomes': expect.arrayContaining(lines.map((line) => expect.objectContaining(line))),
});

testScenarios([
  {
    name: 'an order for goods in transit is not refunded',
    events: [
      count('A', 20, '01:00'),
      transfer('dispatched', '02:00', 20),
      ordered('X', 2),
      transfer('received', '05:00', 20),
    ],
    expect: { stock: { A: { onHand: 20, reserved: 2, available: { web: 18 } } }, notifications: [] },
  },
  {
    name: 'goods in transit to a warehouse that does not serve the channel cover nothing',
    config: { channels: { web: { warehouses: ['w1'] } } },
    events: [count('A', 20, '01:00'), transfer('dispatched', '02:00', 20), ordered('X', 2)],
    expect: { outcomes: ['X/A rejected'] },
  },
  {
    name: 'a purchase order is sold ahead only where that is allowed',
    config: presell,
    events: [
      count('A', 1, '01:00'),
      expected,
      ordered('X', 3),
      ordered('Y', 1, { channel: 'amazon' }),
      ordered('Z', 19),
    ],
    expect: {
      stock: { A: { onHand: 1, reserved: 3, incoming: 20 } },
      published: { web: { A: 18 }, amazon: { A: 0 } },
      outcomes: ['X/A backordered', 'Y/A rejected', 'Z/A rejected'],
      alerts: { oversold: undefined },
    },
  },
  {
    name: 'a line is promised for the delivery that completes it',
    config: presell,
    events: [
      expected,
      delivery('expected', 'SOON', '02:00', [['A', 5]], { dueAt: at('2d 09:00') }),
      ordered('X', 5),
      ordered('Y', 1),
    ],
    expect: { topics: outcomes({ quantity: 5, promisedAt: at('2d 09:00') }, { quantity: 1, promisedAt: due.dueAt }) },
  },
  {
    name: 'units that are sold ahead are reserved where they will arrive',
    config: { channels: { web: { sellIncomingDays: 7 }, amazon: { sellIncomingDays: 7, warehouses: ['w2'] } } },
    events: [empty, purchase('expected', '02:00', 20, { ...due, to: 'w2' }), ordered('X', 15)],
    expect: { published: { web: { A: 5 }, amazon: { A: 5 } } },
  },
  {
    name: 'what was sold ahead of an overdue delivery is oversold',
    config: presell,
    events: [empty, expected, ordered('X', 3), now('7d 09:00')],
    expect: { outcomes: ['X/A backordered'], alerts: { oversold: 1, delivery_overdue: 1 } },
  },
  {
    name: 'a delivery comes on sale as its date nears',
    config: presell,
    events: [
      empty,
      count('B', 0, '01:00'),
      purchase('expected', '02:00', 5, { dueAt: at('10d 09:00') }),
      delivery('expected', 'P2', '02:00', [['B', 5]], { dueAt: at('10d 09:01') }),
      now('3d 09:00'),
    ],
    expect: { published: { web: { A: 5, B: 0 } } },
  },
  {
    name: 'a delivery is on sale for a day after its date',
    config: presell,
    events: [empty, expected, now('6d 08:59')],
    expect: { published: { web: { A: 20 } }, alerts: { delivery_overdue: undefined } },
  },
  {
    name: 'an overdue delivery goes off sale, with one alert',
    config: presell,
    events: [
      empty,
      delivery(
        'expected',
        'PO',
        '02:00',
        [
          ['A', 20],
          ['B', 5],
        ],
        due,
      ),
      now('6d 09:01'),
      purchase('received', '6d 09:01', 1),
      now('9d 09:00'),
    ],
    expect: { published: { web: { A: 1, B: 0 } }, alerts: { delivery_overdue: 1 } },
  },
  {
    name: 'a delivery that a count has shown is not overdue',
    events: [empty, expected, count('A', 20, '03:00'), now('9d 09:00')],
    expect: { alerts: { delivery_overdue: undefined, count_drift: undefined } },
  },
  {
    name: 'a delivery that has expired keeps its stock, and is not booked again',
    events: [
      empty,
      expected,
      purchase('received', '04:00', 12),
      purchase('closed', '05:00'),
      now('31d 09:00'),
      purchase('received', '04:00', 12),
      purchase('closed', '05:00'),
    ],
    expect: { stock: { A: has(12, 0) }, deadLetters: 1 },
  },
  {
    name: 'two receipts that cannot be told apart are reported, and the lower stands',
    events: [empty, purchase('received', '04:00', 7), purchase('received', '04:00', 5)],
    expect: { stock: { A: has(5, 0) }, deadLetters: 1 },
  },
  {
    name: 'bad events are dead-lettered, and change nothing',
    config: { warehouses: { w1: {} } },
    events: [
      empty,
      purchase('dispatched', '02:00', 5, { from: 'w1' }),
      purchase('received', '02:00', 5, { to: 'W-1' }),
      transfer('dispatched', '02:00', 5, { from: 'W1' }),
      purchase('received', '1d 02:00', 5),
      purchase('received', '02:00', -5),
      purchase('received', '02:00', 0.0001),
      purchase('lost', '02:00', 5),
      delivery('received', 'PO', '02:00', [
        ['A', 1e9],
        ['A', 1],
      ]),
    ],
    expect: { stock: { A: has(0, 0) }, deadLetters: 8 },
  },
  {
    name: 'selling ahead takes whole days',
    config: { channels: { web: { sellIncomingDays: -1 } } },
    events: [],
    refuses: 'sellIncomingDays',
  },
]);
