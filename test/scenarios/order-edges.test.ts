import { at, count, level, move, now, order, play, testScenarios } from '../support/scenario';

const ten = count('A', 10, '01:00');
const three = order('placed', 'X', '02:00', [['A', 3]]);
const sold = [ten, three, order('shipped', 'X', '03:00')];
const trusting = { orders: { trustedCarriers: ['dhl'] } };
const announce = (more = {}) =>
  order('return_announced', 'X', '04:00', [['A', 1]], { reference: 'rma', carrier: 'dhl', ...more });
const wholeOrders = { orders: { onShortage: 'cancel-order' } };
const amazonInW2 = { channels: { web: {}, amazon: { warehouses: ['w2'], aliases: ['Amazon.de'] } } };
const hold = order('placed', 'H', '22:50', [['A', 2]], { expiresAt: at('23:50') });
const twoLines = order('placed', 'X', '02:00', [
  ['A', 2, '1'],
  ['A', 3, '2'],
]);

describe('naming', () =>
  testScenarios([
    {
      name: 'an alias names the same order',
      config: amazonInW2,
      events: [
        count('A', 5, '01:00', { warehouse: 'w2' }),
        ...['amazon', 'Amazon.de'].map((channel) => order('placed', 'X', '02:00', [['A', 2]], { channel })),
      ],
      expect: { stock: { A: level(5, 2, 3) }, outcomes: ['X/A reserved'] },
    },
    {
      name: 'a channel that is not in the settings is served from shared stock alone',
      events: [
        count('A', 1, '01:00'),
        count('A', 9, '01:00', { channel: 'web' }),
        ...['X', 'Y'].map((id) => order('placed', id, '02:00', [['A', 1]], { channel: 'fair' })),
      ],
      expect: { outcomes: ['X/A reserved', 'Y/A rejected'] },
    },
    {
      name: 'slashes do not make two orders one',
      events: [
        ten,
        order('placed', 'b/c', '02:00', [['A', 1]], { channel: 'a' }),
        order('placed', 'c', '02:00', [['A', 1]], { channel: 'a/b' }),
      ],
      expect: { stock: { A: level(10, 2, 8) } },
    },
    {
      name: 'a shipment that names only a SKU is shared among its lines',
      events: [
        ten,
        twoLines,
        order('shipped', 'X', '03:00', [['A', 3]]),
        order('cancelled', 'X', '04:00', [[undefined, 1, '1']]),
      ],
      expect: { stock: { A: level(7, 1, 6) } },
    },
    {
      name: 'a parcel reported by line id and again by SKU leaves once',
      events: [
        ten,
        twoLines,
        ...[
          [undefined, 3, '2'],
          ['A', 3],
        ].map((line) => order('shipped', 'X', '03:00', [line], { reference: 'p' })),
      ],
      expect: { stock: { A: level(7, 2, 5) } },
    },
    {
      name: 'a parcel reported again without its lines takes no more of them',
      events: [
        ten,
        three,
        ...[[['A', 1]], undefined].map((lines) => order('shipped', 'X', '03:00', lines, { reference: 'p' })),
      ],
      expect: { stock: { A: level(9, 2, 7) } },
    },
    {
      name: 'cancelling a line that has yet to arrive leaves its twin alone',
      events: [ten, order('placed', 'X', '02:00', [['A', 2, '1']]), order('cancelled', 'X', '03:00', [['A', 2, '2']])],
      expect: { stock: { A: level(10, 2, 8) } },
    },
    {
      name: 'a quantity may be raised by line id alone',
      events: [ten, twoLines, order('placed', 'X', '03:00', [[undefined, 4, '1']])],
      expect: { stock: { A: level(10, 7, 3) } },
    },
  ]));

