import { count, level, move, order, testScenarios } from '../support/scenario';

const w2 = { warehouse: 'w2' };
const net = { warehouses: { w1: { counts: 'net' } } };
const apart = { channels: { web: { warehouses: ['w1', 'w2'] }, amazon: { warehouses: ['w2'] } } };
const place = (id, time, units, more = {}) => order('placed', id, time, [['A', units]], more);
const pick = (units, time, more = {}) => move(`pick ${time}`, 'A', -units, time, { kind: 'pick', ...more });
const ordered = [count('A', 20, '01:00'), place('X', '02:00', 10)];
const shipped = order('shipped', 'X', '04:00');
const sold = [count('A', 10, '01:00'), place('X', '02:00', 3), order('shipped', 'X', '03:00')];

const stock = (onHand, reserved, web) => ({ stock: { A: level(onHand, reserved, web) } });
const offered = (web, amazon) => ({ stock: { A: { available: { web, amazon } } } });
const answered = (...outcomes) => ({ outcomes: outcomes.map((each) => each.replace(' ', '/A ')) });
const cases = (rows, config = undefined) =>
  testScenarios(rows.map(([name, events, expect]) => ({ name, events, expect, config })));

describe('net counts', () =>
  cases(
    [
      [
        'what is not ordered stays on sale, with no drift',
        [...ordered, count('A', 10, '03:00'), place('Y', '03:30', 1)],
        { ...stock(10, 11, 9), alerts: { count_drift: undefined } },
      ],
      [
        'one that does not show the order yet puts nothing back',
        [...ordered, count('A', 20, '02:05')],
        stock(20, 10, 10),
      ],
      ['a shipment takes nothing off again', [...ordered, count('A', 10, '03:00'), shipped], stock(10, 0, 10)],
      ['nor does one that overtakes the count', [...ordered, shipped, count('A', 10, '03:00')], stock(10, 0, 10)],
      [
        'the return of a cancelled order hides no new one',
        [
          ...ordered,
          count('A', 10, '03:00'),
          order('cancelled', 'X', '03:10'),
          place('Y', '03:20', 4),
          count('A', 16, '04:00'),
        ],
        stock(16, 4, 16),
      ],
      [
        'nor does a cancellation put a new one back on sale',
        [
          ...ordered,
          count('A', 10, '03:00'),
          order('cancelled', 'X', '03:10'),
          place('Y', '03:20', 4),
          count('A', 10, '04:00'),
          count('A', 20, '05:00'),
        ],
        stock(20, 4, 16),
      ],
      ['a rise is a gain', [...ordered, count('A', 10, '03:00'), count('A', 60, '04:00')], stock(60, 10, 60)],
      [
        'a fall beyond the orders is a loss',
        [...ordered, count('A', 7, '03:00')],
        { ...stock(7, 10, 7), alerts: { count_drift: 1 } },
      ],
      [
        'a later order explains no fall',
        [count('A', 20, '01:00'), place('X', '03:30', 10), count('A', 15, '03:00')],
        stock(15, 10, 5),
      ],
      [
        'an order that arrives after its count is not short',
        [count('A', 10, '01:00'), count('A', 0, '03:00'), place('X', '02:00', 10)],
        { ...stock(0, 10, 0), ...answered('X reserved') },
      ],
      [
        'a first count may leave out every open order',
        [count('A', 0, '03:00'), place('X', '02:00', 4), place('Y', '03:30', 1)],
        answered('X backordered', 'Y rejected'),
      ],
    ],
    net,
  ));

