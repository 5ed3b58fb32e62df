import { Webhook } from 'standardwebhooks';
import { systemClock } from '../../runtime/time/clock';
import { unusedVariables, webhookOf } from '../../services/connector/variables';
import { newSecret, serve } from '../../test/support/marketplace';
import { Refused, Throttled } from '../kit/verdict';
import { webhookCalls } from './webhook';

const [secret, nextSecret] = [newSecret(), newSecret()];
const figures = [{ sku: 'żółć/<b>"', available: 3, version: 2 }];
const call = { signal: new AbortController().signal };

let server;
let requests;
let reply;
let gone;
let calls;

beforeEach(async () => {
  [requests, reply, gone] = [[], [204], false];
  server = await serve(({ url, headers }, body) => {
    requests.push({ url, headers, body });
    return reply;
  });
  const variables = {
    STOCKLINE_WEBHOOK_URL: `${server.url}/hook`,
    STOCKLINE_WEBHOOK_SECRET: `${secret} ${nextSecret}`,
  };
  calls = webhookCalls('web', webhookOf(variables, 'web').endpoint, systemClock, () => {
    gone = true;
  });
});
afterEach(() => server.close());

test('the official library verifies a push with either secret of a rotation, and with no other', async () => {
  await calls.push(figures, call);
  const [{ body, headers }] = requests;
  const payload = { type: 'stock.updated', timestamp: expect.any(String), data: { channel: 'web', figures } };
  for (const key of [secret, nextSecret]) expect(new Webhook(key).verify(body, headers)).toEqual(payload);
  expect(() => new Webhook(newSecret()).verify(body, headers)).toThrow(/signature/);
});

test('an outcome keeps its id and its time across tries, and a push has a new id', async () => {
  const outcome = { id: 'abc', orderId: '7', lineId: '1', sku: 'A', quantity: 2, outcome: 'rejected' };
  for (const _ of [1, 2]) await calls.onOutcome(outcome, { ...call, decidedAt: 1000 });
  for (const _ of [1, 2]) await calls.push(figures, call);
  const ids = requests.map(({ headers }) => headers['webhook-id']);
  expect([ids[0], ids[1], ids[2] === ids[3]]).toEqual(['msg_abc', 'msg_abc', false]);
  const { id: _id, ...line } = outcome;
  expect(new Webhook(secret).verify(requests[0].body, requests[0].headers)).toMatchObject({
    type: 'order.rejected',
    timestamp: '1970-01-01T00:00:01.000Z',
    data: { channel: 'web', ...line },
  });
});

test.each([
  ['', {}],
  ['OK', {}],
  [{ status: 'refused', refused: null }, {}],
  [{ refused: 0 }, {}],
  [{ refused: false }, {}],
  [{ refused: {} }, {}],
  [{ result: { refused: 0 } }, {}],
  ['OK, "refused" none', {}],
  [{ refused: [{ sku: 'A', reason: 'ended' }] }, { refused: [{ sku: 'A', reason: 'ended' }] }],
])('a success with the body %j means %j', async (body, result) => {
  reply = [200, body];
  expect(await calls.push(figures, call)).toEqual(result);
});

test.each([
  [[200, { refused: ['A'] }], /not as a list/],
  [[200, { refused: 1 }], Refused],
  [[422, { error: 'SKU A is archived' }], /HTTP 422: .*SKU A is archived/],
  [[200, 'x'.repeat(9 * 2 ** 20)], /longer than/],
  [[307, '', { location: '/elsewhere' }], /HTTP 307/],
])('answer %# is a failure, and leads to no other request', async (answer, message) => {
  reply = answer;
  await expect(calls.push(figures, call)).rejects.toThrow(message);
  expect(requests.map(({ url }) => url)).toEqual(['/hook']);
});

test('410 disables the endpoint and blames no row', async () => {
  reply = [410];
  await expect(calls.push(figures, call)).rejects.toThrow(Throttled);
  expect(gone).toBe(true);
});

test('a receiver that never answers is cut off by the signal', async () => {
  reply = new Promise(() => {});
  await expect(calls.push(figures, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });
});

describe('the variables', () => {
  const url = 'https://shop.example/hook';
  const base = { STOCKLINE_WEBHOOK_URL_EBAY_UK: url, STOCKLINE_WEBHOOK_SECRET: secret };

  test("a channel's own value wins, and a channel with no URL has no webhook", () => {
    const variables = { ...base, STOCKLINE_WEBHOOK_BATCH_SIZE: '9', STOCKLINE_WEBHOOK_BATCH_SIZE_EBAY_UK: '25' };
    expect(webhookOf(variables, 'ebay-uk')).toMatchObject({ endpoint: { url }, limits: { batchSize: 25 } });
    expect(webhookOf(variables, 'web')).toBeNull();
  });

  test.each([
    ['STOCKLINE_WEBHOOK_SECRET', ''],
    ['STOCKLINE_WEBHOOK_SECRET', 'whsec_c2hvcnQ='],
    ['STOCKLINE_WEBHOOK_URL_EBAY_UK', 'shop.example/hook'],
    ['STOCKLINE_WEBHOOK_URL_EBAY_UK', 'https://me:hidden@shop.example'],
    ['STOCKLINE_WEBHOOK_DAILY_BUDGET', 'plenty'],
  ])('%s=%s is refused by name, without its value', (name, value) => {
    const read = () => webhookOf({ ...base, [name]: value }, 'ebay-uk');
    expect(read).toThrow(name);
    expect(read).not.toThrow(/c2hvcnQ|hidden/);
  });

  test('a misspelt name is noticed', () => {
    expect(unusedVariables({ ...base, STOCKLINE_WEBHOOK_URL_EBYA: url }, ['ebay-uk'])).toEqual([
      'STOCKLINE_WEBHOOK_URL_EBYA',
    ]);
  });
});
