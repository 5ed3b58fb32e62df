import { catalog, count, kit, level, move, order, testScenarios } from '../support/scenario';

const parts = [count('A', 5, '01:00'), count('B', 7, '01:00')];
const setOf = (more = {}) =>
  kit(
    'SET',
    [
      ['A', 1],
      ['B', 2],
    ],
    more,
  );
const set = [setOf(), ...parts];

testScenarios([
  {
    name: 'a kit is offered as often as its scarcest part allows',
    events: set,
    expect: { published: { web: { SET: 3, A: 5, B: 7 } } },
  },
  {
    name: 'a kit follows its parts, even if it is defined last',
    events: [...set.toReversed(), move('e1', 'B', -4, '02:00')],
    expect: { published: { web: { SET: 1 } } },
  },
  {
    name: 'an order for a part lowers its kits',
    events: [...set, order('placed', 'X', '02:00', [['A', 4]])],
    expect: { published: { web: { SET: 1 } } },
  },
  {
    name: "a kit's own count changes nothing",
    events: [...set, count('SET', 9, '02:00'), count('SET', 90, '03:00'), move('e1', 'SET', 4, '04:00')],
    expect: { stock: { SET: level(0, 0, 3), A: level(5, 0, 5) }, alerts: { count_drift: undefined } },
  },
  {
    name: "a kit has its parts' buffers, and none of its own",
    config: { buffer: { minUnits: 1, percent: 0, syncCover: 0 } },
    events: [kit('SIX', [['A', 6]]), count('A', 24, '01:00')],
    expect: { published: { web: { A: 23, SIX: 3 } } },
  },
  {
    name: "a kit's entry may give it a buffer, to which the default adds nothing",
    config: { buffer: { minUnits: 0, percent: 50, syncCover: 0 } },
    events: [kit('TWO', [['A', 2]], { buffer: { minUnits: 1 } }), count('A', 40, '01:00')],
    expect: { published: { web: { A: 20, TWO: 9 } } },
  },
  {
    name: 'a part counts where it is not listed, and a kit is offered only where it is',
    events: [catalog('A', { channels: ['amazon'] }), setOf({ channels: ['web'] }), ...parts],
    expect: { published: { web: { SET: 3, A: undefined }, amazon: { SET: undefined, A: 5 } } },
  },
  {
    name: "each channel's kits come from the stock that serves it, and its limit is for the kit",
    config: { channels: { web: { warehouses: ['w1'], maxQuantity: 4 }, amazon: { warehouses: ['w2'] } } },
    events: [kit('SIX', [['A', 6]]), count('A', 60, '01:00'), count('A', 13, '01:00', { warehouse: 'w2' })],
    expect: { published: { web: { SIX: 4 }, amazon: { SIX: 2 } } },
  },
  {
    name: 'a kit has no availability until every part has been reported',
    events: [setOf(), count('A', 5, '01:00')],
    expect: { published: { web: { SET: undefined, B: undefined } } },
  },
  {
    name: 'a kit that gains a part which nobody has reported goes off sale',
    events: [
      ...set,
      kit('SET', [
        ['A', 1],
        ['TYPO', 1],
      ]),
    ],
    expect: { published: { web: { SET: 0 } } },
  },
  {
    name: 'under catalog-only a kit is offered although its parts wait for the catalogue',
    config: { newSkus: 'catalog-only' },
    events: set,
    expect: { published: { web: { SET: 3, A: undefined } } },
  },
  {
    name: 'a kit is low when its parts make few enough of it',
    events: [setOf({ lowStock: 2 }), ...parts, move('e1', 'B', -2, '02:00'), move('e2', 'B', -2, '03:00')],
    expect: { alerts: { low_stock: 1 } },
  },
  {
    name: 'a name is published on the channels of its own entry',
    events: [catalog('AMZ-1', { sameAs: 'A', channels: ['amazon'] }), ...parts],
    expect: { published: { amazon: { 'AMZ-1': 5 }, web: { 'AMZ-1': undefined } } },
  },
  {
    name: 'a stocked SKU that becomes a kit has no stock of its own',
    events: [count('SET', 9, '00:30'), ...set],
    expect: { stock: { SET: level(0, 0, 3) } },
  },
  {
    name: 'a kit that becomes plain stock has what its warehouse last reported',
    events: [
      count('SET', 9, '00:30'),
      ...set,
      move('e1', 'SET', -1, '02:00'),
      catalog('SET'),
      move('e2', 'B', -7, '03:00'),
    ],
    expect: { stock: { SET: level(8, 0, 8) } },
  },
  {
    name: 'untracked goods have no availability, stock or alert',
    events: [catalog('GIFT', { tracked: false, lowStock: 5 }), count('GIFT', 0, '01:00'), count('GIFT', 50, '02:00')],
    expect: {
      published: { web: { GIFT: undefined } },
      stock: { GIFT: level(0, 0, 0) },
      alerts: { low_stock: undefined, count_drift: undefined },
    },
  },
  {
    name: 'a SKU that stops being tracked goes off sale, and comes back with its stock',
    events: [
      ...parts,
      catalog('A', { tracked: false }),
      catalog('B', { tracked: false }),
      catalog('B', { tracked: true }),
    ],
    expect: { stock: { A: level(0, 0, 0), B: level(7, 0, 7) } },
  },
  {
    name: 'a backorder limit is offered on top of the stock, for its kits too, and does not enlarge the buffer',
    config: { buffer: { minUnits: 0, percent: 10, syncCover: 0 } },
    events: [catalog('A', { backorderLimit: 50 }), kit('TWO', [['A', 2]]), count('A', 10, '01:00')],
    expect: { published: { web: { A: 59, TWO: 29 } } },
  },
  ...[
    [3, undefined],
    [2, 1],
  ].map(([backorderLimit, oversold]) => ({
    name: `3 units short with a backorder limit of ${backorderLimit} is ${oversold ? '' : 'not '}oversold`,
    events: [catalog('A', { backorderLimit }), ...parts, order('placed', 'X', '02:00', [['A', 8]], { accepted: true })],
    expect: { stock: { A: level(5, 8, 0) }, alerts: { oversold } },
  })),
]);