describe('picks', () => {
  cases([
    ['the rest stays on sale until the shipment', [...ordered, pick(10, '03:00')], stock(10, 10, 10)],
    ['a pick and its shipment take the units off once', [...ordered, pick(10, '03:00'), shipped], stock(10, 0, 10)],
    ['a pick may arrive after its shipment', [...ordered, shipped, pick(10, '03:00')], stock(10, 0, 10)],
    [
      'or before its order, which is then not short',
      [count('A', 10, '01:00'), pick(10, '03:00'), place('X', '02:00', 10)],
      { ...stock(0, 10, 0), ...answered('X reserved') },
    ],
    ['a pick from before the order is a loss', [...ordered, pick(4, '01:30'), shipped], stock(6, 0, 6)],
    ['other losses stay losses', [...ordered, move('e', 'A', -1, '02:30'), pick(10, '03:00'), shipped], stock(9, 0, 9)],
    [
      'a cancellation ends the offset',
      [
        ...ordered,
        pick(10, '03:00'),
        order('cancelled', 'X', '03:10'),
        place('Y', '03:20', 4),
        order('shipped', 'Y', '04:00'),
      ],
      stock(6, 0, 6),
    ],
    [
      'goods that are put back are those of the cancelled order',
      [
        ...ordered,
        pick(10, '03:00'),
        order('cancelled', 'X', '03:10'),
        place('Y', '03:20', 4),
        pick(4, '03:30'),
        pick(-10, '03:40'),
        order('shipped', 'Y', '04:00'),
      ],
      stock(16, 0, 16),
    ],
    ['a pick that is put back is none', [...ordered, pick(10, '03:00'), pick(-4, '03:10')], stock(14, 10, 10)],
    [
      'a count between the two changes nothing',
      [...ordered, pick(10, '03:00'), count('A', 10, '03:30'), shipped],
      stock(10, 0, 10),
    ],
    [
      'picked units that are written off leave once',
      [...ordered, pick(10, '03:00'), order('cancelled', 'X', '04:00', undefined, { restock: false })],
      stock(10, 0, 10),
    ],
  ]);
  const both = [count('A', 40, '01:00', w2), ...ordered];
  cases(
    [
      ['a pick moves the reservation', [...both, pick(10, '03:00', w2)], offered(50, 30)],
      ['a pick shows which warehouse ships', [...both, pick(10, '03:00', w2), shipped], offered(50, 30)],
      ['even after the shipment', [...both, shipped, pick(10, '03:00', w2)], offered(50, 30)],
      [
        'but not against its word',
        [...both, pick(10, '03:00', w2), order('shipped', 'X', '04:00', undefined, { warehouse: 'w1' })],
        offered(40, 30),
      ],
    ],
    apart,
  );
});

describe('reservations follow the goods', () => {
  const moved = [
    count('A', 5, '01:00'),
    count('A', 2, '01:00', w2),
    place('X', '02:00', 5),
    move('t', 'A', -5, '03:00'),
    move('t', 'A', 5, '03:00', w2),
  ];
  cases(
    [
      ['to the warehouse that has them', moved, offered(2, 2)],
      ['and ship from there', [...moved, shipped], offered(2, 2)],
      ['and are released there', [...moved, order('cancelled', 'X', '04:00')], offered(7, 7)],
      [
        'but only where their channel is served',
        [
          count('A', 5, '01:00'),
          count('A', 2, '01:00', w2),
          place('X', '02:00', 2, { channel: 'amazon' }),
          move('e', 'A', -2, '03:00', w2),
          move('in', 'A', 1, '04:00', w2),
        ],
        offered(4, 0),
      ],
    ],
    apart,
  );
});

