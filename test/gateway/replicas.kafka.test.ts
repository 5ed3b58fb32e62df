import { MAX_STREAMS } from '../../services/gateway/limits';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { Api, count, eventsOf } from './rig';

let deployment;
afterAll(() => deployment?.close());

test('replicas serve one deployment, and a stream moves to another when its own is killed', async () => {
  deployment = await Deployment.create({ log: 'kafka', partitions: 2 });
  const [one, two] = await Promise.all([
    deployment.run('gateway'),
    deployment.run('gateway'),
    deployment.run('snapshots', 'ledger', 'skus'),
  ]);
  const [first, second] = [new Api(one.url), new Api(two.url)];
  const follow = (api, headers = {}) => fetch(`${api.url}/v1/availability?channel=web`, { headers });

  const stream = eventsOf(await follow(first));
  await stream.next();
  expect((await second.post('/v1/events', count('A', 4))).status).toBe(202);
  const { value: seen } = await stream.next();
  expect(seen.data).toMatchObject({ sku: 'A', available: 4, version: 1 });
  expect((await first.post('/v1/events', count('B', 7))).status).toBe(202);
  await one.stop('SIGKILL');

  await eventually(async () => expect((await second.get('/v1/stock', { sku: 'B' })).body.onHand).toBe(7));
  const resumed = eventsOf(await follow(second, { 'last-event-id': seen.id }));
  await resumed.next();
  expect((await resumed.next()).value.data).toMatchObject({ sku: 'B', available: 7 });

  const { body: health } = await second.get('/v1/health');
  expect([health.conflictRate.state, health.stock.skus]).toEqual(['unavailable', 2]);

  const others = await Promise.all(Array.from({ length: MAX_STREAMS }, () => follow(second)));
  expect(others.filter(({ status }) => status === 429)).toHaveLength(1);
  expect(await two.stop()).toBe(0);
});
