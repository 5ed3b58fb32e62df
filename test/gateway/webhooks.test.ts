import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ago, count, SHOP_SECRET, sign, startGateway, TOKENS } from './rig';

const SAMPLES = join(__dirname, '../../../shared/data/order-webhooks');
const READER = { authorization: `Bearer ${TOKENS.STOCKLINE_READ_TOKEN}` };
const WOO_SECRET = 'woo secret';

let api;
let deployment;
let send;
/** What the stand-in for Shopify's Admin API answers, by the cursor that it is asked for. */
let adminPages = {};

const admin = createServer(async (request, response) => {
  const body = await text(request);
  if (request.url === '/admin/oauth/access_token') {
    const login = Object.fromEntries(new URLSearchParams(body));
    const isApp = login.client_id === 'app' && login.client_secret === SHOP_SECRET;
    return response.writeHead(isApp ? 200 : 400).end(JSON.stringify(isApp ? { access_token: 'token' } : {}));
  }
  const { id, after } = JSON.parse(body).variables;
  const page = request.headers['x-shopify-access-token'] === 'token' && adminPages[`${id} ${after}`];
  response.end(
    JSON.stringify(page ? { data: { reverseFulfillmentOrder: page } } : { errors: [{ message: 'Throttled' }] }),
  );
});

beforeAll(async () => {
  await once(admin.listen(0, '127.0.0.1'), 'listening');
  const settings = {
    channels: { web: {}, amazon: {}, 'woo-eu': { aliases: ['eu'] } },
    warehouses: { store: { aliases: ['655'] } },
  };
  const variables = {
    ...TOKENS,
    STOCKLINE_SHOPIFY_SECRET_WEB: SHOP_SECRET,
    STOCKLINE_SHOPIFY_PREVIOUS_SECRET_WEB: 'the one before',
    STOCKLINE_SHOPIFY_URL_WEB: `http://127.0.0.1:${admin.address().port}`,
    STOCKLINE_SHOPIFY_CLIENT_ID_WEB: 'app',
    STOCKLINE_WOOCOMMERCE_SECRET_WOO_EU: WOO_SECRET,
    // A time with no offset must not be read in the machine's zone.
    TZ: 'Pacific/Auckland',
  };
  ({ api, deployment, send } = await startGateway({ settings, partitions: 1, variables }));
});
afterAll(async () => {
  admin.close();
  await deployment?.close();
});

function woo(topic, value) {
  const body = typeof value === 'string' ? value : JSON.stringify(value);
  const headers = { 'x-wc-webhook-topic': topic, 'x-wc-webhook-signature': sign(body, WOO_SECRET) };
  return api.post('/v1/webhooks/woocommerce/eu', body, headers);
}

async function levels(sku) {
  await deployment.settle();
  const { body } = await api.get('/v1/stock', { sku }, READER);
  return [body.onHand, body.reserved];
}

const orderOf = async (channel, orderId) => (await api.get('/v1/order', { channel, orderId }, READER)).body;
const order = (id, sku, more = {}) => ({ id, created_at: ago(9), line_items: [{ id: 1, sku, quantity: 3 }], ...more });

test('a delivery counts only with its own signature, under either secret of its channel', async () => {
  const body = JSON.stringify(order(1, 'SIGNED'));
  const post = (path, sent, signature?) =>
    api.post(`/v1/webhooks/${path}`, sent, {
      'x-shopify-topic': 'orders/create',
      ...(signature && { 'x-shopify-hmac-sha256': signature }),
    });
  const answers = [
    await post('shopify/web', body),
    await post('shopify/web', body, sign(body, '')),
    await post('shopify/web', `${body} `, sign(body)),
    await post('woocommerce/eu', body),
    await post('shopify/amazon', body, sign(body)),
    await post('shopify/nowhere', body, sign(body)),
    await api.shopify('products/update', { id: 1 }),
    await api.post('/v1/webhooks/woocommerce/eu', 'webhook_id=7', {
      'content-type': 'application/x-www-form-urlencoded',
    }),
    await woo('order.updated', { code: 'woocommerce_rest_shop_order_invalid_id', message: 'Invalid ID.' }),
  ];
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 401, 401, 404, 404, 200, 200, 200]);
  expect(answers[4].body.error.message).toContain('STOCKLINE_SHOPIFY_SECRET_AMAZON');
  expect(await deployment.values('orders.events')).toEqual([]);

  for (const secret of [SHOP_SECRET, 'the one before']) {
    expect((await api.shopify('orders/create', body, secret)).body).toEqual({ accepted: 1, ignored: [] });
  }
});

test('a signed delivery that cannot be read is accepted, and dead-lettered with its body and the reason', async () => {
  const answers = [await api.shopify('orders/create', { id: 2 }), await woo('order.updated', '<br>Warning: a plugin')];
  expect(answers.map(({ status, body }) => [status, body.accepted])).toEqual(Array(2).fill([200, 0]));
  await deployment.settle();
  const { letters } = (await api.get('/v1/dead-letters', {}, READER)).body;
  expect(letters.map(({ original }) => JSON.parse(original))).toMatchObject([
    { channel: 'web', body: '{"id":2}', reason: expect.stringContaining('line_items') },
    { channel: 'woo-eu', body: '<br>Warning: a plugin', reason: expect.stringContaining('not JSON') },
  ]);
});

