import Ajv from 'ajv/dist/2020';
import { MAX_LISTED_BYTES } from '../../services/gateway/limits';
import { ago, count, eventsOf, holdSnapshot, startGateway } from './rig';

let api;
let deployment;
let send;
let description;

beforeAll(async () => {
  ({ api, deployment, send } = await startGateway());
  description = (await api.get('/openapi.json')).body;
});
afterAll(() => deployment?.close());

/** Also checks the answer against what the description promises for it. */
async function read(path, query = {}) {
  const { status, body } = await api.get(path, query);
  expect({ status, body }).toMatchObject({ status: 200 });
  const ajv = new Ajv({ validateFormats: false, strict: false });
  ajv.validate(description.paths[path].get.responses[200].content['application/json'].schema, body);
  expect(ajv.errors).toBeNull();
  return body;
}

test('an event is in the log by the time that it is answered, alone or in a batch', async () => {
  const move = (eventId) => ({ eventId, sku: 'MUG', warehouse: 'w1', delta: 2, occurredAt: ago(5) });
  const answers = [
    await api.post('/v1/events', count('MUG', 10)),
    await api.post('/v1/events', [{ topic: 'stock.increments', value: move('a') }, count('JUG', 1)]),
    await api.post('/v1/events/stock.increments', move('b')),
    await api.post('/v1/events/stock.increments', [move('b'), move('c')]),
  ];
  expect(answers.map(({ status, body }) => [status, body.accepted])).toEqual([1, 2, 1, 2].map((n) => [202, n]));
  expect((await deployment.values('stock.increments')).map(({ eventId }) => eventId)).toEqual(['a', 'b', 'b', 'c']);
  await deployment.settle();
  expect(await read('/v1/stock', { sku: 'MUG' })).toMatchObject({ onHand: 16, available: { web: 16, amazon: 16 } });
  expect(await read('/v1/stock', { sku: 'MUG', at: ago(60) })).toMatchObject({ onHand: 10, available: null });
  expect((await read('/v1/explanation', { sku: 'MUG' })).channels[0]).toMatchObject({ channel: 'web', stock: 16 });
  expect((await read('/v1/series', { sku: 'MUG' })).points.at(-1).onHand).toBe(16);
  const first = await read('/v1/history', { sku: 'MUG', limit: 3 });
  const second = await read('/v1/history', { sku: 'MUG', limit: 3, after: first.next });
  expect([...first.entries, ...second.entries].map(({ number }) => number)).toEqual([4, 3, 2, 1]);
});

test('a batch with bad events sends nothing, and names each of them', async () => {
  const before = await deployment.values('stock.snapshots');
  const batch = [count('A', 1), count('B', 'ten'), { topic: 'ledger.live', value: {} }, null];
  const { status, body } = await api.post('/v1/events', batch);
  expect(status).toBe(422);
  expect(body.error.faults).toEqual([
    { index: 1, message: expect.stringContaining('quantity must be a number') },
    { index: 2, message: expect.stringContaining('not an inbound topic') },
    { index: 3, message: expect.stringContaining('expected {"topic"') },
  ]);
  expect(await deployment.values('stock.snapshots')).toEqual(before);
});

test('any SKU can be asked for', async () => {
  const skus = ['a/b', '..', '.', '100%', '%2F', 'a+b c', '?x=1&y#z', '__proto__', '0077', '茶🍵', '茶'.repeat(256)];
  await send(...skus.map((sku, index) => count(sku, index + 1)));
  for (const [index, sku] of skus.entries()) {
    expect(await read('/v1/stock', { sku })).toMatchObject({ sku, onHand: index + 1 });
  }
  expect((await read('/v1/skus', { prefix: '.' })).stock.map(({ sku }) => sku)).toEqual(['.', '..']);
});

