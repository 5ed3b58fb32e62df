/** Made-up deliveries, in the shapes that the shops send. '$' stands for a name that each run of a story has to itself. */

const START = Date.UTC(2026, 2, 2, 9);
export const iso = (minute) => new Date(START + minute * 60_000).toISOString();
const gmt = (minute) => iso(minute).slice(0, 19);

/** The topic `count` is a count of the SKU in `w1`. */
export type Step = [topic: string, body: object];

/**
 * Each starts from 10 of '$' and of '$b' in `w1`, and 5 of '$' in `store` if it names that warehouse. `ends` is on hand
 * and reserved. It holds in any order of arrival.
 */
export type Story = { steps: Step[]; ends: number[]; b?: number[]; store?: number };

export const STORE = 655;
const counted = (quantity, minute): Step => ['count', { quantity, countedAt: iso(minute) }];

export const line = (quantity, more = {}) => ({ id: 1, sku: '$', quantity, ...more });
export const order = (minute, items, more = {}) => ({
  id: '$',
  created_at: iso(0),
  updated_at: iso(minute),
  line_items: items,
  ...more,
});
export const parcel = (id, quantity, status = 'success', more = {}) => ({
  ...{ id, order_id: '$', status, created_at: iso(10 + id) },
  ...{ line_items: [line(quantity)], ...more },
});
export const refund = (lines, item = {}) => ({
  id: 1,
  order_id: '$',
  created_at: iso(20),
  refund_line_items: lines.map(([quantity, type, location]) => ({
    ...{ line_item_id: 1, quantity, restock_type: type, location_id: location },
    line_item: line(3, item),
  })),
});
const created: Step = ['orders/create', order(0, [line(3)])];
export const updated = (minute, more, items = [line(3)]): Step => ['orders/updated', order(minute, items, more)];

const FULFILLED = { fulfillment_status: 'fulfilled', fulfillable_quantity: 0 };
const PARTIAL = { fulfillment_status: 'partial', fulfillable_quantity: 2 };
const NONE_LEFT = { ...PARTIAL, fulfillable_quantity: 0 };
const ALL_SHIPPED = { fulfillments: [parcel(1, 3)] };
const ONE_SHIPPED = { fulfillments: [parcel(1, 1)] };

/** The order before a refund, and the two deliveries that Shopify sends for it within one second. */
function refunded(before, lines, item = {}): Step[] {
  const made = refund(lines, item);
  const current = 3 - lines.reduce((total, [quantity]) => total + quantity, 0);
  return [
    updated(15, before),
    ['refunds/create', made],
    updated(20, { ...before, refunds: [made] }, [line(3, { ...item, current_quantity: current })]),
  ];
}

const atTill = { location_id: STORE, financial_status: 'paid' };
const giftCard = line(1, { id: 2, sku: '$b', gift_card: true });
const keptByBuyer = refunded(ALL_SHIPPED, [[1, 'no_restock']], FULFILLED);

