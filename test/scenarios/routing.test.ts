import { count, kit, move, order, play, testScenarios } from '../support/scenario';

const config = { channels: { web: { warehouses: ['w1', 'w2', 'w3'] }, amazon: { warehouses: ['w2'] } } };
/** The units in w1, w2 and w3. */
const stock = (sku, ...units) =>
  units.flatMap((each, index) => (each === null ? [] : count(sku, each, '01:00', { warehouse: `w${index + 1}` })));
const place = (lines, more = {}, id = 'X', time = '02:00') => order('placed', id, time, lines, more);

const scenarios = [
  {
    name: 'an order is reserved in the first warehouse that can fill it',
    events: [
      ...stock('A', 5, 5, 5),
      ...stock('B', null, 5, 5),
      place([
        ['A', 2],
        ['B', 1],
      ]),
    ],
    expect: { routes: ['X: 1 B in w2', 'X: 2 A in w2'], published: { amazon: { A: 3, B: 4 } } },
  },
  {
    name: 'a line is not split if a later warehouse has it all',
    events: [...stock('A', 2, 5), place([['A', 3]])],
    expect: { routes: ['X: 3 A in w2'] },
  },
  {
    name: 'two lines of one SKU are routed together',
    events: [
      ...stock('A', 2, 5),
      place([
        ['A', 2, '1'],
        ['A', 1, '2'],
      ]),
    ],
    expect: { routes: ['X: 1 A in w2', 'X: 2 A in w2'] },
  },
  {
    name: 'an order that no warehouse can fill alone is split in the order of the warehouses',
    events: [
      ...stock('A', 2, 2),
      ...stock('B', 1, 1),
      place([
        ['A', 3],
        ['B', 1],
      ]),
    ],
    expect: { routes: ['X: 1 A in w2', 'X: 1 B in w1', 'X: 2 A in w1'] },
  },
  {
    name: "a kit's parts are routed with the other lines",
    events: [
      kit('SET', [
        ['A', 1],
        ['B', 2],
      ]),
      ...stock('A', 5, 5, 5),
      ...stock('B', 1, 2, 2),
      ...stock('C', 1, 0, 1),
      place([
        ['SET', 1],
        ['C', 1],
      ]),
    ],
    expect: { routes: ['X: 1 A in w3', 'X: 1 C in w3', 'X: 2 B in w3'], outcomes: ['X/C reserved', 'X/SET reserved'] },
  },
  {
    name: 'a rejected line has no say',
    events: [
      ...stock('A', 2, 5),
      ...stock('B', 1, 0, 0),
      place([
        ['A', 3],
        ['B', 2],
      ]),
    ],
    expect: { routes: ['X: 3 A in w2'], outcomes: ['X/A reserved', 'X/B rejected'] },
  },
  {
    name: "the channel's own stock comes first, and the rest is routed",
    events: [
      count('A', 1, '01:00', { warehouse: 'w3', channel: 'web' }),
      ...stock('A', 5, 5),
      ...stock('B', null, 5),
      place([
        ['A', 3],
        ['B', 1],
      ]),
    ],
    expect: { routes: ['X: 1 A in w3', 'X: 1 B in w2', 'X: 2 A in w2'] },
  },
  {
    name: 'an order that names its warehouse is held there',
    events: [...stock('A', 5, 1), place([['A', 1]], { warehouse: 'w2' })],
    expect: { routes: ['X: 1 A in w2'], published: { web: { A: 5 }, amazon: { A: 0 } } },
  },
  {
    name: 'a named warehouse that cannot fill the order gives way to one that can',
    events: [...stock('A', 5, 1), place([['A', 2]], { warehouse: 'w2' })],
    expect: { routes: ['X: 2 A in w1'] },
  },
  {
    name: 'a warehouse that does not serve the channel is not used',
    events: [...stock('A', 5, 5), place([['A', 2]], { warehouse: 'w1', channel: 'amazon' })],
    expect: { routes: ['X: 2 A in w2'] },
  },
  {
    name: 'a newer state asks for another warehouse, and an older one does not',
    events: [
      ...stock('A', 5, 5, 5),
      ...[
        ['02:00', undefined],
        ['04:00', 'w3'],
        ['03:00', 'w2'],
      ].map(([time, warehouse]) => order('state', 'X', time, [['A', 2]], { warehouse })),
    ],
    expect: { routes: ['X: 2 A in w1', 'X: 2 A in w3'] },
  },
  {
    name: 'a line that is added later joins the others',
    events: [...stock('A', null, 5), ...stock('B', 5, 5), place([['A', 1]]), place([['B', 1]], {}, 'X', '02:30')],
    expect: { routes: ['X: 1 A in w2', 'X: 1 B in w2'] },
  },
  {
    name: 'only the order whose units follow the goods is told again',
    events: [
      ...stock('A', 4),
      place([['A', 2]]),
      place([['A', 2]], {}, 'Y', '02:30'),
      count('A', 2, '03:00'),
      ...stock('A', null, 5),
    ],
    expect: {
      routes: ['X: 2 A in w1', 'Y: 2 A in w1', 'Y: 2 A in w2'],
      outcomes: ['X/A reserved', 'Y/A reserved', 'Y/A reserved'],
    },
  },
  {
    name: 'a pick elsewhere moves the reservation, and its shipment says nothing more',
    events: [
      ...stock('A', 5, 5),
      place([['A', 2]]),
      move('p', 'A', -2, '03:00', { warehouse: 'w2', kind: 'pick' }),
      order('shipped', 'X', '04:00'),
    ],
    expect: { routes: ['X: 2 A in w1', 'X: 2 A in w2'] },
  },
  {
    name: 'a part shipment from another warehouse moves nothing',
    events: [...stock('A', 5, 5), place([['A', 2]]), order('shipped', 'X', '04:00', [['A', 1]], { warehouse: 'w2' })],
    expect: { outcomes: ['X/A reserved'] },
  },
  {
    name: 'stock that covers a backorder or an unmatched line sends no second outcome',
    events: [
      ...stock('A', 0),
      place(
        [
          ['A', 2],
          ['B', 1],
        ],
        { accepted: true },
      ),
      ...stock('A', null, 5),
      ...stock('B', 5),
    ],
    expect: { outcomes: ['X/A backordered', 'X/B unmatched'], published: { amazon: { A: 3 } } },
  },
];

testScenarios(scenarios.map((scenario) => ({ ...scenario, config })));

test('an outcome that is sent again says so', async () => {
  const { topics } = await play([...stock('A', 2, 2), place([['A', 2]]), count('A', 1, '03:00')], config);
  const source = (warehouse, quantity) => ({ warehouse, sku: 'A', quantity });
  expect(topics['orders.outcomes']).toMatchObject([
    { quantity: 2, from: [source('w1', 2)] },
    { quantity: 2, from: [source('w1', 1), source('w2', 1)], moved: true },
  ]);
  expect(topics['orders.outcomes'][0].moved).toBeFalsy();
});
