import { join } from 'node:path';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { plainKafka, SHARED_BROKER } from '../support/kafka-log';
import { count, move, order } from '../support/scenario';

const deployments: Deployment[] = [];
afterAll(() => Promise.all(deployments.map((deployment) => deployment.close())));

async function succeed(deployment: Deployment, ...args: string[]) {
  const { code, stdout, stderr } = await deployment.cli([...args, '--json']);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return JSON.parse(stdout);
}

async function runAndVerify(deployment: Deployment) {
  const running = await deployment.run();
  await deployment.settle();
  expect(await succeed(deployment, 'verify')).toMatchObject({ differenceCount: 0 });
  return running;
}

const skus = Array.from({ length: 20 }, (_, index) => `SKU-${index}`);

test('a seller moves from the embedded log to more partitions on Kafka, and later loses all state there', async () => {
  const embedded = await Deployment.create({ log: 'embedded', partitions: 2 });
  const kafka = await Deployment.create({ log: 'kafka', partitions: 3 });
  deployments.push(embedded, kafka);
  const file = join(embedded.folder, 'stock.backup');
  const first = await embedded.run();
  await embedded.send(skus.flatMap((sku) => [count(sku, 10, '01:00'), move('in', sku, 5, '02:00')]));
  await embedded.settle();
  await embedded.send(skus.map((sku) => order('placed', sku, new Date().toISOString(), [[sku, 2]])));
  await embedded.settle();
  const { stock } = await embedded.report();
  await first.stop();
  await succeed(embedded, 'backup', file);

  expect(await succeed(kafka, 'restore', file)).toMatchObject({ partitions: 3, replayed: 0 });
  const second = await runAndVerify(kafka);
  expect((await kafka.report()).stock).toEqual(stock);
  expect(new Set((await kafka.values('availability.web')).map(({ sku }) => sku))).toEqual(new Set(skus));

  await kafka.send(skus.map((sku) => move('in', sku, 5, '02:00')));
  await succeed(kafka, 'backup', file);
  await kafka.send([
    ...skus.map((sku) => order('shipped', sku, new Date().toISOString())),
    move('in', 'NEW', 4, '03:00'),
  ]);
  await kafka.settle();
  const later = (await kafka.report()).stock;
  expect(later['SKU-0']).toEqual({ onHand: 13, reserved: 0, incoming: 0, available: { web: 13, amazon: 13 } });
  await second.stop();

  const { stderr } = await kafka.cli(['restore', file]);
  const admin = plainKafka(SHARED_BROKER).admin();
  await admin.connect();
  const used = /already has state, in (.*?);/.exec(stderr)[1].split(', ');
  await admin.deleteTopics({ topics: used.map((topic) => kafka.prefix + topic) });
  await admin.disconnect();
  await eventually(async () => expect((await kafka.connection.log.describe(used)).size).toBe(0));

  expect(await succeed(kafka, 'restore', file)).toMatchObject({ replayed: 21 });
  await runAndVerify(kafka);
  expect((await kafka.report()).stock).toEqual(later);
});