export const SHOPIFY_STORIES: Record<string, Story> = {
  'a cancellation': {
    steps: [created, ['orders/cancelled', order(5, [line(3)], { cancelled_at: iso(5) })]],
    ends: [10, 0],
  },
  'an edit that raises a line and adds one': {
    steps: [created, updated(5, {}, [line(4), line(1, { id: 2 })])],
    ends: [10, 5],
  },
  'an edit that lowers a line': { steps: [created, updated(5, {}, [line(3, { current_quantity: 1 })])], ends: [10, 1] },
  'an edit that comes as a refund too': { steps: refunded({}, [[1, 'cancel']]), ends: [10, 2] },
  'a refund whose order has not come yet': { steps: refunded({}, [[1, 'cancel']]).slice(0, 2), ends: [10, 2] },
  'an order on hold, with nothing fulfillable': {
    steps: [updated(5, {}, [line(3, { fulfillable_quantity: 0 })])],
    ends: [10, 3],
  },
  'a parcel told under two topics': {
    steps: [
      created,
      ['fulfillments/create', parcel(1, 2)],
      updated(12, { fulfillments: [parcel(1, 2), parcel(2, 1, 'pending')] }),
    ],
    ends: [8, 1],
  },
  'a parcel that is cancelled': {
    steps: [
      ['fulfillments/create', parcel(1, 3)],
      updated(11, ALL_SHIPPED),
      updated(12, { fulfillments: [parcel(1, 3, 'cancelled')] }),
    ],
    ends: [10, 3],
  },
  'a parcel that is cancelled and sent again': {
    steps: [
      updated(11, ALL_SHIPPED),
      updated(11, { fulfillments: [parcel(1, 3, 'cancelled')] }),
      updated(12, { fulfillments: [parcel(1, 3, 'cancelled'), parcel(2, 3)] }),
    ],
    ends: [7, 0],
  },
  'no_restock before fulfilment': {
    steps: refunded({}, [
      [1, 'no_restock'],
      [1, 'cancel'],
    ]),
    ends: [10, 1],
  },
  'no_restock after fulfilment': { steps: keptByBuyer, ends: [7, 0] },
  'no_restock while the rest is still to ship': {
    steps: refunded(ONE_SHIPPED, [[1, 'no_restock']], PARTIAL),
    ends: [9, 2],
  },
  'no_restock for the rest, which will not ship': {
    steps: refunded(ONE_SHIPPED, [[2, 'no_restock']], NONE_LEFT),
    ends: [9, 0],
  },
  'a replacement after no_restock': {
    steps: [
      ...keptByBuyer,
      updated(25, { ...ALL_SHIPPED, refunds: [keptByBuyer[1][1]] }, [
        line(4, { current_quantity: 3, fulfillable_quantity: 1 }),
      ]),
    ],
    ends: [7, 1],
  },
  'a refund that restocks': { steps: refunded(ALL_SHIPPED, [[2, 'return']], FULFILLED), ends: [9, 0] },
  'a refund that restocks two locations': {
    steps: refunded(
      ALL_SHIPPED,
      [
        [1, 'return'],
        [2, 'return', STORE],
      ],
      FULFILLED,
    ),
    ends: [15, 0],
    store: 7,
  },
  'a refund of money alone': { steps: refunded({}, []), ends: [10, 3] },
  'a parcel with only a line that has no SKU': {
    steps: [created, ['fulfillments/create', parcel(1, 1, 'success', { line_items: [line(1, { id: 5, sku: null })] })]],
    ends: [10, 3],
  },
  'a fulfilment in another location': {
    steps: [created, updated(11, { fulfillments: [parcel(1, 3, 'success', { location_id: STORE })] })],
    ends: [12, 0],
    store: 2,
  },
  'a location that is no warehouse': {
    steps: refunded({ fulfillments: [parcel(1, 3, 'success', { location_id: 1 })] }, [[1, 'return', 1]], FULFILLED),
    ends: [8, 0],
  },
  'a sale at a till, all within one second': {
    steps: [
      ['orders/create', order(11, [line(3)], atTill)],
      updated(11, { ...atTill, ...ALL_SHIPPED, closed_at: iso(11) }),
    ],
    ends: [12, 0],
    store: 2,
  },
  'an old order, closed unfulfilled, is touched': {
    steps: [updated(5, { created_at: iso(-1e6), closed_at: iso(-9e5) }, [line(30)])],
    ends: [10, 0],
  },
  'an old, fulfilled order is touched': {
    steps: [updated(5, { created_at: iso(-1e6), closed_at: iso(-9e5), fulfillments: [parcel(-9e5, 30)] }, [line(30)])],
    ends: [10, 0],
  },
  'a closed order is opened again': {
    steps: [created, updated(1, { closed_at: iso(1) }), updated(2, {})],
    ends: [10, 3],
  },
  'a deletion': { steps: [updated(11, ONE_SHIPPED), ['orders/delete', { id: '$' }]], ends: [9, 0] },
  'a gift card': {
    steps: [updated(11, { fulfillments: [parcel(1, 1, 'success', { line_items: [giftCard] })] }, [line(3), giftCard])],
    ends: [10, 3],
  },
};