describe('bad input', () =>
  testScenarios([
    {
      name: 'a cancellation whose lines are all bad cancels nothing',
      events: [
        ten,
        three,
        order('cancelled', 'X', '03:00', [
          ['A', 0],
          [undefined, 1],
          ['A', 1.0005],
        ]),
      ],
      expect: { stock: { A: level(10, 3, 7) }, deadLetters: 1 },
    },
    {
      name: 'faults of different kinds make one dead letter',
      events: [
        ten,
        twoLines,
        order('placed', 'X', '03:00', [
          ['B', 9, '1'],
          ['A', -1],
          [undefined, 1, '7'],
          ['A', 1, '3'],
        ]),
      ],
      expect: { stock: { A: level(10, 6, 4) }, deadLetters: 1 },
    },
    {
      name: 'an order needs lines, and only a lot places one on the auction channel',
      events: [
        ten,
        order('placed', 'X', '02:00', []),
        order('placed', 'Y', '02:00', [['A', 1]], { channel: 'auction' }),
      ],
      expect: { stock: { A: level(10, 0, 10) }, deadLetters: 2 },
    },
    {
      name: 'a shipment from the future is refused, and an order from the future is not',
      events: [ten, order('placed', 'X', '2d 00:00', [['A', 3]]), order('shipped', 'X', '23:16')],
      expect: { stock: { A: level(10, 3, 7) }, deadLetters: 1 },
    },
    {
      name: 'a shipment a little ahead of the clock is dated at its arrival, and counts once',
      events: [
        ten,
        three,
        order('shipped', 'X', '23:10', [['A', 1]]),
        now('23:05'),
        count('A', 9, '23:05'),
        order('shipped', 'X', '23:10', [['A', 1]]),
      ],
      expect: { stock: { A: level(9, 2, 7) } },
    },
    {
      name: 'a cancellation dated just before its order still cancels it',
      events: [ten, three, order('cancelled', 'X', '01:59')],
      expect: { stock: { A: level(10, 0, 10) } },
    },
  ]));

describe('shortage', () =>
  testScenarios([
    {
      name: 'an accepted order is backordered',
      events: [count('A', 1, '01:00'), order('placed', 'X', '02:00', [['A', 3]], { accepted: true })],
      expect: { outcomes: ['X/A backordered'], notifications: [] },
    },
    {
      name: 'a line that has partly shipped is backordered for the rest',
      events: [count('A', 1, '01:00'), order('shipped', 'X', '03:00', [['A', 1]]), three],
      expect: { stock: { A: level(0, 2, 0) }, outcomes: ['X/A backordered'], notifications: [] },
    },
    {
      name: 'nobody is sorry about an order that was cancelled first',
      events: [count('A', 0, '01:00'), order('cancelled', 'X', '03:00'), three],
      expect: { stock: { A: level(0, 0, 0) }, outcomes: ['X/A reserved'], notifications: [] },
    },
    {
      name: 'one apology serves an order however many of its lines fail',
      events: [
        count('A', 0, '01:00'),
        count('B', 0, '01:00'),
        order('placed', 'X', '02:00', [
          ['A', 1],
          ['B', 1],
        ]),
        order('placed', 'X', '03:00', [['A', 2]]),
      ],
      expect: { outcomes: ['X/A rejected', 'X/A rejected', 'X/B rejected'], notifications: ['oversell_apology'] },
    },
    {
      name: "the channel's report of cancelling a rejected raise keeps the first units reserved",
      events: [
        count('A', 3, '01:00'),
        order('placed', 'X', '02:00', [['A', 2]]),
        order('placed', 'X', '03:00', [['A', 5]]),
        order('cancelled', 'X', '04:00', [['A', 3]]),
      ],
      expect: { stock: { A: level(3, 2, 1) } },
    },
    {
      name: 'a rejected raise does not bring back what had been cancelled',
      events: [
        count('A', 2, '01:00'),
        order('placed', 'X', '02:00', [['A', 2]]),
        order('cancelled', 'X', '03:00', [['A', 2]]),
        order('placed', 'X', '04:00', [['A', 5]]),
      ],
      expect: { stock: { A: level(2, 0, 2) }, outcomes: ['X/A rejected', 'X/A reserved'] },
    },
    {
      name: 'a rejected order that ships anyway leaves the shelf',
      events: [count('A', 1, '01:00'), three, order('shipped', 'X', '03:00')],
      expect: { stock: { A: level(-2, 0, 0) }, outcomes: ['X/A rejected'] },
    },
    {
      name: 'cancel-order takes back an earlier promise, but not a line that has shipped',
      config: wholeOrders,
      events: [
        ten,
        count('B', 5, '01:00'),
        count('C', 0, '01:00'),
        order('placed', 'X', '02:00', [
          ['A', 2],
          ['B', 2],
        ]),
        order('shipped', 'X', '03:00', [['A', 1]]),
        order('placed', 'X', '04:00', [['C', 1]]),
      ],
      expect: {
        stock: { A: level(9, 1, 8), B: level(5, 0, 5) },
        outcomes: ['X/A reserved', 'X/B rejected', 'X/B reserved', 'X/C rejected'],
      },
    },
    {
      name: 'a backorder keeps the next delivery from other channels',
      config: { orders: { onShortage: 'backorder' } },
      events: [count('A', 0, '01:00', { channel: 'web' }), count('A', 0, '01:00'), three, move('e1', 'A', 4, '03:00')],
      expect: { stock: { A: { available: { web: 1, amazon: 1 } } } },
    },
  ]));

