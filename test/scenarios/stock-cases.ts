import { at, count, level, move, now, type Scenario, send } from '../support/scenario';

const dedicated = { sharedStock: false };
const keep = (minUnits) => ({ minUnits, percent: 0, syncCover: 0 });

export const STOCK_CASES: Scenario[] = [
  {
    name: 'a count, then an increment',
    events: [count('A', 100, '01:00'), move('e1', 'A', 1, '02:00')],
    expect: { stock: { A: level(101, 0, 101) } },
  },
  {
    name: 'a count older than the last increment is discarded',
    events: [count('A', 90, '00:00'), move('e1', 'A', 1, '02:00'), count('A', 100, '01:00')],
    expect: { stock: { A: level(91, 0, 91) }, alerts: { count_drift: 1 } },
  },
  {
    name: 'units that a discarded count shows missing are not offered',
    events: [count('A', 120, '00:00'), move('e1', 'A', 1, '02:00'), count('A', 100, '01:00')],
    expect: { stock: { A: level(121, 0, 101) } },
  },
  {
    name: 'the next accepted count ends the withholding',
    events: [count('A', 120, '00:00'), move('e1', 'A', 1, '02:00'), count('A', 100, '01:00'), count('A', 110, '03:00')],
    expect: { stock: { A: level(110, 0, 110) } },
  },
  {
    name: 'rebase adds later movements to a late count',
    config: { staleCounts: 'rebase' },
    events: [count('A', 90, '00:00'), move('e1', 'A', 1, '02:00'), count('A', 100, '01:00')],
    expect: { stock: { A: level(101, 0, 101) } },
  },
  {
    name: 'a first count is the opening balance, however late',
    events: [move('e1', 'A', 1, '02:00'), count('A', 100, '01:00')],
    expect: { stock: { A: level(101, 0, 101) } },
  },
  {
    name: 'a busy SKU is not starved of counts',
    events: [
      count('A', 5, '00:00'),
      move('e1', 'A', -1, '02:00'),
      count('A', 200, '01:00'),
      move('e2', 'A', -1, '04:00'),
      count('A', 199, '03:00'),
    ],
    expect: { stock: { A: level(198, 0, 198) } },
  },
  {
    name: 'a count older than the last count changes nothing',
    events: [count('A', 10, '05:00'), count('A', 2, '01:00')],
    expect: { stock: { A: level(10, 0, 10) } },
  },
  {
    name: 'a movement older than the count is already inside it',
    events: [count('A', 4, '10:00'), move('e1', 'A', 30, '03:00')],
    expect: { stock: { A: level(4, 0, 4) } },
  },
  {
    name: 'a repeated increment counts once',
    events: [
      count('A', 10, '01:00'),
      move('e1', 'A', -1, '02:00'),
      move('e2', 'A', -1, '02:00'),
      move('e1', 'A', -1, '02:00'),
    ],
    expect: { stock: { A: level(8, 0, 8) } },
  },
  {
    name: 'three warehouses and two channels are six positions',
    config: { channels: { tmall: dedicated, jd: dedicated } },
    events: ['深圳', '广州', '上海'].flatMap((warehouse, i) => [
      count('A', 1 + i, '01:00', { warehouse, channel: 'tmall' }),
      count('A', 10 * (1 + i), '01:00', { warehouse, channel: 'jd' }),
    ]),
    expect: { stock: { A: { onHand: 66, available: { tmall: 6, jd: 60 } } } },
  },
  {
    name: 'a channel sees its own stock and the shared stock of its warehouses',
    config: { channels: { web: {}, amazon: { warehouses: ['w2'] } } },
    events: [
      count('A', 10, '01:00'),
      count('A', 5, '01:00', { warehouse: 'w2' }),
      count('A', 2, '01:00', { warehouse: 'w2', channel: 'amazon' }),
    ],
    expect: { stock: { A: { onHand: 17, available: { web: 15, amazon: 7 } } } },
  },
  {
    name: 'the default buffer is five units or five per cent',
    config: { buffer: undefined },
    events: [count('A', 47, '01:00'), count('B', 201, '01:00'), count('C', 3, '01:00')],
    expect: { stock: { A: level(47, 0, 42), B: level(201, 0, 190), C: level(3, 0, 0) } },
  },
  {
    name: 'one channel may sell the last units',
    config: { buffer: { lastUnitsChannel: 'web' } },
    events: [count('A', 3, '01:00')],
    expect: { stock: { A: { available: { web: 3, amazon: 0 } } } },
  },
  {
    name: 'a time in the future does not make later counts stale',
    events: [count('A', 5, '01:00'), move('e1', 'A', 1, '400d 01:00'), count('A', 7, '02:00')],
    expect: { stock: { A: level(7, 0, 7) }, deadLetters: 1 },
  },
  {
    name: 'a clock ten minutes fast does not swallow the next movement',
    events: [count('A', 20, '23:10'), now('23:05'), move('e1', 'A', -20, '23:05')],
    expect: { stock: { A: level(0, 0, 0) } },
  },
  {
    name: 'bad records are dead-lettered and the rest goes on',
    events: [
      count('A', 9, '01:00'),
      count('A', undefined, '02:00'),
      count('', 1, '02:00'),
      move('e1', 'A', 0.0005, '02:00'),
      count('A', 1, '02:00', { channel: 'nowhere' }),
      move('e2', 'A', 1, '03:00'),
    ],
    expect: { stock: { A: level(10, 0, 10) }, deadLetters: 4 },
  },
  {
    name: 'stock waits unpublished for its catalogue entry',
    config: { newSkus: 'catalog-only' },
    events: [count('A', 5, '01:00'), count('B', 6, '01:00'), send('catalog.skus', { sku: 'B' })],
    expect: { stock: { A: level(5, 0, 0), B: level(6, 0, 6) } },
  },
  {
    name: 'a count holds the movements of its own instant, whichever arrives first',
    events: [count('A', 5, '00:00'), move('e1', 'A', 1, '02:00'), count('A', 9, '02:00'), move('e2', 'A', 3, '02:00')],
    expect: { stock: { A: level(9, 0, 9) } },
  },
  {
    name: 'a correction of the accepted count keeps the later movements',
    events: [count('A', 100, '01:00'), move('e1', 'A', -2, '02:00'), count('A', 110, '01:00')],
    expect: { stock: { A: level(108, 0, 108) } },
  },
  {
    name: 'a repeated count from a fast clock is still a repeat',
    events: [count('A', 20, '23:10'), now('23:05'), move('e1', 'A', -5, '23:04'), count('A', 20, '23:10')],
    expect: { stock: { A: level(15, 0, 15) } },
  },
  {
    name: 'drift is more than one per cent, and an opening count has none',
    events: [
      count('A', 200, '01:00'),
      count('A', 202, '02:00'),
      count('B', 200, '01:00'),
      count('B', 197, '02:00'),
      move('e1', 'C', 50, '01:00'),
      count('C', 10, '02:00'),
    ],
    expect: { alerts: { count_drift: 1 } },
  },
  {
    name: 'a position may go negative, and then counts against the others',
    events: [
      count('A', 2, '01:00'),
      count('A', 10, '01:00', { warehouse: 'w2' }),
      move('e1', 'A', -5, '02:00'),
      count('B', 2, '01:00'),
      move('e2', 'B', -5, '02:00'),
    ],
    expect: { stock: { A: level(7, 0, 7), B: level(-3, 0, 0) } },
  },
  {
    name: 'a store with stock of its own, sent under an alias, sees no shared stock',
    config: { channels: { web: {}, store: { ...dedicated, aliases: ['POS-1'] } } },
    events: [count('A', 10, '01:00'), count('A', 2, '01:00', { channel: 'POS-1' })],
    expect: { stock: { A: { onHand: 12, available: { web: 10, store: 2 } } } },
  },
  {
    name: "a SKU's buffer overrides a channel's, which overrides the default",
    config: { buffer: keep(4), channels: { web: {}, amazon: { buffer: keep(3) } } },
    events: [count('A', 20, '01:00'), count('B', 20, '01:00'), send('catalog.skus', { sku: 'B', buffer: keep(1) })],
    expect: { stock: { A: { available: { web: 16, amazon: 17 } }, B: { available: { web: 19, amazon: 19 } } } },
  },
  {
    name: 'a channel hears nothing while its figure stays the same',
    events: [count('A', 10, '01:00'), count('A', 10, '02:00'), count('A', 3, '02:00', { channel: 'amazon' })],
    expect: { stock: { A: { available: { web: 10, amazon: 13 } } }, topics: { 'availability.web': { length: 1 } } },
  },
  {
    name: 'strict withholds nothing, and discards even a first count',
    config: { staleCounts: 'strict' },
    events: [
      count('A', 120, '00:00'),
      move('e1', 'A', 1, '02:00'),
      count('A', 100, '01:00'),
      move('e2', 'B', 1, '02:00'),
      count('B', 100, '01:00'),
    ],
    expect: { stock: { A: level(121, 0, 121), B: level(1, 0, 1) } },
  },
  {
    name: 'a SKU that lists channels is offered only there',
    events: [count('A', 5, '01:00'), send('catalog.skus', { sku: 'A', channels: ['web'] })],
    expect: { stock: { A: { available: { web: 5, amazon: 0 } } } },
  },
  {
    name: 'buffers override one another field by field',
    config: { buffer: keep(4), channels: { web: {}, amazon: { buffer: { percent: 50 } } } },
    events: [
      count('A', 6, '01:00'),
      count('B', 20, '01:00'),
      send('catalog.skus', { sku: 'B', buffer: { minUnits: 1 } }),
    ],
    expect: { stock: { A: { available: { web: 2, amazon: 2 } }, B: { available: { web: 19, amazon: 10 } } } },
  },
  {
    name: 'a first figure is published even if it is 0',
    events: [count('A', 0, '01:00')],
    expect: { topics: { 'availability.web': { length: 1, 0: { sku: 'A', available: 0, version: 1 } } } },
  },
  {
    name: 'the channels that you name replace the default one',
    events: [count('A', 5, '01:00')],
    expect: { stock: { A: { available: { web: 5, amazon: 5, default: undefined } } } },
  },
  {
    name: 'no channel may be called auction',
    config: { channels: { web: {}, auction: {} } },
    events: [count('A', 5, '01:00')],
    refuses: 'auction',
  },

  {
    name: 'a repeat is recognised long after its id has left the row',
    events: [count('A', 0, '01:00'), ...[...Array(20).keys(), 0, 7, 19].map((n) => move(`e${n}`, 'A', 1, '02:00'))],
    expect: { stock: { A: level(20, 0, 20) } },
  },
  {
    name: 'an event id counts once in each position',
    events: [
      move('e1', 'A', 1, '02:00'),
      move('e1', 'A', 1, '02:00', { warehouse: 'w2' }),
      move('e1', 'A', 1, '02:00', { channel: 'web' }),
    ],
    expect: { stock: { A: level(3, 0, 3) } },
  },
  {
    name: 'ids and movements are remembered for a week of booking time',
    events: [move('e1', 'A', 5, '02:00'), now('7d 23:30'), move('e1', 'A', 5, '02:00'), count('A', 10, '01:00')],
    expect: { stock: { A: level(15, 0, 15) } },
  },
  ...[1, 20].map((moves) => ({
    name: `past the window, what cannot be judged after ${moves} movements is dead-lettered`,
    events: [
      ...Array.from({ length: moves }, (_, n) => move(`e${n}`, 'A', 1, '02:00')),
      now('10d 00:00'),
      move('new', 'A', 100, '9d 00:00'),
      move('e0', 'A', 1, '02:00'),
      count('A', 50, '01:00'),
      move('late', 'A', 1000, '03:00'),
    ],
    expect: { stock: { A: { onHand: 1100 + moves } }, deadLetters: 2 },
  })),
  {
    name: 'a forgotten repeat from a fast clock does not count twice',
    events: [
      move('e1', 'A', 5, '23:10'),
      now('10d 00:00'),
      move('e2', 'A', 1, '9d 00:00'),
      move('e1', 'A', 5, '23:10'),
    ],
    expect: { stock: { A: level(6, 0, 6) }, deadLetters: 1 },
  },
  {
    name: 'a loss is booked whatever its kind, and a delta of 0 makes no count stale',
    events: [
      count('A', 9, '00:00'),
      move('e1', 'A', 0, '05:00'),
      count('A', 20, '01:00'),
      move('e2', 'A', -2, '02:00', { kind: 'restock' }),
    ],
    expect: { stock: { A: level(18, 0, 18) } },
  },
  {
    name: 'a position cannot grow past the limit',
    events: [count('A', 1e12, '01:00'), move('e1', 'A', 1, '02:00'), move('e2', 'A', -1, '02:00')],
    expect: { stock: { A: { onHand: 1e12 - 1 } }, deadLetters: 1 },
  },
  {
    name: 'a catalogue entry alone publishes no zero',
    events: [send('catalog.skus', { sku: 'A', lowStock: 3 })],
    expect: { topics: { 'availability.web': [], alerts: [] } },
  },
  {
    name: 'an older catalogue record is ignored, and one that makes no sense is dead-lettered',
    events: [
      count('A', 9, '01:00'),
      ...[
        [2, '05:00'],
        [7, '04:00'],
        [8, '400d 00:00'],
      ].map(([minUnits, time]) => send('catalog.skus', { sku: 'A', buffer: { minUnits }, updatedAt: at(time) })),
      send('catalog.skus', { sku: 'A', buffer: { percent: -5 } }),
    ],
    expect: { stock: { A: level(9, 0, 7) }, deadLetters: 2 },
  },
  {
    name: 'names are exact, whatever they look like',
    events: ['0077', '77', 'a/b', 'toString'].map((sku, n) => count(sku, n + 1, '01:00')),
    expect: { stock: { '0077': level(1, 0, 1), 77: level(2, 0, 2), 'a/b': level(3, 0, 3), toString: level(4, 0, 4) } },
  },
];
