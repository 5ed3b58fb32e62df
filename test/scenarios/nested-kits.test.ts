import { at, catalog, count, kit, level, move, play, testScenarios } from '../support/scenario';

const parts = [count('A', 5, '01:00'), count('B', 7, '01:00')];
const set = [
  kit('SET', [
    ['A', 1],
    ['B', 2],
  ]),
  ...parts,
];
const hamper = kit('HAMPER', [
  ['SET', 1],
  ['B', 1],
]);
const many = (length, make) => Array.from({ length }, (_, index) => make(index));
/** N1 is a name for A, N2 a kit of one N1, and so on. */
const nest = (depth) =>
  many(depth, (index) => {
    const [sku, inner] = [`N${index + 1}`, index === 0 ? 'A' : `N${index}`];
    return index % 2 === 0 ? catalog(sku, { sameAs: inner }) : kit(sku, [[inner, 1]]);
  });

testScenarios([
  {
    name: 'a kit holds a kit, and repeats are added up',
    events: [
      ...set,
      hamper,
      kit('TWICE', [
        ['A', 1],
        ['A', 1],
      ]),
    ],
    expect: { published: { web: { HAMPER: 2, SET: 3, TWICE: 2 } } },
  },
  {
    name: 'the outer kit may come first',
    events: [hamper, ...set],
    expect: { published: { web: { HAMPER: 2 } } },
  },
  {
    name: 'kits and names nest ten deep, and follow a change at the bottom',
    events: [...nest(10).toReversed(), ...parts, catalog('N1', { sameAs: 'B' }), move('e1', 'B', -1, '02:00')],
    expect: { published: { web: { N10: 6 } } },
  },
  {
    name: 'a kit that becomes plain stock is a part of the kits that held it',
    events: [...set, hamper, catalog('SET'), count('SET', 6, '02:00')],
    expect: { published: { web: { HAMPER: 6 } } },
  },
  {
    name: 'a name for a kit is offered as the kit is',
    events: [catalog('AMZ-SET', { sameAs: 'SET' }), ...set],
    expect: { published: { web: { 'AMZ-SET': 3 } } },
  },
  {
    name: 'an untracked part never limits a kit',
    events: [...set, count('B', 0, '02:00'), catalog('B', { tracked: false })],
    expect: { published: { web: { SET: 5 } } },
  },
  {
    name: 'a kit of only untracked goods is untracked, and so is a name for them',
    events: [
      catalog('GIFT', { tracked: false }),
      kit('CARDS', [['GIFT', 5]]),
      catalog('G', { sameAs: 'GIFT' }),
      count('G', 1, '01:00'),
    ],
    expect: { published: { web: { CARDS: undefined, G: undefined } } },
  },
  {
    name: 'an older record does not change a kit, whichever kind it is',
    events: [
      ...parts,
      kit('K', [['A', 2]], { updatedAt: at('02:00') }),
      kit('K', [['B', 1]], { updatedAt: at('01:00') }),
      catalog('K', { updatedAt: at('01:30') }),
    ],
    expect: { published: { web: { K: 2 } } },
  },
  {
    name: 'an empty list of components is plain stock',
    events: [...parts, kit('A', [])],
    expect: { stock: { A: level(5, 0, 5) } },
  },
  {
    name: 'no field of a record that makes a cycle takes effect',
    events: [...set, kit('A', [['SET', 1]], { channels: ['amazon'] })],
    expect: { published: { web: { SET: 3, A: 5 } }, deadLetters: 1 },
  },
]);

const wide = (sku, length) =>
  kit(
    sku,
    many(length, (index) => [`${sku}-${index}`, 1]),
  );

test.each([
  ['this would make a cycle: A > HAMPER > SET > A', [set[0], hamper, catalog('A', { sameAs: 'HAMPER' })]],
  ['this would make a cycle: A > A', [catalog('A', { sameAs: 'A' })]],
  ['the quantity of the part A must be above 0', [kit('K', [['A', 0]])]],
  [
    'the quantity of the part B must be above 0',
    [
      kit('K', [
        ['A', 1],
        ['B', -1],
      ]),
    ],
  ],
  ['components and sameAs contradict each other', [kit('K', [['A', 1]], { sameAs: 'B' })]],
  ['sameAs and tracked: false contradict each other', [catalog('K', { sameAs: 'B', tracked: false })]],
  ['can have no backorderLimit', [kit('K', [['A', 1]], { backorderLimit: 1 })]],
  [
    'K would hold 0.5 x 0.001 of A, which has more than three decimals',
    [kit('X', [['A', 0.001]]), kit('K', [['X', 0.5]])],
  ],
  ['backorderLimit must not be below 0', [catalog('K', { backorderLimit: -1 })]],
  ['N10 would nest kits and names 11 deep, and the limit is 10', [...nest(10), catalog('A', { sameAs: 'B' })]],
  [
    'K would have 201 parts, and the limit is 200',
    [
      kit('K', [
        ['X', 1],
        ['Y', 1],
      ]),
      wide('X', 200),
    ],
  ],
  ['K would hold more than the limit of 1000000000 of A', [kit('X', [['A', 1e5]]), kit('K', [['X', 1e5]])]],
])('the last record is dead-lettered, with "%s"', async (cause, events) => {
  const { topics } = await play(events);
  expect(topics['dead-letters']).toEqual([
    expect.objectContaining({ topic: 'catalog.skus', cause: expect.stringContaining(cause) }),
  ]);
});