describe('before the first count', () =>
  testScenarios([
    {
      name: 'a reservation moves to the warehouse that turns out to hold the SKU',
      config: amazonInW2,
      events: [three, count('A', 10, '01:00', { warehouse: 'w2' })],
      expect: { stock: { A: { onHand: 10, reserved: 3, available: { web: 7, amazon: 7 } } } },
    },
    {
      name: 'a shipment is not deducted from a later count',
      events: [three, order('shipped', 'X', '03:00'), count('A', 7, '04:00')],
      expect: { stock: { A: level(7, 0, 7) } },
    },
    {
      name: 'a shipment and its return are applied to an earlier count',
      events: [three, order('shipped', 'X', '03:00'), order('returned', 'X', '04:00', [['A', 1]]), ten],
      expect: { stock: { A: level(8, 0, 8) } },
    },
    {
      name: 'a count that falls between a shipment and its return holds only the shipment',
      events: [...sold.slice(1), order('returned', 'X', '05:00'), count('A', 7, '04:00')],
      expect: { stock: { A: level(10, 0, 10) } },
    },
    {
      name: 'a shipment whose order has been forgotten is not deducted either',
      events: [three, order('shipped', 'X', '03:00'), now('300d 00:00'), count('A', 7, '299d 23:00')],
      expect: { stock: { A: level(7, 0, 7) } },
    },
  ]));

describe('deadlines', () =>
  testScenarios([
    {
      name: 'a late payment that finds the stock gone is rejected',
      events: [
        count('A', 2, '01:00'),
        hold,
        now('1d 00:00'),
        order('placed', 'X', '1d 00:00', [['A', 1]]),
        order('paid', 'H', '1d 00:00'),
      ],
      expect: {
        stock: { A: level(2, 1, 1) },
        outcomes: ['H/A rejected', 'H/A reserved', 'X/A reserved'],
        notifications: ['oversell_apology'],
      },
    },
    {
      name: 'a repeat does not revive an expired hold',
      events: [ten, hold, now('1d 00:00'), hold],
      expect: { stock: { A: level(10, 0, 10) }, outcomes: ['H/A reserved'] },
    },
    {
      name: 'a hold may be extended',
      events: [ten, hold, order('placed', 'H', '22:55', [['A', 2]], { expiresAt: at('5d 00:00') }), now('4d 00:00')],
      expect: { stock: { A: level(10, 2, 8) }, alerts: { stranded_reservation: undefined } },
    },
    {
      name: 'an order is stranded once, and not before 48 hours',
      events: [
        ten,
        three,
        now('2d 22:00'),
        order('placed', 'Y', '2d 22:00', [['A', 1]]),
        now('3d 00:00'),
        order('shipped', 'X', '3d 00:00', [['A', 1]]),
        now('4d 21:00'),
      ],
      expect: { alerts: { stranded_reservation: 1 } },
    },
    {
      name: 'a line that shipped long ago is not shipped again by its order closing late',
      events: [
        ten,
        count('B', 5, '01:00'),
        order('placed', 'X', '02:00', [
          ['A', 3],
          ['B', 1],
        ]),
        order('shipped', 'X', '03:00', [['A', 3]]),
        now('400d 00:00'),
        order('cancelled', 'X', '400d 00:00'),
        now('579d 00:00'),
        order('returned', 'X', '579d 00:00', [['A', 1]]),
      ],
      expect: { stock: { A: level(8, 0, 8), B: level(5, 0, 5) } },
    },
    {
      name: 'a closed order is forgotten in the end',
      events: [...sold, now('200d 00:00'), order('placed', 'X', '200d 00:00', [['A', 1]])],
      expect: { stock: { A: level(7, 1, 6) } },
    },
  ]));

