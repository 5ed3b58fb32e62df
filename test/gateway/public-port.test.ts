import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { QUERY_PATH } from '../../runtime/http/query-client';
import { MAX_BODY_BYTES, MAX_UPLOADING_BYTES } from '../../services/gateway/limits';
import { ROUTES } from '../../services/gateway/routes';
import { eventually } from '../support/eventually';
import { Api, ago, count, SHOP_SECRET, startGateway, TOKENS } from './rig';
import { unfinishedUpload } from './slow-clients';

const WEBHOOK = '/v1/webhooks/shopify/web';
const [READER, WRITER] = Object.values(TOKENS).map((token) => ({ authorization: `Bearer ${token}` }));
const ORDER = { id: 1, email: 'buyer@example.com', created_at: ago(1), line_items: [{ id: 1, sku: 'A', quantity: 1 }] };

let deployment;
let running;
let proxy;
let outside: Api;

/** The proxy adds no header and names the gateway as localhost, so its requests look like a local program's. */
async function startBehindProxy(variables) {
  ({ deployment, running } = await startGateway({
    partitions: 1,
    variables: { STOCKLINE_SHOPIFY_SECRET_WEB: SHOP_SECRET, ...variables },
  }));
  proxy = createServer((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, host: new URL(running.url).host } };
    const forward = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request(running.url + incoming.url, options, forward));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  outside = new Api(`http://127.0.0.1:${proxy.address().port}`);
}

async function stop() {
  proxy?.close();
  await deployment?.close();
}

async function expectClosed(status) {
  const statuses = new Set();
  for (const { method, path } of ROUTES.filter(({ access }) => access !== 'open')) {
    statuses.add((await (method === 'GET' ? outside.get(path) : outside.post(path, count('A', 1)))).status);
  }
  const query = { service: 'orders', partition: 0, name: 'order', args: { channel: 'web', orderId: '1' } };
  const others = [await outside.get('/metrics'), await outside.post(QUERY_PATH, query)];
  expect([...statuses, ...others.map((answer) => answer.status)]).toEqual([status, 401, 401]);
}

describe('a port that takes webhooks, with no tokens', () => {
  beforeAll(() => startBehindProxy({}));
  afterAll(stop);

  test('it takes them, serves nothing else, and says why; commands still work', async () => {
    expect((await outside.shopify('orders/create', ORDER)).status).toBe(200);
    await deployment.settle();
    await expectClosed(403);
    expect((await outside.get('/v1/skus')).body.error.message).toContain('STOCKLINE_READ_TOKEN');
    expect(running.logs).toContainEqual(
      expect.objectContaining({ level: 'warn', msg: expect.stringContaining('closed') }),
    );
    expect((await deployment.cli(['order', 'web/1', '--json'])).stdout).toContain('buyer@example.com');
  });
});

describe('a port that takes webhooks, with tokens', () => {
  beforeAll(() => startBehindProxy(TOKENS));
  afterAll(stop);

  test('everything else needs a token', async () => {
    await expectClosed(401);
    expect((await outside.get('/metrics', {}, READER)).status).toBe(200);
    expect((await outside.get('/v1/skus', {}, READER)).status).toBe(200);
  });

  test('unsigned uploads that never finish lose their room, and keep nobody else out', async () => {
    const body = Buffer.alloc(MAX_BODY_BYTES, ' ').fill('[]', MAX_BODY_BYTES - 2);
    const honest = await unfinishedUpload(running.url, '/v1/events', body, WRITER).sent();
    const statuses = [];
    const fitting = MAX_UPLOADING_BYTES / MAX_BODY_BYTES;
    for (let upload = 0; upload < fitting + 4; upload++) {
      const client = await unfinishedUpload(running.url, WEBHOOK, body).sent();
      void client.status().then(
        (status) => statuses.push(status),
        () => {},
      );
    }
    await eventually(() => expect(statuses).toEqual([429, 429, 429, 429]));
    expect((await outside.shopify('orders/create', ORDER)).status).toBe(200);
    expect((await outside.get('/healthz')).status).toBe(200);
    honest.socket.write(']');
    expect(await honest.status()).toBe(202);
  });

  test('a body with no stated length is read whole, up to the limit', async () => {
    const post = (body) => outside.post('/v1/events', body, { ...WRITER, 'transfer-encoding': 'chunked' });
    const events = JSON.stringify(Array.from({ length: 2000 }, (_, index) => count(`C${index}`, 1)));
    expect((await post(events)).body).toEqual({ accepted: 2000 });
    expect((await post(events.padEnd(MAX_BODY_BYTES + 1))).status).toBe(413);
  });
});
