import { at, count, level, move, movement, now, order, testScenarios } from '../support/scenario';

const three = [['A', 3, '1']];
const threeOfB = [['B', 3, '1']];
const state = (time, lines, more = {}) => order('state', 'X', time, lines, more);
const shipped = (time, lines = three, more = {}) => state(time, lines, { shipments: [movement(time, lines)], ...more });
const placed = order('placed', 'X', '02:00', three);
/** Starts from ten each of A and B. `stock` is A's level, or the levels by SKU. */
const story = (name, events, stock, more = {}, config = {}) => ({
  name,
  config,
  events: [count('A', 10, '01:00'), count('B', 10, '01:00'), ...events],
  expect: { stock: 'onHand' in stock ? { A: stock } : stock, ...more },
});
const NEXT_YEAR = '400d 00:00';

describe('a state', () =>
  testScenarios([
    story(
      'reopens a cancelled order',
      [placed, order('cancelled', 'X', '03:00'), state('04:00', three)],
      level(10, 3, 7),
    ),
    story(
      'yields to a later cancellation',
      [order('cancelled', 'X', '05:00'), state('04:00', three)],
      level(10, 0, 10),
    ),
    story('changes nothing if it is older', [state('04:00', []), state('02:00', three)], level(10, 0, 10)),
    story(
      'is raised by a later placed',
      [state('02:00', three), order('placed', 'X', '03:00', [['A', 5, '1']])],
      level(10, 5, 5),
    ),
    story(
      'is lowered by a later amendment',
      [state('02:00', three), order('amended', 'X', '03:00', [['A', 1, '1']])],
      level(10, 1, 9),
    ),
    story(
      'of the same time stands if it is new, and not if it is a repeat',
      [state('02:00', three), state('02:00', [['A', 2, '1']]), state('02:00', three)],
      level(10, 2, 8),
    ),
    story("swaps a line's product, even if the placed comes late", [shipped('03:00', threeOfB), placed], {
      A: level(10, 0, 10),
      B: level(7, 0, 7),
    }),
    story(
      'keeps the SKU of a product that was deleted',
      [shipped('03:00', [[undefined, 3, '1']]), state('02:00', three)],
      level(7, 0, 7),
      { alerts: { unmatched_order: 1 } },
    ),
    story(
      'refunds nobody for a shipment that it takes back',
      [shipped('03:00'), count('A', 0, '03:30'), state('04:00', three)],
      level(0, 3, 0),
      { outcomes: ['X/1 backordered', 'X/1 reserved'] },
    ),
    story('takes a shipment back', [shipped('03:00'), state('04:00', three)], level(10, 3, 7)),
    story(
      'ships once after a reopening and a count',
      [shipped('03:00'), state('04:00', three), count('A', 10, '05:00'), shipped('06:00')],
      level(7, 0, 7),
    ),
    story(
      'ships the rest with a shipment that has no lines',
      [state('03:00', three, { shipments: [movement('02:30', [['A', 1]]), movement('03:00')] })],
      level(7, 0, 7),
    ),
    story(
      'keeps the shipments that it lists when it is cancelled',
      [state('02:00', three), state('04:00', [], { shipments: [movement('03:00', [[undefined, 1, '1']])] })],
      level(9, 0, 9),
    ),
    story(
      'needs its lines, and all of them sound',
      [
        placed,
        state('03:00'),
        state('04:00', [
          ['B', 1],
          ['A', -3],
        ]),
        shipped('05:00', [['A', 1.0005]]),
      ],
      level(10, 3, 7),
      { deadLetters: 3 },
    ),
    story(
      'ends a hold by paying it, or by no longer naming an expiry',
      [
        ...['X', 'Y', 'Z'].map((id) => order('state', id, '02:00', [['A', 1]], { expiresAt: at('23:30') })),
        state('03:00', [['A', 1]], { expiresAt: at('23:30'), paid: true }),
        order('state', 'Y', '03:00', [['A', 1]]),
        now('23:45'),
      ],
      level(10, 2, 8),
    ),
    story(
      'names its warehouse by an alias',
      [
        count('A', 5, '01:00', { warehouse: 'w2' }),
        state('03:00', three, { shipments: [movement('03:00', three, { warehouse: '77' })] }),
        count('A', 10, '04:00'),
      ],
      level(12, 0, 12),
      {},
      { warehouses: { w2: { aliases: ['77'] } } },
    ),
  ]));