describe('doubt', () => {
  const lost = [...ordered, move('e', 'A', -10, '03:00')];
  cases([
    [
      'a fall that an order would explain refunds nobody, and is not offered',
      [...ordered, count('A', 10, '03:00'), place('Y', '03:30', 1)],
      { ...stock(10, 11, 0), ...answered('X reserved', 'Y backordered'), alerts: { oversold: 1 } },
    ],
    [
      'a line beyond the doubt is rejected',
      [...ordered, count('A', 10, '03:00'), place('Y', '03:30', 11)],
      answered('X reserved', 'Y rejected'),
    ],
    [
      'a backorder uses the doubt up',
      [...lost, place('Y', '03:30', 6), place('Z', '03:40', 5)],
      answered('X reserved', 'Y backordered', 'Z rejected'),
    ],
    [
      'a shipment may have repeated a loss',
      [...lost, shipped, place('Y', '05:00', 1)],
      answered('X reserved', 'Y backordered'),
    ],
    [
      'even if the loss is reported after it',
      [...ordered, shipped, lost[2], place('Y', '05:00', 1)],
      answered('X reserved', 'Y backordered'),
    ],
    [
      "a loss may be a late order's own pick",
      [count('A', 3, '01:00'), move('e', 'A', -3, '03:00'), place('X', '02:00', 3)],
      answered('X backordered'),
    ],
    [
      'a loss with no order open is certain',
      [count('A', 3, '01:00'), move('e', 'A', -3, '01:30'), place('X', '02:00', 1)],
      answered('X rejected'),
    ],
    [
      'an agreeing count keeps it while the order is open',
      [...lost, count('A', 10, '03:30'), place('Y', '03:40', 10)],
      answered('X reserved', 'Y backordered'),
    ],
    [
      'and ends it once the order has closed, whatever else is open',
      [
        ...lost,
        shipped,
        move('in', 'A', 2, '04:10'),
        place('Y', '04:20', 2),
        count('A', 2, '05:00'),
        place('Z', '06:00', 1),
      ],
      answered('X reserved', 'Y reserved', 'Z rejected'),
    ],
    [
      'no unit is both picked and in doubt',
      [...lost, pick(10, '03:10'), place('Y', '03:30', 1)],
      answered('X reserved', 'Y rejected'),
    ],
    [
      "a negative warehouse does not get another's order refunded",
      [count('A', -5, '01:00'), count('A', 3, '01:00', w2), place('X', '02:00', 3), place('Y', '02:10', 1)],
      answered('X backordered', 'Y rejected'),
    ],
  ]);
  cases(
    [
      [
        'nothing is rejected while a warehouse has yet to report',
        [count('A', 0, '01:00'), place('X', '02:00', 1), count('A', 50, '01:30', w2)],
        { ...stock(50, 1, 49), notifications: [] },
      ],
      [
        'a report of any SKU ends that',
        [count('A', 0, '01:00'), move('e', 'OTHER', 1, '01:00', w2), place('X', '02:00', 1)],
        answered('X rejected'),
      ],
      [
        'a warehouse that does not serve the channel does not count',
        [count('A', 0, '01:00', w2), place('X', '02:00', 1, { channel: 'amazon' })],
        answered('X rejected'),
      ],
    ],
    apart,
  );
});

describe('stock that is not for sale', () => {
  const quarantine = { warehouse: 'quarantine' };
  const returned = order('returned', 'X', '04:00', [['A', 2]], quarantine);
  const fba = [count('A', 2, '01:00'), count('A', 30, '01:00', { warehouse: 'amazon-fba' })];
  cases([
    [
      'a return to a warehouse that nobody has counted',
      [...sold, returned, move('e', 'A', 1, '04:30', quarantine)],
      stock(10, 0, 7),
    ],
    ['goes on sale with its first count', [...sold, returned, count('A', 2, '05:00', quarantine)], stock(9, 0, 9)],
    ['amazon-fba', [...fba, place('X', '02:00', 3)], { ...offered(2, 2), ...answered('X rejected') }],
    [
      'a cancellation that does not restock is written off',
      [...ordered, order('cancelled', 'X', '03:00', [['A', 4]], { restock: false })],
      stock(16, 6, 10),
    ],
    [
      'an order alone publishes nothing, and is not oversold',
      [place('X', '02:00', 1)],
      { topics: { 'availability.web': [] }, alerts: { oversold: undefined } },
    ],
  ]);
  cases([['amazon-fba is sellable where it is listed', fba, offered(2, 30)]], {
    channels: { web: { warehouses: ['w1'] }, amazon: { warehouses: ['amazon-fba'] } },
  });
  cases(
    [['a warehouse that is not sellable', [...sold, count('A', 4, '01:00', quarantine), returned], stock(13, 0, 7)]],
    { warehouses: { quarantine: { sellable: false } } },
  );
});

describe('an id that returns with another delta is dead-lettered', () => {
  const others = Array.from({ length: 8 }, (_, n) => move(`other-${n}`, 'A', 1, '02:00'));
  const [first, corrected] = [10, 100].map((delta) => move('e', 'A', delta, '02:00'));
  cases([
    ['at once', [first, corrected, first], { ...stock(10, 0, 10), deadLetters: 1 }],
    ['or many movements later', [first, ...others, corrected, first], { ...stock(18, 0, 18), deadLetters: 1 }],
  ]);
});

describe('a merge', () =>
  cases([
    [
      'takes over units that have followed the goods',
      [
        count('A', 2, '01:00'),
        count('A', 5, '01:00', w2),
        place('X', '02:00', 1),
        place('Y', '02:10', 1),
        move('e', 'A', -1, '03:00'),
        place('Y', '03:10', 1, { replaces: ['X'] }),
        order('cancelled', 'Y', '04:00'),
      ],
      stock(6, 0, 6),
    ],
  ]));
