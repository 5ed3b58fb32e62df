import { at, count, level, move, now, order, send, testScenarios } from '../support/scenario';

const sold = [count('A', 10, '01:00'), order('placed', 'X', '02:00', [['A', 3]]), order('shipped', 'X', '03:00')];
const announced = order('return_announced', 'X', '04:00', [['A', 1]], { reference: 'rma', carrier: 'dhl' });
const trusting = { orders: { trustedCarriers: ['dhl'] } };
const amazonIn = (warehouse) => ({ channels: { web: {}, amazon: { warehouses: [warehouse] } } });
const picking = { warehouses: { w1: { reportsPicks: true } } };

testScenarios([
  {
    name: 'two channels race for the last unit',
    events: [
      count('A', 1, '01:00'),
      order('placed', 'X', '02:00', [['A', 1]]),
      order('placed', 'Y', '02:00', [['A', 1]], { channel: 'amazon' }),
    ],
    expect: {
      stock: { A: level(1, 1, 0) },
      outcomes: ['X/A reserved', 'Y/A rejected'],
      notifications: ['oversell_apology'],
    },
  },
  {
    name: 'a webhook sent three times, hours apart, reserves once',
    events: [
      count('A', 6, '01:00'),
      ...['02:00', '05:00', '09:00'].map((time) => order('placed', 'X', time, [['A', 2]])),
    ],
    expect: { stock: { A: level(6, 2, 4) }, outcomes: ['X/A reserved'] },
  },
  {
    name: 'a rejected line stays rejected after a restock',
    events: [
      count('A', 0, '01:00'),
      order('placed', 'X', '02:00', [['A', 1]]),
      move('e1', 'A', 5, '03:00'),
      order('placed', 'X', '02:00', [['A', 1]]),
    ],
    expect: { stock: { A: level(5, 0, 5) }, outcomes: ['X/A rejected'], notifications: ['oversell_apology'] },
  },
  {
    name: 'a snapshot taken before three orders does not bring them back',
    events: [
      count('A', 47, '01:00'),
      ...['X', 'Y', 'Z'].map((id) => order('placed', id, '09:02', [['A', 1]])),
      count('A', 47, '09:00'),
    ],
    expect: { stock: { A: level(47, 3, 44) } },
  },
  {
    name: 'orders may sell into the buffer',
    config: { buffer: undefined },
    events: [count('A', 6, '01:00'), order('placed', 'X', '02:00', [['A', 4]])],
    expect: { stock: { A: level(6, 4, 0) }, outcomes: ['X/A reserved'] },
  },
  {
    name: 'a cancel that overtakes its order',
    events: [count('A', 4, '01:00'), order('cancelled', 'X', '03:00'), order('placed', 'X', '02:00', [['A', 2]])],
    expect: { stock: { A: level(4, 0, 4) } },
  },
  {
    name: 'ship some, cancel the rest',
    events: [
      count('A', 20, '01:00'),
      order('placed', 'X', '02:00', [['A', 6]]),
      order('shipped', 'X', '03:00', [['A', 4]], { reference: 's1' }),
      order('cancelled', 'X', '04:00'),
    ],
    expect: { stock: { A: level(16, 0, 16) } },
  },
  {
    name: 'a shipment reported after the count that already lacks it',
    events: [
      count('A', 10, '00:00'),
      order('placed', 'X', '00:10', [['A', 3]]),
      count('A', 7, '01:00'),
      order('shipped', 'X', '00:50'),
    ],
    expect: { stock: { A: level(7, 0, 7) } },
  },
  {
    name: 'goods leave the warehouse that shipped them',
    config: { channels: { web: { warehouses: ['w1', 'w2'] }, amazon: { warehouses: ['w2'] } } },
    events: [
      count('A', 5, '01:00'),
      count('A', 5, '01:00', { warehouse: 'w2' }),
      order('placed', 'X', '02:00', [['A', 2]]),
      order('shipped', 'X', '03:00', undefined, { warehouse: 'w2' }),
    ],
    expect: { stock: { A: { onHand: 8, reserved: 0, available: { web: 8, amazon: 3 } } } },
  },
  {
    name: 'cancel-order releases the lines that could be covered',
    config: { orders: { onShortage: 'cancel-order' } },
    events: [
      count('A', 5, '01:00'),
      count('B', 0, '01:00'),
      order('placed', 'X', '02:00', [
        ['A', 1],
        ['B', 1],
      ]),
    ],
    expect: {
      stock: { A: level(5, 0, 5) },
      outcomes: ['X/A rejected', 'X/B rejected'],
      notifications: ['oversell_apology'],
    },
  },
  {
    name: 'an order that comes before the first import is kept',
    events: [order('placed', 'X', '02:00', [['A', 2]]), count('A', 10, '01:00')],
    expect: {
      stock: { A: level(10, 2, 8) },
      outcomes: ['X/A unmatched'],
      notifications: [],
      alerts: { unmatched_order: 1 },
    },
  },
  {
    name: 'an increment before the first import does not make an order rejectable',
    events: [move('e1', 'A', -1, '01:30'), order('placed', 'X', '02:00', [['A', 2]]), count('A', 10, '01:00')],
    expect: { stock: { A: level(9, 2, 7) }, outcomes: ['X/A unmatched'] },
  },
  {
    name: 'an order that a discarded count covers is not rejected',
    events: [
      count('A', 0, '00:00'),
      move('e1', 'A', 1, '02:00'),
      count('A', 100, '01:00'),
      order('placed', 'X', '03:00', [['A', 2]]),
    ],
    expect: { outcomes: ['X/A reserved'] },
  },
  {
    name: 'a warehouse that reports its picks is not debited twice',
    config: picking,
    events: [
      count('A', 10, '01:00'),
      order('placed', 'X', '02:00', [['A', 3]]),
      move('e1', 'A', -3, '02:50'),
      order('shipped', 'X', '03:00'),
    ],
    expect: { stock: { A: level(7, 0, 7) } },
  },
  {
    name: 'a payment that arrives after its hold expired reserves again',
    events: [
      count('A', 5, '01:00'),
      order('placed', 'H', '22:50', [['A', 1]], { expiresAt: at('23:50') }),
      now('1d 00:10'),
      order('paid', 'H', '23:45'),
    ],
    expect: { stock: { A: level(5, 1, 4) } },
  },
  {
    name: 'a damaged return does not go back on sale',
    events: [...sold, order('returned', 'X', '04:00', [['A', 1]], { reference: 'rma', restock: false })],
    expect: { stock: { A: level(7, 0, 7) } },
  },
  {
    name: 'an announced return waits for the warehouse unless the carrier is trusted',
    events: [...sold, announced],
    expect: { stock: { A: { available: { web: 7 } } } },
  },
  {
    name: 'a trusted return is on sale at once, and a count does not erase it',
    config: trusting,
    events: [...sold, announced, count('A', 7, '05:00')],
    expect: { stock: { A: { available: { web: 8 } } } },
  },
  {
    name: 'confirming a trusted return does not double it',
    config: trusting,
    events: [
      ...sold,
      announced,
      count('A', 7, '05:00'),
      order('returned', 'X', '06:00', [['A', 1]], { reference: 'rma' }),
    ],
    expect: { stock: { A: level(8, 0, 8) } },
  },
  {
    name: 'only unpaid holds expire; other orders are reported as stranded',
    events: [
      count('A', 5, '01:00'),
      order('placed', 'H', '22:50', [['A', 1]], { expiresAt: at('23:50') }),
      order('placed', 'X', '22:50', [['A', 2]]),
      now('1d 01:00'),
      now('3d 01:00'),
    ],
    expect: { stock: { A: level(5, 2, 3) }, alerts: { stranded_reservation: 1 } },
  },
  {
    name: 'a reservation does not make a count stale',
    events: [count('A', 10, '01:00'), order('placed', 'X', '09:02', [['A', 3]]), count('A', 12, '09:00')],
    expect: { stock: { A: level(12, 3, 9) } },
  },
  {
    name: 'lines without ids are summed, and reserve whole or not at all',
    events: [
      count('A', 3, '01:00'),
      order('placed', 'X', '02:00', [
        ['A', 2],
        ['A', 2],
      ]),
    ],
    expect: { stock: { A: level(3, 0, 3) }, outcomes: ['X/A rejected'] },
  },
  {
    name: 'a higher quantity reserves the difference',
    events: [
      count('A', 6, '01:00'),
      order('placed', 'X', '02:00', [['A', 2]]),
      order('placed', 'X', '03:00', [['A', 5]]),
    ],
    expect: { stock: { A: level(6, 5, 1) }, notifications: [] },
  },
  {
    name: 'a shipment may name a line by its id alone',
    events: [
      count('A', 10, '01:00'),
      count('B', 10, '01:00'),
      order('placed', 'X', '02:00', [
        ['A', 2, '1'],
        ['B', 1, '2'],
      ]),
      order('shipped', 'X', '03:00', [[undefined, 2, '1']]),
    ],
    expect: { stock: { A: level(8, 0, 8), B: level(10, 1, 9) } },
  },
  {
    name: 'a bad line fails only itself',
    events: [
      count('A', 5, '01:00'),
      count('B', 5, '01:00'),
      order('placed', 'X', '02:00', [
        ['B', -1],
        ['A', 2],
      ]),
    ],
    expect: { stock: { A: level(5, 2, 3), B: level(5, 0, 5) }, deadLetters: 1 },
  },
  {
    name: 'a line takes its own stock first, then shared stock by warehouse name',
    config: amazonIn('w2'),
    events: [
      count('A', 5, '01:00', { warehouse: 'w2' }),
      count('A', 5, '01:00'),
      count('A', 2, '01:00', { warehouse: 'w3', channel: 'web' }),
      order('placed', 'X', '02:00', [['A', 8]]),
    ],
    expect: { stock: { A: { reserved: 8, available: { web: 4, amazon: 4 } } }, outcomes: ['X/A reserved'] },
  },
  {
    name: 'backorder reserves a short line regardless',
    config: { orders: { onShortage: 'backorder' } },
    events: [count('A', 1, '01:00'), order('placed', 'X', '02:00', [['A', 3]])],
    expect: { stock: { A: level(1, 3, 0) }, outcomes: ['X/A backordered'], notifications: [] },
  },
  {
    name: 'a short line that has shipped is not refunded',
    events: [
      count('A', 0, '01:00'),
      order('shipped', 'X', '03:00', [['A', 1]]),
      order('placed', 'X', '02:00', [['A', 1]]),
    ],
    expect: { stock: { A: level(-1, 0, 0) }, notifications: [] },
  },
  {
    name: 'parcels with no reference are told apart by their time',
    events: [
      count('A', 10, '01:00'),
      order('placed', 'X', '02:00', [['A', 7]]),
      ...['03:00', '04:00', '03:00'].map((time) => order('shipped', 'X', time, [['A', 2]])),
    ],
    expect: { stock: { A: level(6, 3, 3) } },
  },
  {
    name: 'a shipment with no lines leaves out the rejected ones',
    events: [
      count('A', 5, '01:00'),
      count('B', 1, '01:00'),
      order('placed', 'X', '02:00', [
        ['A', 2],
        ['B', 2],
      ]),
      order('shipped', 'X', '03:00'),
    ],
    expect: { stock: { A: level(3, 0, 3), B: level(1, 0, 1) } },
  },
  {
    name: 'a cancelled order that ships anyway leaves the shelf, once',
    events: [
      count('A', 10, '01:00'),
      order('placed', 'X', '02:00', [['A', 3]]),
      order('cancelled', 'X', '03:00'),
      order('shipped', 'X', '04:00'),
      order('shipped', 'X', '05:00'),
    ],
    expect: { stock: { A: level(7, 0, 7) } },
  },
  {
    name: 'a shipment from a warehouse that nobody knows leaves the reserved position',
    config: amazonIn('w1'),
    events: [
      count('A', 10, '01:00'),
      order('placed', 'X', '02:00', [['A', 2]]),
      order('shipped', 'X', '03:00', undefined, { warehouse: 'dock 4' }),
    ],
    expect: { stock: { A: { onHand: 8, reserved: 0, available: { web: 8, amazon: 8 } } } },
  },
  {
    name: 'a line is backordered only as far as the picked units cover it',
    config: picking,
    events: [
      count('A', 6, '01:00'),
      order('placed', 'X', '02:00', [['A', 3]]),
      move('e1', 'A', -3, '02:50'),
      order('placed', 'Y', '02:55', [['A', 4]]),
      order('placed', 'Z', '02:56', [['A', 3]]),
      order('shipped', 'X', '03:00'),
    ],
    expect: { stock: { A: level(3, 3, 0) }, outcomes: ['X/A reserved', 'Y/A rejected', 'Z/A backordered'] },
  },
  {
    name: 'a return puts back no more than was shipped',
    events: [
      ...sold,
      order('returned', 'X', '04:00', [['A', 2]], { reference: 'r1' }),
      order('returned', 'X', '05:00', [['A', 2]], { reference: 'r2' }),
    ],
    expect: { stock: { A: level(10, 0, 10) } },
  },
  {
    name: 'a trusted return that never comes is reversed',
    config: trusting,
    events: [...sold, announced, now('15d 00:00')],
    expect: { stock: { A: level(7, 0, 7) } },
  },
  {
    name: 'a hold that is paid in time does not expire',
    events: [
      count('A', 5, '01:00'),
      order('placed', 'H', '22:50', [['A', 1]], { expiresAt: at('23:50') }),
      order('paid', 'H', '22:55'),
      now('1d 01:00'),
    ],
    expect: { stock: { A: level(5, 1, 4) }, outcomes: ['H/A reserved'] },
  },
  {
    name: 'a discarded count can show that a SKU is oversold',
    events: [
      count('A', 10, '00:00'),
      order('placed', 'X', '00:30', [['A', 8]]),
      move('e1', 'A', 1, '02:00'),
      count('A', 4, '01:00'),
    ],
    expect: { stock: { A: level(11, 8, 0) }, alerts: { oversold: 1 } },
  },
  {
    name: 'stock is low at its lowStock level, and not above it',
    events: [
      ...['A', 'B'].flatMap((sku) => [count(sku, 10, '01:00'), send('catalog.skus', { sku, lowStock: 3 })]),
      move('e1', 'A', -7, '02:00'),
      move('e2', 'B', -6, '02:00'),
    ],
    expect: { alerts: { low_stock: 1 } },
  },
  {
    name: 'a higher quantity has its own outcome',
    events: [
      count('A', 3, '01:00'),
      order('placed', 'X', '02:00', [['A', 2]]),
      order('placed', 'X', '03:00', [['A', 5]]),
    ],
    expect: { stock: { A: level(3, 2, 1) }, outcomes: ['X/A rejected', 'X/A reserved'] },
  },
  {
    name: 'a shipment with no lines leaves out what a later one names',
    events: [
      count('A', 10, '01:00'),
      order('placed', 'X', '02:00', [['A', 5]]),
      order('shipped', 'X', '03:00'),
      order('shipped', 'X', '04:00', [['A', 2]]),
    ],
    expect: { stock: { A: level(5, 0, 5) } },
  },
  {
    name: "a warehouse on a channel's list is in the settings",
    config: { channels: { web: { warehouses: ['w1', 'w2'] }, amazon: { warehouses: ['w1'] } } },
    events: [
      count('A', 10, '01:00'),
      order('placed', 'X', '02:00', [['A', 2]]),
      order('shipped', 'X', '03:00', undefined, { warehouse: 'w2' }),
    ],
    expect: { stock: { A: { onHand: 8, reserved: 0, available: { web: 8, amazon: 10 } } } },
  },
  {
    name: 'a pick that a count shows first refunds nobody',
    config: picking,
    events: [
      count('A', 6, '01:00'),
      order('placed', 'X', '02:00', [['A', 3]]),
      count('A', 3, '02:50'),
      order('placed', 'Y', '02:55', [['A', 3]]),
      order('shipped', 'X', '03:00'),
    ],
    expect: { stock: { A: level(3, 3, 0) }, outcomes: ['X/A reserved', 'Y/A backordered'] },
  },
  {
    name: 'a short line is rejected while nothing has been picked',
    config: picking,
    events: [
      count('A', 3, '01:00'),
      order('placed', 'X', '02:00', [['A', 3]]),
      order('placed', 'Y', '02:10', [['A', 1]]),
    ],
    expect: { stock: { A: level(3, 3, 0) }, outcomes: ['X/A reserved', 'Y/A rejected'] },
  },
  {
    name: 'a return with no lines confirms just what was announced',
    config: trusting,
    events: [...sold, announced, order('returned', 'X', '06:00', undefined, { reference: 'rma' })],
    expect: { stock: { A: level(8, 0, 8) } },
  },
  {
    name: 'a closed order is still remembered after 179 days',
    events: [
      ...sold,
      now('179d 00:00'),
      order('placed', 'X', '179d 00:00', [['A', 3]]),
      order('returned', 'X', '179d 00:00', [['A', 1]]),
    ],
    expect: { stock: { A: level(8, 0, 8) }, outcomes: ['X/A reserved'] },
  },
  {
    name: 'neither a pick nor a loss with no reservation open is an oversell',
    config: picking,
    events: [
      count('A', 3, '01:00'),
      order('placed', 'X', '02:00', [['A', 3]]),
      move('e1', 'A', -3, '02:50'),
      count('B', 1, '01:00'),
      move('e2', 'B', -2, '02:50'),
    ],
    expect: { stock: { A: level(0, 3, 0), B: level(-1, 0, 0) }, alerts: { oversold: undefined } },
  },
  {
    name: 'low stock goes by the spare units, once for each fall',
    events: [
      count('A', 10, '01:00'),
      send('catalog.skus', { sku: 'A', lowStock: 3 }),
      order('placed', 'X', '02:00', [['A', 7]]),
      move('e1', 'A', -1, '03:00'),
      move('e2', 'A', 5, '04:00'),
      move('e3', 'A', -4, '05:00'),
    ],
    expect: { alerts: { low_stock: 2 } },
  },
  {
    name: 'a connector acknowledges on channel.acks',
    events: [
      count('A', 5, '01:00'),
      send('channel.acks', { channel: 'web', sku: 'A', version: 1, causedAt: at('23:00'), appliedAt: at('23:00') }),
    ],
    expect: { stock: { A: level(5, 0, 5) }, deadLetters: 0 },
  },
]);