describe('a shop and a warehouse that both report', () =>
  testScenarios([
    story(
      'ship once, at the time that the warehouse gave',
      [order('shipped', 'X', '03:00', [['A', 2, 'wms-7']]), count('A', 8, '03:02'), shipped('03:05')],
      level(7, 0, 7),
    ),
    story(
      'agree on which line of a SKU has shipped',
      [
        order('shipped', 'X', '03:00', [['A', 2]]),
        state(
          '03:05',
          [
            ['A', 2, '1'],
            ['A', 2, '2'],
          ],
          { shipments: [movement('03:05', [['A', 2, '2']])] },
        ),
      ],
      level(8, 2, 6),
    ),
    story(
      'ship what the order held then, if the warehouse names no lines',
      [state('02:00', three), state('02:30', [['B', 2, '1']]), order('shipped', 'X', '03:00'), state('04:00', [])],
      { A: level(10, 0, 10), B: level(8, 0, 8) },
    ),
    story(
      'return once, as the warehouse found the goods',
      [
        order('returned', 'X', '04:00', [['A', 1]], { restock: false }),
        shipped('03:00', three, { returns: [movement('03:00', [['A', 2, '1']])] }),
      ],
      level(8, 0, 8),
    ),
    story(
      "do not add a shop's return to its announcement",
      [
        order('return_announced', 'X', '04:00', [['A', 1]], { reference: 'rma', carrier: 'dhl' }),
        state('05:00', three, { shipments: [movement('03:00')], returns: [movement('05:00', [['A', 1]])] }),
      ],
      level(8, 0, 8),
      {},
      { orders: { trustedCarriers: ['dhl'] } },
    ),
  ]));

describe('a rejected line', () => {
  const raised = [state('02:00', three), state('03:00', [['A', 12, '1']])];
  testScenarios([
    story(
      'stays rejected while states go on showing it',
      [...raised, move('e', 'A', 9, '03:30'), state('04:00', [['A', 12, '1']])],
      level(19, 3, 16),
      { outcomes: ['X/1 rejected', 'X/1 reserved'] },
    ),
    story(
      'is asked for again if it comes back after its refund',
      [...raised, state('04:00', three), state('05:00', [['A', 5, '1']])],
      level(10, 5, 5),
      { outcomes: ['X/1 rejected', 'X/1 reserved', 'X/1 reserved'] },
    ),
    story(
      'is what a lower state leaves out, and not the units that were reserved',
      [state('02:00', [['A', 11, '1']]), state('03:00', [['A', 13, '1']]), state('04:00', [['A', 2, '1']])],
      level(10, 2, 8),
    ),
  ]);
});

describe('units that are not restocked', () => {
  const sold = [placed, order('shipped', 'X', '03:00')];
  const writtenOff = [placed, order('cancelled', 'X', '03:00', [['A', 2]], { restock: false })];
  testScenarios([
    story(
      'are apart from the good ones of a return, even under one id',
      [
        ...sold,
        order('returned', 'X', '04:00', [
          ['A', 2, '1'],
          ['A', 1, '1', false],
        ]),
      ],
      level(9, 0, 9),
    ),
    story(
      "follow the line's word before the event's",
      [
        ...sold,
        order(
          'returned',
          'X',
          '04:00',
          [
            ['A', 2],
            ['A', 1, undefined, true],
          ],
          { restock: false },
        ),
      ],
      level(8, 0, 8),
    ),
    story(
      "may be in a state's return",
      [
        shipped('03:00', three, {
          returns: [
            movement('03:00', [
              ['A', 1],
              ['A', 2, undefined, false],
            ]),
          ],
        }),
      ],
      level(8, 0, 8),
    ),
    story('are written off when they are cancelled', writtenOff, level(8, 1, 7)),
    story('stay written off if a state leaves them out', [...writtenOff, state('04:00', [])], level(8, 0, 8)),
    story('come back if a state holds them again', [...writtenOff, state('04:00', three)], level(10, 3, 7)),
    story('leave once if they ship after all', [...writtenOff, order('shipped', 'X', '04:00', three)], level(7, 0, 7)),
  ]);
});

describe('an event that is dated next year', () =>
  testScenarios([
    story(
      'is refused, and so beats no real one',
      [
        placed,
        order('amended', 'X', NEXT_YEAR),
        order('placed', 'X', NEXT_YEAR, [['A', 9, '1']]),
        state(NEXT_YEAR, []),
        order('cancelled', 'X', NEXT_YEAR),
        state('03:00', three, { shipments: [movement(NEXT_YEAR)] }),
        order('amended', 'X', '04:00', [['A', 2, '1']]),
      ],
      level(10, 2, 8),
      { deadLetters: 5 },
    ),
    ...['placed', 'state'].map((type) =>
      story(
        `is taken at its arrival if it is the first ${type}, however often it comes`,
        [
          order(type, 'X', NEXT_YEAR, three),
          now('23:10'),
          order(type, 'X', NEXT_YEAR, three),
          state('23:05', [['A', 1, '1']]),
        ],
        level(10, 1, 9),
      ),
    ),
  ]));

testScenarios([
  story(
    "a channel's name is the same in any case",
    [placed, order('shipped', 'X', '03:00', three, { channel: 'WEB' })],
    level(7, 0, 7),
  ),
]);
