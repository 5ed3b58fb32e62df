import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { sendValues } from '../../client/topics/send';
import { fromUnits } from '../../runtime/codec/quantity';
import { stockIncrements } from '../../schemas/topics/inbound';
import { MAX_STREAMS } from '../../services/gateway/limits';
import { expectSound, shows, sign, useBrowser, visit } from '../console/browser';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { Api, ago, count, eventsOf, TOKENS } from './rig';

const READER = { authorization: `Bearer ${TOKENS.STOCKLINE_READ_TOKEN}` };
const WRITER = { authorization: `Bearer ${TOKENS.STOCKLINE_WRITE_TOKEN}` };

const { open } = useBrowser();
const cleanUps = [];
let deployment;
let running;
beforeAll(async () => {
  deployment = await Deployment.create({ log: 'kafka', partitions: 2, variables: TOKENS });
  cleanUps.push(() => deployment.close());
  const services = [['gateway'], ['gateway'], ['snapshots', 'ledger', 'skus']];
  running = (await Promise.all(services.map((names) => deployment.run(...names)))).slice(0, 2);
});
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

/** Sends each request to the next gateway in turn. */
async function startProxy(urls: string[]) {
  let turn = 0;
  const proxy = createServer((incoming, outgoing) => {
    const { url: path, method, headers } = incoming;
    const onward = request(urls[turn++ % urls.length], { path, method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward).on('error', () => outgoing.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  cleanUps.push(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
}

test('behind a proxy, two gateways show Avro letters, retry each once, and agree on an acknowledgement', async () => {
  const more = await deployment.run('increments', 'orders', 'search');
  const gateways = running.map(({ url }) => new Api(url));
  const moves = [1, 2, 4].map((units) => {
    const place = { sku: 'MUG', warehouse: 'w1', channel: 'etsy' };
    return {
      ...place,
      eventId: `e${units}`,
      delta: fromUnits(units),
      occurredAt: Date.now(),
      kind: null,
      reason: null,
    };
  });
  await sendValues(deployment.connection, stockIncrements, moves);
  const lines = [{ sku: 'TEA', quantity: 5 }];
  const placed = { type: 'placed', channel: 'web', orderId: '1', occurredAt: ago(9), accepted: true, lines };
  await deployment.send([count('TEA', 3)]);
  await deployment.settle();
  await deployment.send([{ topic: 'orders.events', value: placed }]);
  await deployment.apply({ channels: { web: {}, etsy: {} } });
  await deployment.settle();

  const race = [...gateways, ...gateways].map((api) => api.post('/v1/dead-letters/retry', { ids: [0] }, WRITER));
  expect((await Promise.all(race)).map(({ status }) => status).sort()).toEqual([200, 404, 404, 404]);

  const page = await open(await startProxy(running.map(({ url }) => url)), 'dead-letters');
  const enter = async (variable) => {
    await shows(page.getByRole('dialog'), variable);
    await page.getByLabel('Token', { exact: true }).fill(TOKENS[variable]);
    await page.keyboard.press('Enter');
  };
  await enter('STOCKLINE_READ_TOKEN');
  await shows(page.locator('.letter').first(), /"eventId":"e4".*"delta":4.*Avro, shown as JSON/);
  await expectSound(page);
  await page.getByRole('button', { name: 'Retry 2 letters' }).dblclick();
  await sign(page, 'ann', 'added etsy');
  await enter('STOCKLINE_WRITE_TOKEN');
  await shows(page.locator('main'), 'No dead letters');
  await deployment.settle();
  const resent = (await deployment.values('stock.increments')).map(({ eventId }) => eventId);
  expect(resent).toEqual(['e1', 'e2', 'e4', 'e1', 'e2', 'e4']);

  await visit(page, 'alerts');
  await page.getByRole('button', { name: 'Acknowledge TEA' }).click();
  await sign(page, 'ann', 'more on Friday');
  await shows(page.locator('main'), 'Acknowledged by ann');
  for (const api of gateways) {
    expect((await api.get('/v1/attention', { kind: 'oversold' }, READER)).body).toMatchObject({
      open: 0,
      groups: [{ items: [{ subject: 'TEA', size: 2, acknowledged: { by: 'ann' } }] }],
    });
  }
  await more.stop();
});

test('replicas serve one deployment, and a stream moves to another when its own is killed', async () => {
  const [one, two] = running;
  const [first, second] = [new Api(one.url), new Api(two.url)];
  const follow = (api, headers = {}) =>
    fetch(`${api.url}/v1/availability?channel=web`, { headers: { ...READER, ...headers } });

  const stream = eventsOf(await follow(first));
  await stream.next();
  expect((await second.post('/v1/events', count('A', 4), WRITER)).status).toBe(202);
  const { value: seen } = await stream.next();
  expect(seen.data).toMatchObject({ sku: 'A', available: 4, version: 1 });
  expect((await first.post('/v1/events', count('B', 7), WRITER)).status).toBe(202);
  await one.stop('SIGKILL');

  await eventually(async () => expect((await second.get('/v1/stock', { sku: 'B' }, READER)).body.onHand).toBe(7));
  const resumed = eventsOf(await follow(second, { 'last-event-id': seen.id }));
  await resumed.next();
  expect((await resumed.next()).value.data).toMatchObject({ sku: 'B', available: 7 });

  const { body: health } = await second.get('/v1/health', {}, READER);
  expect([health.conflictRate.state, health.stock.skus]).toEqual(['unavailable', 4]);

  const others = await Promise.all(Array.from({ length: MAX_STREAMS }, () => follow(second)));
  expect(others.filter(({ status }) => status === 429)).toHaveLength(1);
  expect(await two.stop()).toBe(0);
});
