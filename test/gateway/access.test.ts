import { Guard } from '../../services/gateway/access';
import { MAX_BODY_BYTES } from '../../services/gateway/limits';
import { ROUTES } from '../../services/gateway/routes';
import { Deployment } from '../support/deployment';
import { count, startGateway, TOKENS } from './rig';
import { SlowClient } from './slow-clients';

const GUARDED = ROUTES.filter(({ path }) => !path.startsWith('/v1/webhooks/'));
const bearer = (token) => ({ authorization: `Bearer ${token}` });
const [READER, WRITER] = Object.values(TOKENS).map(bearer);

async function statusesOf(api, routes, headers) {
  const statuses = new Set();
  for (const { method, path } of routes) {
    const answer = await (method === 'GET' ? api.get(path, {}, headers) : api.post(path, count('A', 1), headers));
    statuses.add(answer.status);
  }
  return [...statuses];
}

describe('on loopback, with no tokens', () => {
  let api;
  let deployment;
  beforeAll(async () => ({ api, deployment } = await startGateway({ partitions: 1 })));
  afterAll(() => deployment?.close());
  afterEach(async () => expect(await deployment.values('stock.snapshots')).toEqual([]));

  test.each([
    { host: 'other.example:7410' },
    { host: '127.0.0.1.other.example' },
    { origin: 'https://other.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
    { 'x-forwarded-for': '192.0.2.1' },
  ])('every operation refuses %j', async (headers) => {
    expect(await statusesOf(api, GUARDED, headers)).toEqual([403]);
  });

  test("a request from nginx's plain proxy_pass is refused", async () => {
    const request = 'GET /v1/skus HTTP/1.0\r\nHost: 127.0.0.1:7410\r\nConnection: close\r\n\r\n';
    expect(await new SlowClient(api.url, request).status()).toBe(403);
  });

  test.each(['text/plain', 'application/x-www-form-urlencoded', 'text/plain; application/json'])(
    'what a form can post is refused: %s',
    async (type) => expect((await api.post('/v1/events', count('A', 1), { 'content-type': type })).status).toBe(415),
  );

  test('no answer allows another origin, or a frame', async () => {
    const preflight = { method: 'OPTIONS', headers: { origin: 'https://other.example' } };
    for (const { headers } of [
      await api.call('/v1/events', preflight),
      await api.get('/v1/skus'),
      await api.get('/'),
    ]) {
      expect(Object.keys(headers).filter((name) => name.startsWith('access-control'))).toEqual([]);
      expect(headers['content-security-policy']).toContain("frame-ancestors 'none'");
      expect(headers['cross-origin-resource-policy']).toBe('same-origin');
    }
  });

  test.each([
    ['deep nesting', '['.repeat(1e6), 400, 'nested more than 32 levels'],
    ['too many events', JSON.stringify(Array(10_001).fill(0)), 413, 'the limit is 10000'],
    ['a cut-off body', '{"topic":', 400, 'not JSON'],
    ['an empty body', '', 400, 'not JSON'],
    ['Latin-1', Buffer.from(JSON.stringify(count('é', 1)), 'latin1'), 400, 'UTF-8'],
  ])('%s is refused', async (_name, body, status, message) => {
    const error = { message: expect.stringContaining(message) };
    expect(await api.post('/v1/events', body)).toMatchObject({ status, body: { error } });
  });

  test.each(['/v1/events', '/v1/webhooks/shopify/web'])('%s refuses a large body before it is sent', async (path) => {
    const { status, body } = await api.post(path, '', { 'content-length': MAX_BODY_BYTES + 1 });
    expect([status, body.error.message]).toEqual([413, 'this request may have at most 4194304 bytes']);
  });

  test('brackets inside strings are not nesting', async () => {
    const value = { sku: 'A', name: `\\"${'['.repeat(100)}` };
    expect((await api.post('/v1/events/catalog.skus', value)).status).toBe(202);
  });
});

describe('with tokens', () => {
  let api;
  let deployment;
  beforeAll(async () => ({ api, deployment } = await startGateway({ partitions: 1, variables: TOKENS })));
  afterAll(() => deployment?.close());
  const only = (wanted) => GUARDED.filter(({ method }) => method === wanted);

  test('every operation needs its own token, even on loopback', async () => {
    expect(await statusesOf(api, GUARDED, {})).toEqual([401]);
    expect(await statusesOf(api, GUARDED, bearer('wrong'))).toEqual([401]);
    expect(await statusesOf(api, only('POST'), READER)).toEqual([403]);
    expect(await statusesOf(api, only('GET'), WRITER)).toEqual([403]);
    expect(await deployment.values('stock.snapshots')).toEqual([]);
  });

  test('a stranger is refused before its body is sent', async () => {
    expect((await api.post('/v1/events', '', { 'content-length': 1000 })).status).toBe(401);
  });

  test('the right token works through a proxy', async () => {
    const proxy = { host: 'stock.example', 'x-forwarded-for': '192.0.2.1' };
    expect((await api.post('/v1/events', count('A', 1), { ...WRITER, ...proxy })).status).toBe(202);
    expect((await api.get('/v1/skus', {}, { ...READER, ...proxy })).status).toBe(200);
  });
});

test.each([
  [{ STOCKLINE_HTTP: '0.0.0.0:7410' }, 'the gateway needs STOCKLINE_READ_TOKEN and STOCKLINE_WRITE_TOKEN'],
  [{ ...TOKENS, STOCKLINE_WRITE_TOKEN: '' }, 'must be set together'],
  [{ ...TOKENS, STOCKLINE_READ_TOKEN: 'short' }, '16 to 1000'],
  [{ ...TOKENS, STOCKLINE_READ_TOKEN: TOKENS.STOCKLINE_WRITE_TOKEN }, 'must differ'],
  [{ ...TOKENS, STOCKLINE_PEER_TOKEN: TOKENS.STOCKLINE_READ_TOKEN }, 'must differ'],
])('the gateway does not start with %j', (variables, message) => {
  expect(() => new Guard(variables)).toThrow(message);
});

test('a process whose tokens are refused ends, and says why', async () => {
  const deployment = await Deployment.create({ log: 'embedded', partitions: 1 });
  const refused = deployment.spawn([], { STOCKLINE_READ_TOKEN: TOKENS.STOCKLINE_READ_TOKEN });
  const code = await refused.exited;
  await deployment.close();
  expect([code, refused.stderr]).toEqual([1, expect.stringContaining('must be set together')]);
});
