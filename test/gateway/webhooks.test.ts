import { createHmac } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { count, startGateway, TOKENS } from './rig';

const SAMPLES = join(__dirname, '../../../shared/data/order-webhooks');
const SECRETS = { STOCKLINE_SHOPIFY_SECRET_WEB: 'shopify secret', STOCKLINE_WOOCOMMERCE_SECRET_WOO_EU: 'woo secret' };
const READER = { authorization: `Bearer ${TOKENS.STOCKLINE_READ_TOKEN}` };
const START = Math.floor(Date.now() / 1000) * 1000 - 3_600_000;

let api;
let deployment;
let send;

beforeAll(async () => {
  const settings = { channels: { web: {}, amazon: {}, 'woo-eu': { aliases: ['eu'] } } };
  // A time with no offset must not be read in the machine's zone.
  const variables = { ...SECRETS, ...TOKENS, TZ: 'Pacific/Auckland' };
  ({ api, deployment, send } = await startGateway({ settings, partitions: 1, variables }));
});
afterAll(() => deployment?.close());

const sign = (secret, body) => createHmac('sha256', secret).update(body).digest('base64');
/** An id written '#123' becomes the bare number, which may be more than JavaScript can hold. */
const textOf = (body) => (typeof body === 'string' ? body : JSON.stringify(body, null, 1).replace(/"#(\d+)"/g, '$1'));

const shopify = (topic, body, channel = 'web') =>
  api.post(`/v1/webhooks/shopify/${channel}`, textOf(body), {
    'x-shopify-topic': topic,
    'x-shopify-hmac-sha256': sign(SECRETS.STOCKLINE_SHOPIFY_SECRET_WEB, textOf(body)),
    host: 'stock.example',
  });
const woo = (topic, body) =>
  api.post('/v1/webhooks/woocommerce/eu', textOf(body), {
    'x-wc-webhook-topic': topic,
    'x-wc-webhook-signature': sign(SECRETS.STOCKLINE_WOOCOMMERCE_SECRET_WOO_EU, textOf(body)),
    'x-wc-webhook-delivery-id': 'the same for all',
  });

async function levels(...skus) {
  await deployment.settle();
  const all = await Promise.all(skus.map((sku) => api.get('/v1/stock', { sku }, READER)));
  return all.map(({ body }) => [body.onHand, body.reserved]);
}

const iso = (minute) => new Date(START + minute * 60_000).toISOString();
const gmt = (minute) => iso(minute).slice(0, 19);

// In these builders '$' stands for a name that each run of a story has to itself.
const line = (quantity, more = {}) => ({ id: '#9007199254740993', sku: '$', quantity, ...more });
const twin = (quantity) => line(quantity, { id: '#9007199254740992' });
const order = (items, more = {}) => ({ id: '$', created_at: iso(0), updated_at: iso(5), line_items: items, ...more });
const parcel = (id, quantity, status = 'success') => ({
  id,
  order_id: '$',
  status,
  created_at: iso(10 + id),
  line_items: [line(quantity)],
});
const refund = (lines, state = {}) => ({
  id: 1,
  order_id: '$',
  created_at: iso(20),
  refund_line_items: lines.map(([quantity, type]) => ({
    line_item_id: line(0).id,
    quantity,
    restock_type: type,
    line_item: line(3, state),
  })),
});
const created = ['orders/create', order([line(3)])];
const updated = (more, items = [line(3)]) => ['orders/updated', order(items, more)];
const FULFILLED = { fulfillment_status: 'fulfilled', fulfillable_quantity: 0 };
const PARTIAL = { fulfillment_status: 'partial', fulfillable_quantity: 2 };
const NONE_LEFT = { ...PARTIAL, fulfillable_quantity: 0 };

const wooItem = (quantity, id = 315) => ({ id, sku: '$', quantity });
const state = (minute, status, items = [wooItem(3)], more = {}) => [
  minute === 0 ? 'order.created' : 'order.updated',
  { id: '$', status, date_created_gmt: gmt(0), date_modified_gmt: gmt(minute), line_items: items, ...more },
];
const restocked = (value, item = wooItem(3)) => ({
  ...item,
  meta_data: [
    { key: 'gift', value: { wrap: true } },
    { key: '_restock_refunded_items', value },
  ],
});
const DONE = { date_completed_gmt: gmt(10) };