test('ids beyond 2^53 stay apart', async () => {
  await send(count('LONG', 10));
  const items = ['9007199254740993', '9007199254740992'].map((id) => `{"id":${id},"sku":"LONG","quantity":2}`);
  await api.shopify('orders/create', `{"id":820982911946154509,"created_at":"${ago(1)}","line_items":[${items}]}`);
  expect(await levels('LONG')).toEqual([10, 4]);
  expect((await orderOf('web', '820982911946154509')).lines).toHaveLength(2);
});

test("an apology quotes the buyer's order number, and promises a refund only if the order is paid", async () => {
  await send(count('GONE', 0), count('ELSE', 1, { warehouse: 'store' }));
  await api.shopify(
    'orders/create',
    order(3, 'GONE', { name: '#1003', email: 'paid@example.com', financial_status: 'paid' }),
  );
  await api.shopify('orders/create', order(4, 'GONE', { email: 'over@example.com', cancelled_at: ago(9) }));
  const unpaid = { number: 'EU-5', status: 'pending', date_modified_gmt: ago(1).slice(0, 19) };
  await woo('order.created', order(5, 'GONE', { ...unpaid, billing: { email: 'unpaid@example.com' } }));
  await deployment.settle();
  const mails = (await deployment.values('notifications')).map(({ recipient, subject, body }) => [
    recipient,
    /#1003|EU-5/.exec(subject + body)?.[0],
    /refund/i.test(body),
  ]);
  expect(mails.toSorted()).toEqual([
    ['paid@example.com', '#1003', true],
    ['unpaid@example.com', 'EU-5', false],
  ]);
});

test('a return that restocks with no refund is looked up in the shop, and counts once', async () => {
  await send(count('BACK', 10), count('BACK', 0, { warehouse: 'store' }));
  const placed = order(6, 'BACK');
  const parcel = { id: 1, status: 'success', created_at: ago(8), line_items: placed.line_items };
  await api.shopify('orders/updated', { ...placed, fulfillments: [parcel] });
  const dispose = () => api.shopify('reverse_fulfillment_orders/dispose', { id: 77, dispositions: [] });
  expect((await dispose()).status).toBe(503);

  const page = (endCursor, type, quantity) => {
    const lineItem = { id: 'gid://shopify/LineItem/1', sku: 'BACK', isGiftCard: false };
    const disposition = {
      id: `gid://shopify/X/${quantity}`,
      type,
      quantity,
      createdAt: ago(2),
      location: { legacyResourceId: '655' },
    };
    const nodes = [{ fulfillmentLineItem: { lineItem }, dispositions: [disposition] }];
    return {
      order: { legacyResourceId: '6' },
      lineItems: { nodes, pageInfo: { hasNextPage: endCursor !== null, endCursor } },
    };
  };
  adminPages = {
    'gid://shopify/ReverseFulfillmentOrder/77 null': page('more', 'NOT_RESTOCKED', 1),
    'gid://shopify/ReverseFulfillmentOrder/77 more': page(null, 'RESTOCKED', 2),
  };
  expect([(await dispose()).status, (await dispose()).status]).toEqual([200, 200]);
  await api.shopify('orders/updated', { ...placed, updated_at: ago(1), fulfillments: [parcel] });
  expect(await levels('BACK')).toEqual([9, 0]);
  const { positions } = (await api.get('/v1/stock', { sku: 'BACK' }, READER)).body;
  expect(positions).toContainEqual(expect.objectContaining({ warehouse: 'store', onHand: 2 }));
});

(existsSync(SAMPLES) ? describe : describe.skip)('the public samples in ../shared/data/order-webhooks', () => {
  const sample = (name) => readFileSync(join(SAMPLES, `${name}.json`), 'utf8');
  const early = { countedAt: '2017-01-01T00:00:00Z' };

  test("Shopify's test order is cancelled from the start, and its refund restocks nothing", async () => {
    await send(count('IPOD2008PINK', 5, early));
    for (const name of ['orders_create', 'refunds_create', 'orders_cancelled']) {
      const { topic, body } = JSON.parse(sample(`shopify_webhook_${name}`));
      expect((await api.shopify(topic, body)).body).toEqual({ accepted: 1, ignored: [] });
      expect(await levels('IPOD2008PINK')).toEqual([5, 0]);
    }
  });

  test("WooCommerce's order is reserved and shipped, without its line that has no SKU", async () => {
    await send(count('Bar3', 5, early));
    const { body } = await woo('order.created', sample('woocommerce_order_created'));
    expect(body.ignored).toEqual(['line 315 has no SKU']);
    expect(await levels('Bar3')).toEqual([5, 1]);
    await woo('order.updated', sample('woocommerce_order_updated'));
    expect(await levels('Bar3')).toEqual([4, 0]);
    expect(await orderOf('woo-eu', '727')).toMatchObject({
      placedAt: expect.stringMatching(/^2017-03-22T19:28/),
      buyer: 'john.doe@example.com',
    });
  });
});