describe('returns', () =>
  testScenarios([
    {
      name: 'a return goes back to the warehouse that shipped it, or to the one that it names',
      config: amazonInW2,
      events: [
        ten,
        count('A', 10, '01:00', { warehouse: 'w2' }),
        three,
        order('shipped', 'X', '03:00', undefined, { warehouse: 'w2' }),
        order('returned', 'X', '04:00', [['A', 1]]),
        order('returned', 'X', '05:00', [['A', 2]], { warehouse: 'w1' }),
      ],
      expect: { stock: { A: { onHand: 20, available: { web: 20, amazon: 8 } } } },
    },
    {
      name: 'one return may restock a line and scrap another',
      events: [
        ten,
        twoLines,
        order('shipped', 'X', '03:00'),
        order('returned', 'X', '04:00', [['A', 9, '1']], { reference: 'rma' }),
        order('returned', 'X', '04:00', [['A', 3, '2']], { reference: 'rma', restock: false }),
      ],
      expect: { stock: { A: level(7, 0, 7) } },
    },
    {
      name: 'a trusted return that arrives damaged is reversed',
      config: trusting,
      events: [...sold, announce(), order('returned', 'X', '06:00', undefined, { reference: 'rma', restock: false })],
      expect: { stock: { A: level(7, 0, 7) } },
    },
    {
      name: 'a trusted return that comes after its reversal is booked',
      config: trusting,
      events: [
        ...sold,
        announce(),
        now('15d 00:00'),
        order('returned', 'X', '15d 00:00', undefined, { reference: 'rma' }),
      ],
      expect: { stock: { A: level(8, 0, 8) } },
    },
    {
      name: 'a return with no reference confirms an announcement with none',
      config: trusting,
      events: [...sold, announce({ reference: undefined }), order('returned', 'X', '06:00', [['A', 1]])],
      expect: { stock: { A: level(8, 0, 8) } },
    },
    {
      name: 'a warehouse that reports its returns is not credited twice',
      config: { ...trusting, warehouses: { w1: { reportsPicks: true } } },
      events: [
        ...sold,
        move('pick', 'A', -3, '02:50'),
        announce(),
        move('back', 'A', 1, '06:00'),
        order('returned', 'X', '06:00', undefined, { reference: 'rma' }),
      ],
      expect: { stock: { A: level(8, 0, 8) } },
    },
  ]));

describe('the apology', () => {
  const shortOrder = (more = {}) => [
    ten,
    count('<b>', 0, '01:00'),
    order(
      'placed',
      '{{ buyer }}',
      '02:00',
      [
        ['A', 1],
        ['<b>', 2],
      ],
      more,
    ),
  ];
  const apologyFor = async (events, apology = undefined) =>
    (await play(events, { orders: { apology } })).topics.notifications;

  test('names the rejected lines as they are written, and the sync between platforms', async () => {
    const [apology] = await apologyFor(shortOrder());
    expect(apology).toMatchObject({
      recipient: 'buyer@example.com',
      subject: 'We are sorry: we cannot supply part of your order {{ buyer }}',
    });
    expect(apology.body).toMatch(/:\n\n {2}2 x <b>\n\n.*platforms.*sync/);
  });

  test("is in the seller's words, and goes to the order if the buyer is hidden", async () => {
    const template = {
      subject: 'Leider\n{{ channel }}',
      body: '{% for line in lines %}{{ line.sku }}: {{ line.quantity }}{% endfor %}',
    };
    expect(await apologyFor(shortOrder({ buyer: undefined }), template)).toMatchObject([
      { recipient: 'web/{{ buyer }}', subject: 'Leider web', body: '<b>: 2' },
    ]);
  });

  test('falls back to the default if the template fails on a real order', async () => {
    const [apology] = await apologyFor(shortOrder(), {
      body: '{% if lines[0].sku == "<b>" %}{{ lines[0].colour }}{% endif %}',
    });
    expect(apology.body).toContain('2 x <b>');
  });

  testScenarios(
    [
      '{% if %',
      '{{ order }}',
      '{% if false %}{{ typo }}{% endif %}',
      '{{ buyer | shout }}',
      '{% include "package.json" %}',
      '{% render "package.json" %}',
      '{% layout "package.json" %}',
      '{% for i in (1..999999999) %}x{% endfor %}',
      '{{ lines.constructor.name }}',
    ].map((body) => ({
      name: `refuses the template ${body}`,
      config: { orders: { apology: { body } } },
      events: [],
      refuses: 'orders.apology.body',
    })),
  );
});
