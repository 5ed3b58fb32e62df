import { setTimeout as delay } from 'node:timers/promises';
import { verify } from '../../client/admin/verify';
import { getOrder } from '../../client/queries/orders';
import { Deployment, type RunningProcess } from '../support/deployment';
import { eventually } from '../support/eventually';
import { count, level, move, order } from '../support/scenario';
import { kitRace, raceFaults } from './kit-race';

const CHANNELS = ['web', 'amazon', 'ebay'];
const SERVICES = ['snapshots', 'skus', 'ledger', 'changelog', 'orders', 'channels', 'auctions'];

let deployment: Deployment;
let increments: RunningProcess[];

beforeAll(async () => {
  const channels = Object.fromEntries(CHANNELS.map((name) => [name, {}]));
  deployment = await Deployment.create({ log: 'kafka', partitions: 4, settings: { channels } });
  const replicas = (...services) => Promise.all([deployment.run(...services), deployment.run(...services)]);
  [increments] = await Promise.all([replicas('increments'), replicas(...SERVICES)]);
});
afterAll(() => deployment?.close());

const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
const place = (id, sku, units, channel = 'web') => order('placed', id, minutesAgo(0), [[sku, units]], { channel });
const named = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}-${index}`);

async function apply(...events) {
  await deployment.send(events);
  await deployment.settle();
}

async function resultOf(sku: string, report = undefined) {
  const { stock, topics } = report ?? (await deployment.report());
  const lines = topics['orders.outcomes'].filter((line) => line.sku === sku);
  const apologies = topics.notifications.filter(({ body }) => body.includes(` x ${sku}\n`)).length;
  return { ...stock[sku], outcomes: lines.map(({ outcome }) => outcome).sort(), apologies };
}

test('two channels sell the last unit within 30 ms', async () => {
  const skus = named('last', 16);
  await apply(...skus.map((sku) => count(sku, 1, minutesAgo(10))));
  await Promise.all(
    skus.flatMap((sku, index) => [
      deployment.send([place(sku, sku, 1, 'web')]),
      delay(2 * index).then(() => deployment.send([place(sku, sku, 1, 'amazon')])),
    ]),
  );
  await deployment.settle();
  const report = await deployment.report();
  for (const sku of skus) {
    const available = { web: 0, amazon: 0, ebay: 0 };
    expect(await resultOf(sku, report)).toEqual({
      onHand: 1,
      reserved: 1,
      incoming: 0,
      available,
      outcomes: ['rejected', 'reserved'],
      apologies: 1,
    });
  }
});

test('a return and a new order cross', async () => {
  const skus = named('crossing', 16);
  await apply(...skus.map((sku) => count(sku, 1, minutesAgo(10))));
  await apply(
    ...skus.flatMap((sku) => [place(`first-${sku}`, sku, 1), order('shipped', `first-${sku}`, minutesAgo(0))]),
  );
  // Each pair reaches the log a moment apart, but on different partitions, so either may reach the ledger first.
  await Promise.all(
    skus.map(async (sku) => {
      await deployment.send([order('returned', `first-${sku}`, minutesAgo(0), [[sku, 1]])]);
      await deployment.send([place(`second-${sku}`, sku, 1, 'amazon')]);
    }),
  );
  await deployment.settle();
  const report = await deployment.report();
  for (const sku of skus) {
    expect(await resultOf(sku, report)).toMatchObject({
      ...level(1, 1, 0),
      outcomes: ['reserved', 'reserved'],
      apologies: 0,
    });
  }
});

test('a snapshot taken minutes ago arrives after new orders', async () => {
  await apply(count('late', 47, minutesAgo(60)));
  await apply(...CHANNELS.map((channel) => place('new', 'late', 1, channel)), order('shipped', 'new', minutesAgo(0)));
  await apply(count('late', 47, minutesAgo(5)));
  const { stock, topics } = await deployment.report();
  expect(stock.late).toMatchObject(level(46, 2, 44));
  const offered = topics['availability.web'].filter(({ sku }) => sku === 'late');
  expect(offered.filter(({ version, delta }) => version > 1 && delta > 0)).toEqual([]);
});

test('1,000 concurrent orders from three channels for 100 units reserve exactly 100', async () => {
  await deployment.send([count('flash', 100, minutesAgo(10))]);
  const orders = named('flash', 1000).map((id, index) => place(id, 'flash', 1, CHANNELS[index % 3]));
  await Promise.all(
    named('sender', 50).map((_, sender) => deployment.send(orders.slice(sender * 20, sender * 20 + 20))),
  );
  await deployment.settle();
  const outcomes = [...Array(900).fill('rejected'), ...Array(100).fill('reserved')];
  expect(await resultOf('flash')).toMatchObject({ ...level(100, 100, 0), outcomes, apologies: 900 });
});

test('1,000 concurrent orders for overlapping kits and their parts reserve each unit once, and reject no line that fits', async () => {
  const race = kitRace('kits-', 1, { orders: 1020, units: 400, warehouses: ['w1', 'w2'], time: minutesAgo(1) });
  await apply(...race.setUp);
  // These find stock, so both outcomes occur even if plain lines win the whole race.
  await apply(...race.orders.splice(0, 20));
  await Promise.all(
    named('sender', 50).map((_, sender) => deployment.send(race.orders.slice(sender * 20, sender * 20 + 20))),
  );
  await deployment.settle();
  const report = await deployment.report();
  expect(raceFaults(race, report)).toEqual([]);
  const kits = report.topics['orders.outcomes'].filter(({ sku }) => sku === 'kits-HAMPER');
  expect(new Set(kits.map(({ outcome }) => outcome))).toEqual(new Set(['reserved', 'rejected']));
});

test('a short line is not rejected while its restock waits for the increments service', async () => {
  await apply(count('behind', 1, minutesAgo(10)));
  await Promise.all(increments.map((replica) => replica.stop()));
  await deployment.send([move('restock', 'behind', 5, minutesAgo(1))]);
  await deployment.send([place('short', 'behind', 3)]);
  const outcomeOf = async (id) => (await getOrder(deployment.connection, 'web', id)).lines[0].outcomes[0].outcome;
  await eventually(async () => expect(await outcomeOf('short')).toBe('pending'));
  await deployment.send([place('covered', 'behind', 1)]);
  await eventually(async () => expect(await outcomeOf('covered')).toBe('reserved'));
  expect(await outcomeOf('short')).toBe('pending');

  await deployment.run('increments');
  await deployment.settle();
  expect(await resultOf('behind')).toMatchObject({
    ...level(6, 4, 2),
    outcomes: ['reserved', 'reserved'],
    apologies: 0,
  });
  expect((await verify(deployment.connection)).differences).toEqual([]);
});
