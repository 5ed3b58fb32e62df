import {
  at,
  auction,
  catalog,
  count,
  kit,
  level,
  move,
  movement,
  order,
  play,
  testScenarios,
} from '../support/scenario';

const SET = kit(
  'SET',
  [
    ['A', 1],
    ['B', 2],
  ],
  { updatedAt: at('00:00') },
);
const stock = [count('A', 5, '01:00'), count('B', 7, '01:00')];
const set = [SET, ...stock];
const sets = (type, time, units, more = {}) => order(type, 'X', time, [['SET', units]], more);
const oneSet = sets('placed', '02:00', 1);
const named = [catalog('OLD', { sameAs: 'A' }), count('A', 2, '01:00')];

const scenarios = [
  {
    name: 'a kit reserves and ships its parts',
    events: [...set, sets('placed', '02:00', 2), sets('shipped', '03:00', 1)],
    expect: {
      stock: { A: level(4, 1, 3), B: level(5, 2, 3) },
      outcomes: ['X/SET reserved'],
      routes: ['X: 2 A in w1', 'X: 4 B in w1'],
    },
  },
  {
    name: 'a kit is cancelled, written off and returned as its parts',
    events: [
      ...set,
      sets('placed', '02:00', 3),
      sets('shipped', '03:00', 1),
      sets('cancelled', '04:00', 1),
      sets('cancelled', '05:00', 1, { restock: false }),
      sets('returned', '06:00', 1),
    ],
    expect: { stock: { A: level(4, 0, 4), B: level(5, 0, 5) } },
  },
  {
    name: 'a kit that lacks one part reserves none',
    events: [...set, sets('placed', '02:00', 4)],
    expect: {
      stock: { A: level(5, 0, 5), B: level(7, 0, 7) },
      outcomes: ['X/SET rejected'],
      notifications: ['oversell_apology'],
    },
  },
  {
    name: 'a kit that has been accepted is backordered with all its parts',
    events: [...set, sets('placed', '02:00', 4, { accepted: true })],
    expect: { stock: { A: level(5, 4, 1), B: level(7, 8, 0) }, outcomes: ['X/SET backordered'] },
  },
  {
    name: 'a raise of a kit is all or nothing too',
    events: [...set, oneSet, sets('placed', '02:30', 4)],
    expect: { stock: { A: level(5, 1, 4), B: level(7, 2, 5) }, outcomes: ['X/SET rejected', 'X/SET reserved'] },
  },
  {
    name: 'a kit and its part on one order add up',
    events: [
      kit('SIX', [['A', 6]]),
      count('A', 20, '01:00'),
      order('placed', 'X', '02:00', [
        ['SIX', 1],
        ['A', 3],
      ]),
    ],
    expect: { stock: { A: level(20, 9, 11) }, routes: ['X: 3 A in w1', 'X: 6 A in w1'] },
  },
  {
    name: "a line gets the units that its own order's kit gives up",
    events: [
      ...set,
      kit('FIVE', [['A', 5]]),
      order('placed', 'X', '02:00', [
        ['SET', 4, '1'],
        ['FIVE', 1, '2'],
      ]),
    ],
    expect: { stock: { A: level(5, 5, 0), B: level(7, 0, 7) }, outcomes: ['X/1 rejected', 'X/2 reserved'] },
  },
  {
    name: 'under cancel-order, a missing part takes the whole order, postage included',
    config: { orders: { onShortage: 'cancel-order' } },
    events: [
      ...set,
      catalog('POST', { tracked: false }),
      order('placed', 'X', '02:00', [
        ['SET', 4],
        ['A', 1],
        ['POST', 1],
      ]),
    ],
    expect: { stock: { A: level(5, 0, 5) }, outcomes: ['X/A rejected', 'X/POST rejected', 'X/SET rejected'] },
  },
  {
    name: 'an order keeps the parts that it was placed with, up to its return',
    events: [
      ...set,
      sets('placed', '02:00', 2),
      kit('SET', [['A', 3]], { updatedAt: at('02:30') }),
      order('shipped', 'X', '03:00'),
      sets('returned', '04:00', 1),
    ],
    expect: { stock: { A: level(4, 0, 4), B: level(5, 0, 5) } },
  },
  {
    name: 'a shipment that overtakes its order takes the parts once',
    events: [...set, sets('shipped', '03:00', 1), oneSet],
    expect: { stock: { A: level(4, 0, 4), B: level(5, 0, 5) }, outcomes: ['X/SET reserved'] },
  },
  {
    name: 'an unmatched line takes the parts when its SKU becomes a kit, and is not refunded',
    events: [...stock, sets('placed', '02:00', 4), SET],
    expect: { stock: { A: level(5, 4, 1), B: level(7, 8, 0) }, outcomes: ['X/SET unmatched'], notifications: [] },
  },
  {
    name: 'a shipment from a named warehouse takes the parts, although the kit is defined later',
    events: [...stock, sets('shipped', '03:00', 1, { warehouse: 'w1' }), oneSet, SET],
    expect: { stock: { A: level(4, 0, 4), B: level(5, 0, 5) } },
  },
  {
    name: "an unmatched line moves although a shop's export has counted the kit since",
    events: [...stock, oneSet, count('SET', 3, '02:30'), SET],
    expect: { stock: { A: level(5, 1, 4), SET: { reserved: 0 } } },
  },
  {
    name: 'a line that was reserved from assembled stock keeps that',
    events: [...stock, count('SET', 3, '01:00'), oneSet, SET, order('shipped', 'X', '03:00')],
    expect: { stock: { A: level(5, 0, 5), SET: { reserved: 0 } }, outcomes: ['X/SET reserved'] },
  },
  {
    name: 'a part that has never been counted makes the line unmatched, and moves when it is mapped',
    events: [
      kit('SET', [
        ['A', 1],
        ['b', 2],
      ]),
      ...stock,
      oneSet,
      catalog('b', { sameAs: 'B' }),
    ],
    expect: {
      stock: { A: level(5, 1, 4), B: level(7, 2, 5) },
      outcomes: ['X/SET unmatched'],
      alerts: { unmatched_order: 1 },
    },
  },
  {
    name: 'a merged order takes over the parts of the last kit',
    events: [...set, sets('placed', '02:00', 3), order('placed', 'Y', '03:00', [['SET', 3]], { replaces: ['X'] })],
    expect: { stock: { B: level(7, 6, 1) }, outcomes: ['X/SET reserved', 'Y/SET reserved'] },
  },
  {
    name: 'fractions of a kit take exact parts',
    events: [
      kit('LENGTH', [['CABLE', 2.5]]),
      count('CABLE', 50, '01:00'),
      order('placed', 'X', '02:00', [['LENGTH', 1.5]]),
    ],
    expect: { stock: { CABLE: { reserved: 3.75 } }, routes: ['X: 3.75 CABLE in w1'] },
  },
  {
    name: 'an absurd line of a vast kit is rejected',
    events: [kit('VAST', [['A', 1e6]]), count('A', 5, '01:00'), order('placed', 'X', '02:00', [['VAST', 1e10]])],
    expect: { stock: { A: level(5, 0, 5) }, outcomes: ['X/VAST rejected'] },
  },

  {
    name: 'an outcome has the name on the order, and `from` the stocked SKU',
    events: [...named, order('placed', 'X', '02:00', [['OLD', 2]])],
    expect: { stock: { A: level(2, 2, 0) }, outcomes: ['X/OLD reserved'], routes: ['X: 2 A in w1'] },
  },
  {
    name: 'mapping an unmatched code moves its open order and what it has shipped',
    events: [
      count('A', 10, '01:00'),
      order('placed', 'X', '02:00', [['a-1', 3]]),
      order('shipped', 'X', '03:00', [['a-1', 1]]),
      catalog('a-1', { sameAs: 'A' }),
    ],
    expect: { stock: { A: level(9, 2, 7) } },
  },
  ...[
    ['OLD', 'A'],
    ['A', 'OLD'],
  ].flatMap(([placed, later]) => {
    const place = order('placed', 'X', '02:00', [[placed, 2]]);
    const ship = order('shipped', 'X', '03:00', [[later, 2]]);
    const once = { outcomes: [`X/${placed} reserved`], alerts: { oversold: undefined } };
    return [
      {
        name: `a line placed as ${placed} ships and returns as ${later}`,
        events: [...named, place, ship, ship, order('returned', 'X', '04:00', [[later, 1]])],
        expect: { stock: { A: level(1, 0, 1) }, ...once },
      },
      {
        name: `a shipment of ${later} overtakes its line of ${placed}`,
        events: [...named, ship, place],
        expect: { stock: { A: level(0, 0, 0) }, ...once },
      },
      {
        name: `an amendment or a state that calls ${placed} ${later} keeps the last units`,
        events: [
          ...named,
          place,
          order('amended', 'X', '02:30', [[later, 2]]),
          order('state', 'X', '03:00', [[later, 2]], { shipments: [movement('03:00', [[later, 1]])] }),
        ],
        expect: { stock: { A: level(1, 1, 0) }, ...once },
      },
    ];
  }),
  {
    name: 'a line keeps its id under another name, but not for other goods',
    events: [
      ...named,
      order('placed', 'X', '02:00', [['OLD', 1, '1']]),
      order('placed', 'X', '02:10', [['A', 2, '1']]),
      order('placed', 'X', '02:20', [['B', 3, '1']]),
    ],
    expect: { stock: { A: level(2, 2, 0) }, outcomes: ['X/1 reserved', 'X/1 reserved'], deadLetters: 1 },
  },
  {
    name: 'a kit is cancelled under its other name',
    events: [
      ...set,
      catalog('AMZ', { sameAs: 'SET' }),
      order('placed', 'X', '02:00', [['AMZ', 2]]),
      sets('cancelled', '03:00', 1),
    ],
    expect: { stock: { A: level(5, 1, 4) } },
  },

  {
    name: 'untracked goods are always reserved, and reserve nothing',
    events: [
      catalog('GIFT', { tracked: false }),
      count('GIFT', 0, '01:00'),
      order('placed', 'X', '02:00', [['GIFT', 2]]),
      order('placed', 'X', '02:30', [['GIFT', 3]]),
    ],
    expect: {
      stock: { GIFT: { reserved: 0 } },
      outcomes: ['X/GIFT reserved', 'X/GIFT reserved'],
      routes: [],
      alerts: { oversold: undefined, unmatched_order: undefined },
    },
  },
  {
    name: 'a SKU is backordered up to its limit, and then rejected',
    events: [
      catalog('A', { backorderLimit: 5 }),
      count('A', 1, '01:00'),
      ...[4, 3, 2].map((units) => order('placed', `X${units}`, '02:00', [['A', units]])),
    ],
    expect: {
      stock: { A: level(1, 6, 0) },
      outcomes: ['X2/A backordered', 'X3/A rejected', 'X4/A backordered'],
      alerts: { oversold: undefined },
    },
  },
  ...[
    ['name', catalog('SET', { sameAs: 'A' }), 2],
    ['kit', kit('SET', [['A', 2]]), 1],
  ].map(([what, entry, units]) => ({
    name: `an order for a ${what} that arrives after its own pick has those units`,
    events: [
      entry,
      count('A', 2, '01:00'),
      move('p', 'A', -2, '03:00', { kind: 'pick' }),
      sets('placed', '02:00', units),
    ],
    expect: { stock: { A: level(0, 2, 0) }, outcomes: ['X/SET reserved'] },
  })),
  {
    name: "a kit is backordered within its part's limit",
    events: [...set, catalog('B', { backorderLimit: 1 }), sets('placed', '02:00', 4), move('e1', 'B', 1, '03:00')],
    expect: { stock: { B: level(8, 8, 1) }, outcomes: ['X/SET backordered'] },
  },
];

testScenarios(scenarios);

test('a lot that names a kit is refused with the reason', async () => {
  const terms = {
    seller: 's',
    assets: [{ sku: 'SET', quantity: 1 }],
    currency: 'EUR',
    startPrice: 1,
    endsAt: at('9d 00:00'),
  };
  const report = await play([count('SET', 3, '01:00'), ...set, auction('listed', '02:00', { lotId: 'L', ...terms })]);
  expect(report.lots.L.status).toBe('refused');
  expect(report.stock.SET.reserved).toBe(0);
});