/** Each starts from 10 on hand, and ends at [on hand, reserved]. */
const SHOPIFY_STORIES = {
  'one SKU on two lines whose ids differ beyond 2^53': [[['orders/create', order([line(3), twin(2)])]], [10, 5]],
  'a cancellation': [
    [created, ['orders/cancelled', order([line(3)], { cancelled_at: iso(5) })]],
    [10, 0],
  ],
  'an edit that raises a line and adds one': [
    [created, updated({}, [line(4), twin(1)])],
    [10, 5],
  ],
  'an edit that lowers a line': [
    [created, updated({}, [line(3, { current_quantity: 1 })])],
    [10, 1],
  ],
  'an edit that comes as a refund too': [
    [
      created,
      ['refunds/create', refund([[1, 'cancel']])],
      updated({ refunds: [refund([[1, 'cancel']])] }, [line(3, { current_quantity: 2 })]),
    ],
    [10, 2],
  ],
  'a parcel told under two topics': [
    [
      created,
      ['fulfillments/create', parcel(1, 2)],
      updated({ fulfillments: [parcel(1, 2), parcel(2, 1, 'pending')] }),
    ],
    [8, 1],
  ],
  'a parcel that is cancelled': [
    [created, updated({ fulfillments: [parcel(1, 3)] }), updated({ fulfillments: [parcel(1, 3, 'cancelled')] })],
    [10, 3],
  ],
  'a parcel that is cancelled and sent again': [
    [updated({ fulfillments: [parcel(1, 3)] }), updated({ fulfillments: [parcel(1, 3, 'cancelled'), parcel(2, 3)] })],
    [7, 0],
  ],
  'no_restock before fulfilment': [
    [
      created,
      [
        'refunds/create',
        refund([
          [1, 'no_restock'],
          [1, 'cancel'],
        ]),
      ],
    ],
    [10, 1],
  ],
  'no_restock after fulfilment': [
    [updated({ fulfillments: [parcel(1, 3)] }), ['refunds/create', refund([[2, 'no_restock']], FULFILLED)]],
    [7, 0],
  ],
  'no_restock while the rest is still to ship': [
    [updated({ fulfillments: [parcel(1, 1)] }), ['refunds/create', refund([[1, 'no_restock']], PARTIAL)]],
    [9, 2],
  ],
  'no_restock for the rest, which will not ship': [
    [updated({ fulfillments: [parcel(1, 1)] }), ['refunds/create', refund([[2, 'no_restock']], NONE_LEFT)]],
    [9, 0],
  ],
  'a return': [
    [updated({ fulfillments: [parcel(1, 3)] }), ['refunds/create', refund([[2, 'return']], FULFILLED)]],
    [9, 0],
  ],
  'a refund of money alone': [
    [created, ['refunds/create', refund([])]],
    [10, 3],
  ],
  'a parcel with only a line that has no SKU': [
    [created, ['fulfillments/create', { ...parcel(1, 1), line_items: [{ id: 5, sku: null, quantity: 1 }] }]],
    [10, 3],
  ],
};

const WOO_STORIES = {
  'a draft': [[state(0, 'checkout-draft')], [10, 0]],
  'a sale': [
    [state(0, 'pending'), state(0, 'processing'), state(10, 'completed', undefined, DONE)],
    [7, 0],
  ],
  'a lowered quantity': [
    [state(0, 'on-hold'), state(1, 'on-hold', [wooItem(1)])],
    [10, 1],
  ],
  'a lowered quantity that ships': [
    [state(0, 'on-hold'), state(10, 'completed', [wooItem(1)], DONE)],
    [9, 0],
  ],
  'a raised quantity': [
    [state(0, 'on-hold'), state(1, 'on-hold', [wooItem(5)])],
    [10, 5],
  ],
  'lines made again under new ids': [
    [state(0, 'pending'), state(1, 'pending', [wooItem(2, 400)])],
    [10, 2],
  ],
  'a payment that fails within the second': [
    [state(0, 'pending'), state(0, 'failed')],
    [10, 0],
  ],
  'a cancelled order that is paid after all': [
    [state(0, 'pending'), state(1, 'cancelled'), state(2, 'processing')],
    [10, 3],
  ],
  'a refund before fulfilment': [
    [state(0, 'processing'), state(1, 'refunded')],
    [10, 0],
  ],
  'a refund after fulfilment': [
    [state(10, 'completed', undefined, DONE), state(20, 'refunded', undefined, DONE)],
    [7, 0],
  ],
  'two partial refunds that restock': [
    [state(0, 'processing'), state(1, 'processing', [restocked('1')]), state(2, 'processing', [restocked(2)])],
    [10, 1],
  ],
  'a refund of one whole line, and the rest ships': [
    [
      state(0, 'processing', [wooItem(3), wooItem(2, 400)]),
      state(10, 'completed', [restocked('3'), wooItem(2, 400)], DONE),
    ],
    [8, 0],
  ],
  'a partial refund before fulfilment, and one after': [
    [
      state(1, 'processing', [restocked('1')]),
      state(10, 'completed', [restocked('1')], DONE),
      state(20, 'completed', [restocked('2')], DONE),
    ],
    [8, 0],
  ],
  'a partial refund that names no units': [
    [state(0, 'processing'), state(1, 'processing', [restocked('n/a')], { refunds: [{ id: 9, total: '-5.00' }] })],
    [10, 3],
  ],
  'a deletion': [
    [state(0, 'processing'), ['order.deleted', { id: '$' }]],
    [10, 0],
  ],
};

const orderings = (items) =>
  items.length < 2
    ? [items]
    : items.flatMap((item, at) => orderings(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));