test.each([
  ['/v1/stock?sku=nothing', 404, 'there is no SKU "nothing"'],
  ['/v1/stock', 400, 'sku: is required'],
  ['/v1/stock?sku=a&sku=b', 400, 'sku: is required, once'],
  ['/v1/stock?sku=a%00', 400, 'control character'],
  ['/v1/stock?sku=MUG&at=2026-02-30', 400, 'at: must be ISO 8601'],
  ['/v1/stock?sku=MUG&when=now', 400, 'when'],
  ['/v1/skus?limit=1e9', 400, 'limit'],
  ['/v1/orders?after=x', 400, 'cursor'],
  ['/v1/lot?lotId=none', 404, 'no lot'],
  ['/v1/availability?channel=none', 404, 'no channel'],
  ['/v1/availability?channel=web&from=soon', 400, 'the id of an event'],
  ['/v1/availability?channel=web&from=0.0.99999', 410, 'from=start'],
  ['/v1/%zz', 400, 'not a valid url'],
  ['/v2', 404, '/openapi.json'],
  ['/console/..%2Fmain.ts', 404, 'no such file'],
])('%s is refused with %d', async (path, status, message) => {
  expect(await api.call(path)).toMatchObject({
    status,
    body: { error: { message: expect.stringContaining(message) } },
  });
});

test('orders, lots, alerts, status and health can be read', async () => {
  const order = (orderId, quantity) => ({
    topic: 'orders.events',
    value: { type: 'placed', channel: 'web', orderId, occurredAt: ago(1), lines: [{ sku: 'RARE', quantity }] },
  });
  const terms = { seller: 's', assets: [{ sku: 'RARE', quantity: 1 }], currency: 'EUR', startPrice: 5 };
  const lot = (lotId) => ({
    topic: 'auction.events',
    value: { type: 'listed', lotId, ...terms, occurredAt: ago(1), endsAt: ago(-60) },
  });
  await send(count('RARE', 5), { topic: 'catalog.skus', value: { sku: 'RARE', lowStock: 2 } });
  await send(lot('L/1'), lot('L/2'), order('o/1', 1), order('o/2', 99));

  expect(await read('/v1/order', { channel: 'web', orderId: 'o/1' })).toMatchObject({ status: 'open', openUnits: 1 });
  expect(await read('/v1/orders')).toMatchObject({ orders: [{ orderId: 'o/1' }], next: null });
  expect(await read('/v1/lots', { limit: 1 })).toMatchObject({ lots: [{ lotId: 'L/1' }], next: 'L/1' });
  expect(await read('/v1/lots', { limit: 1, after: 'L/1' })).toMatchObject({ lots: [{ lotId: 'L/2' }], next: null });
  expect(await read('/v1/lot', { lotId: 'L/2' })).toMatchObject({ status: 'open', bids: [] });
  expect((await read('/v1/alerts')).alerts).toMatchObject([{ kind: 'low_stock', sku: 'RARE' }]);
  const { received, services } = await read('/v1/status');
  expect(received['orders.events']).toBe(2);
  expect(services).toContainEqual(expect.objectContaining({ service: 'ledger', replicas: 1, lag: 0 }));
  expect(await read('/v1/health')).toMatchObject({
    conflictRate: { value: 0.5, state: 'missed' },
    syncLatencyP99Seconds: { value: null, state: 'unmeasured' },
    strandedReservations: { value: 0, state: 'met' },
  });
});

test.each([
  ['approve', 0],
  ['discard', 5],
])('a held snapshot takes the decision to %s, and can then be undone', async (verb, onHand) => {
  await holdSnapshot(send, verb, verb);
  expect((await read('/v1/snapshots')).snapshots[0]).toMatchObject({ snapshotId: verb, state: 'held', omitted: 29 });
  expect((await api.post(`/v1/snapshots/${verb}`, { snapshotId: verb, by: 'me', reason: ' ' })).status).toBe(400);
  const answer = await api.post(`/v1/snapshots/${verb}`, { snapshotId: verb, by: 'me', reason: 'checked' });
  expect(answer).toMatchObject({ status: 200, body: { decision: { by: 'me', reason: 'checked' } } });
  await deployment.settle();
  expect((await read('/v1/stock', { sku: `${verb}-7` })).onHand).toBe(onHand);
  expect((await read('/v1/snapshot', { snapshotId: verb })).snapshots[0].wouldZero).toContainEqual({
    sku: `${verb}-7`,
    units: 5,
  });
  expect((await api.post('/v1/snapshots/undo', { snapshotId: verb, by: 'me', reason: 'a mistake' })).status).toBe(200);
  await deployment.settle();
  expect((await read('/v1/stock', { sku: `${verb}-7` })).onHand).toBe(5);
});