export const state = (minute, status, items = [line(3)], more = {}): Step => [
  'order.updated',
  { id: '$', status, date_created_gmt: gmt(0), date_modified_gmt: gmt(minute), line_items: items, ...more },
];
const restocked = (value) =>
  line(3, {
    meta_data: [
      { key: 'gift', value: { wrap: true } },
      { key: '_restock_refunded_items', value },
    ],
  });
const DONE = { date_completed_gmt: gmt(10) };
const processing = state(0, 'processing');
const completed = state(10, 'completed', undefined, DONE);
const reopened = state(11, 'processing', undefined, DONE);
const binned: Step = ['order.deleted', { id: '$' }];

export const WOO_STORIES: Record<string, Story> = {
  'a draft': { steps: [state(0, 'checkout-draft')], ends: [10, 0] },
  'a checkout within one second': { steps: [state(0, 'checkout-draft'), state(0, 'pending')], ends: [10, 3] },
  'a sale': { steps: [state(0, 'pending'), processing, completed], ends: [7, 0] },
  'a lowered quantity that ships': { steps: [processing, state(10, 'completed', [line(1)], DONE)], ends: [9, 0] },
  'a raised quantity': { steps: [processing, state(1, 'on-hold', [line(5)])], ends: [10, 5] },
  'lines made again under new ids': { steps: [processing, state(1, 'pending', [line(2, { id: 2 })])], ends: [10, 2] },
  'a payment that fails within the second': { steps: [state(0, 'pending'), state(0, 'failed')], ends: [10, 0] },
  'a cancelled order that is paid after all': {
    steps: [processing, state(1, 'cancelled'), state(2, 'processing')],
    ends: [10, 3],
  },
  'a refund before fulfilment': { steps: [processing, state(1, 'refunded')], ends: [10, 0] },
  'a refund after fulfilment': { steps: [completed, state(20, 'refunded', undefined, DONE)], ends: [7, 0] },
  'a refund after fulfilment that restocks': {
    steps: [completed, state(20, 'refunded', [restocked('3')], DONE)],
    ends: [10, 0],
  },
  "a plugin's status after completion": { steps: [completed, state(20, 'delivered', undefined, DONE)], ends: [7, 0] },
  'two partial refunds that restock': {
    steps: [processing, state(1, 'processing', [restocked('1')]), state(2, 'processing', [restocked(2)])],
    ends: [10, 1],
  },
  'a partial refund, a shipment, a count, and a note': {
    steps: [
      state(1, 'processing', [restocked('1')]),
      state(10, 'completed', [restocked('1')], DONE),
      counted(8, 15),
      state(20, 'completed', [restocked('1')], DONE),
    ],
    ends: [8, 0],
  },
  'a partial refund that names no units': {
    steps: [processing, state(1, 'processing', [restocked('n/a')])],
    ends: [10, 3],
  },
  'an order is binned': { steps: [processing, binned], ends: [10, 0] },
  'a completed order is binned': { steps: [completed, binned], ends: [7, 0] },
  'binned and restored before the scheduler ran': {
    steps: [processing, binned, ['order.restored', state(2, 'processing')[1]]],
    ends: [10, 3],
  },
  'the product is deleted, and the order completed': {
    steps: [processing, state(10, 'completed', [line(3, { sku: null })], DONE)],
    ends: [7, 0],
  },
  'completed, reopened, counted at 10, completed': {
    steps: [completed, reopened, counted(10, 12), state(13, 'completed', undefined, { date_completed_gmt: gmt(13) })],
    ends: [7, 0],
  },
  'completed, reopened, cancelled': {
    steps: [completed, reopened, state(12, 'cancelled', undefined, DONE)],
    ends: [10, 0],
  },
  'the only line is removed': { steps: [processing, state(1, 'processing', [])], ends: [10, 0] },
  'the order goes back to a draft': { steps: [state(0, 'pending'), state(1, 'checkout-draft')], ends: [10, 0] },
  "a line's product is swapped": {
    steps: [processing, state(1, 'processing', [line(3, { sku: '$b' })])],
    ends: [10, 0],
    b: [10, 3],
  },
  "the body is the shop's own error": {
    steps: [processing, ['order.updated', { code: 'woocommerce_rest_shop_order_invalid_id', message: 'Invalid ID.' }]],
    ends: [10, 3],
  },
};