describe.each([
  ['Shopify', shopify, SHOPIFY_STORIES],
  ['WooCommerce', woo, WOO_STORIES],
])('%s, in every order and with every delivery repeated', (shop, deliver, stories) => {
  const runs = Object.entries(stories).flatMap(([story, [deliveries]]) =>
    orderings(deliveries).map((sequence, index) => ({ story, sequence, name: `${shop} ${story} ${index}` })),
  );

  beforeAll(async () => {
    await send(...runs.map(({ name }) => count(name, 10)));
    const play = async ({ name, sequence }) => {
      for (const [topic, body] of [...sequence, ...sequence]) {
        expect(await deliver(topic, textOf(body).replaceAll('"$"', `"${name}"`))).toMatchObject({ status: 200 });
      }
    };
    await Promise.all(runs.map(play));
  });

  test.each(Object.keys(stories))('%s', async (story) => {
    const names = runs.filter((run) => run.story === story).map(({ name }) => name);
    expect(await levels(...names)).toEqual(names.map(() => stories[story][1]));
  });

  test('nothing is dead-lettered', async () => expect(await deployment.values('dead-letters')).toEqual([]));
});

test('an order that arrives already cancelled earns no apology, even with no stock', async () => {
  await send(count('GONE', 0));
  const cancelled = { id: '#820982911946154509', cancelled_at: iso(0), email: 'a@example.com' };
  await shopify('orders/create', order([line(1, { sku: 'GONE' })], cancelled));
  expect(await levels('GONE')).toEqual([[0, 0]]);
  expect((await api.get('/v1/order', { channel: 'web', orderId: '820982911946154509' }, READER)).body.status).toBe(
    'closed',
  );
  expect(await deployment.values('notifications')).toEqual([]);
});

test('a delivery counts only with its own signature, on a channel that has the secret', async () => {
  const before = await deployment.values('orders.events');
  const body = textOf(created[1]);
  const signed = (signature) => ({ 'x-shopify-topic': 'orders/create', 'x-shopify-hmac-sha256': signature });
  const right = sign(SECRETS.STOCKLINE_SHOPIFY_SECRET_WEB, body);
  const answers = [
    await api.post('/v1/webhooks/shopify/web', body),
    await api.post('/v1/webhooks/shopify/web', body, signed(sign('', body))),
    await api.post('/v1/webhooks/shopify/web', `${body} `, signed(right)),
    await api.post('/v1/webhooks/woocommerce/eu', body),
    await shopify('orders/create', body, 'amazon'),
    await shopify('orders/create', body, 'nowhere'),
    await shopify('orders/create', { id: 1 }),
    await shopify('products/update', { id: 1 }),
    await api.post('/v1/webhooks/woocommerce/eu', 'webhook_id=7', {
      'content-type': 'application/x-www-form-urlencoded',
    }),
  ];
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 401, 401, 404, 404, 400, 200, 200]);
  expect(answers[4].body.error.message).toContain('STOCKLINE_SHOPIFY_SECRET_AMAZON');
  expect(await deployment.values('orders.events')).toEqual(before);
});

(existsSync(SAMPLES) ? describe : describe.skip)('the public samples in ../shared/data/order-webhooks', () => {
  const sample = (name) => readFileSync(join(SAMPLES, `${name}.json`), 'utf8');
  const early = { countedAt: '2017-01-01T00:00:00Z' };

  test("Shopify's test order is cancelled from the start, and its refund restocks nothing", async () => {
    await send(count('IPOD2008PINK', 5, early));
    for (const name of ['orders_create', 'refunds_create', 'orders_cancelled']) {
      const { topic, body } = JSON.parse(sample(`shopify_webhook_${name}`));
      expect((await shopify(topic, body)).status).toBe(200);
      expect(await levels('IPOD2008PINK')).toEqual([[5, 0]]);
    }
    const { body } = await api.get('/v1/order', { channel: 'web', orderId: '820982911946154500' }, READER);
    expect(body.lines).toMatchObject(Array(2).fill({ sku: 'IPOD2008PINK', ordered: 1, cancelled: 1 }));
  });

  test("WooCommerce's order is reserved and shipped, without its line that has no SKU", async () => {
    await send(count('Bar3', 5, early));
    expect((await woo('order.created', sample('woocommerce_order_created'))).body.ignored).toEqual([
      'line 315 has no SKU',
    ]);
    expect(await levels('Bar3')).toEqual([[5, 1]]);
    await woo('order.updated', sample('woocommerce_order_updated'));
    expect(await levels('Bar3')).toEqual([[4, 0]]);
    expect((await api.get('/v1/order', { channel: 'woo-eu', orderId: '727' }, READER)).body).toMatchObject({
      placedAt: '2017-03-22T19:28:02.000Z',
      buyer: 'john.doe@example.com',
      events: [{ type: 'shipped', occurredAt: '2017-03-22T19:30:35.000Z' }],
    });
  });
});