test('a dead letter can be retried, and discarded when it comes back', async () => {
  await send(count('BAD', 'many'));
  const [{ id }] = (await read('/v1/dead-letters')).letters;
  expect((await api.post('/v1/dead-letters/retry', { ids: [id] })).body).toEqual({ retried: 1, skipped: 0 });
  expect((await api.post('/v1/dead-letters/retry', { ids: [id] })).status).toBe(404);
  await deployment.settle();
  expect((await api.post('/v1/dead-letters/discard', { ids: [id + 1] })).body).toEqual({ discarded: 1 });
  expect(await read('/v1/dead-letters')).toEqual({ total: 0, letters: [], next: null });
});

test('large dead letters are listed by their start, as text, and one alone is listed whole', async () => {
  await send(...['A', 'BB', 'CCC'].map((sku) => count(sku, '茶'.repeat(300_000))));
  const { letters } = await read('/v1/dead-letters');
  expect(letters).toMatchObject(Array(3).fill({ truncated: true, original: expect.stringMatching(/^\{"sku".*茶$/) }));
  expect(Buffer.byteLength(letters.map(({ original }) => original).join(''))).toBeLessThanOrEqual(MAX_LISTED_BYTES);
  const [newest] = (await read('/v1/dead-letters', { limit: 1 })).letters;
  expect([newest.truncated, JSON.parse(newest.original).quantity.length]).toEqual([undefined, 300_000]);
});

test('a stream of availability resumes with nothing lost or repeated', async () => {
  const follow = async (wanted, query, headers = {}, meanwhile = async () => {}) => {
    const events = [];
    const response = await fetch(`${api.url}/v1/availability?channel=web${query}`, { headers });
    await meanwhile();
    for await (const event of eventsOf(response)) if (event.data && events.push(event) === wanted) break;
    return events;
  };
  const skus = Array.from({ length: 20 }, (_, index) => `live-${index}`);
  const first = await follow(7, '', {}, () => send(...skus.map((sku) => count(sku, 3))));
  const rest = await follow(13, '&from=start', { 'last-event-id': first.at(-1).id });
  expect([...first, ...rest].map(({ data }) => data.sku).sort()).toEqual(skus.sort());

  const all = await deployment.values('availability.web');
  expect((await follow(all.length, '&from=start')).map(({ data }) => data)).toEqual(expect.arrayContaining(all));
});

test('the catalogue is listed, its unmatched SKUs are shown, and an empty one is removed', async () => {
  const components = [{ sku: 'rope 1', quantity: 2.5 }];
  await send(count('ROPE-1', 7.5), { topic: 'catalog.skus', value: { sku: 'ROPE-SET', components } });
  expect(await read('/v1/stock', { sku: 'ROPE-1' })).toMatchObject({ onHand: 7.5 });
  expect((await read('/v1/catalog', { prefix: 'ROPE-S' })).entries).toMatchObject([{ components }]);
  expect((await read('/v1/skus/unmatched')).skus).toContainEqual(expect.objectContaining({ likeliest: 'ROPE-1' }));
  expect((await api.post('/v1/skus/remove', { sku: 'ROPE-1', by: 'ann', reason: 'old' })).status).toBe(400);
  expect((await api.post('/v1/skus/remove', { sku: 'ROPE-SET' })).status).toBe(400);
  expect((await api.post('/v1/skus/remove', { sku: 'ROPE-SET', by: 'ann', reason: ' ' })).status).toBe(400);
  expect((await api.post('/v1/skus/remove', { sku: 'ROPE-SET', by: 'ann', reason: 'old' })).status).toBe(200);
  expect((await read('/v1/skus', { prefix: 'ROPE' })).stock).toMatchObject([{ sku: 'ROPE-1' }]);
});
