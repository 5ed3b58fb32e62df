import { readHalted } from '../../client/admin/status';
import { Records } from '../../runtime/log/record-batch';
import { stockQuery } from '../../schemas/queries/ledger';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { deleteTopics, SHARED_BROKER } from '../support/kafka-log';
import { count, move } from '../support/scenario';

let deployment: Deployment;
afterEach(() => deployment.close());

test('an unreadable record, and then an inbox that is created again, each halt the ledger until an operator acts', async () => {
  deployment = await Deployment.create({ log: 'kafka', partitions: 1 });
  const { connection } = deployment;
  const restock = (...ids) => deployment.send(ids.map((id) => move(`e${id}`, 'A', 1, '02:00')));
  const onHand = async () => (await connection.queries.ask(stockQuery, 'A', { sku: 'A' })).onHand;
  const haltedBy = (cause) =>
    eventually(async () =>
      expect(await readHalted(connection)).toMatchObject([{ reason: expect.stringMatching(cause) }]),
    );
  const services = ['snapshots', 'increments', 'skus', 'ledger'];
  const running = await deployment.run(...services);
  await deployment.send([count('A', 100, '01:00')]);
  await deployment.settle();

  await connection.log.append([
    { topic: 'ledger.live', partition: 0, records: new Records().add(null, Buffer.of(99)) },
  ]);
  await restock(1, 2);
  await haltedBy(/format 99/);
  const { stdout } = await deployment.cli(['status']);
  expect(stdout).toMatch(/^ledger +1 +\d+ +halted$/m);
  const id = /set-aside (\w+)/.exec(stdout)[1];
  expect(await deployment.cli(['set-aside', id, '--by', 'ops', '--reason', 'not ours'])).toMatchObject({ code: 0 });
  await deployment.settle();
  expect(await onHand()).toBe(102);

  await deleteTopics(SHARED_BROKER, `${deployment.prefix}ledger.live`);
  await eventually(() => deployment.apply());
  await restock(3, 4, 5);
  await haltedBy(/deleted and created again/);
  await running.stop('SIGTERM');
  await deployment.run(...services, '--accept-lost-input');
  await deployment.settle();
  expect(await onHand()).toBe(105);
  expect((await deployment.cli(['status'])).stdout).toMatch(/^ledger +1 +0 +incomplete$/m);
  const verdict = await deployment.cli(['verify', '--json']);
  expect([verdict.code, JSON.parse(verdict.stdout).differences.map(({ check }) => check)]).toEqual([
    1,
    ['lost', 'lost'],
  ]);
});
