import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { apply } from '../../client/admin/apply';
import { verify } from '../../client/admin/verify';
import { historyOf } from '../../client/queries/history';
import { allRows } from '../../client/queries/pages';
import { readTopic } from '../../client/topics/read-topic';
import { parseSettings } from '../../domain/settings';
import { partitionFor } from '../../runtime/log/partitioner';
import { Records } from '../../runtime/log/record-batch';
import { Deployment } from '../support/deployment';
import { eventually } from '../support/eventually';
import { at, BASE_SETTINGS, move } from '../support/scenario';

let deployment: Deployment;
beforeAll(async () => {
  deployment = await Deployment.create({ log: 'kafka', partitions: 2 });
});
afterAll(() => deployment.close());

test('verify is quiet under traffic and finds a forgery, and history is published and outlives its files', async () => {
  const [, changelog] = await Promise.all([
    deployment.run('increments', 'skus', 'ledger', 'channels'),
    deployment.run('changelog'),
  ]);
  let rounds = 0;
  const sendRound = () =>
    deployment.send(Array.from({ length: 20 }, (_, i) => move(`e${rounds}`, `S${i}`, rounds % 2 ? -1 : 2, '01:00')));
  let checking = true;
  const traffic = (async () => {
    for (; checking; rounds++) await sendRound();
  })();
  const publishing = parseSettings({ ...BASE_SETTINGS, publishEntries: true });
  const entriesSeen = new Set();
  try {
    while (entriesSeen.size < 10) {
      const { entries, differences } = await verify(deployment.connection);
      expect(differences).toEqual([]);
      if (entriesSeen.add(entries).size === 5) await apply(deployment.connection, publishing);
    }
  } finally {
    checking = false;
    await traffic;
  }
  await deployment.settle();

  const before = await historyOf(deployment.connection, 'S1');
  expect([before.total, before.entries[0].onHand]).toEqual([rounds, Math.floor(rounds / 2) + 2 * (rounds % 2)]);
  await changelog.stop();
  rmSync(join(changelog.dataDir, 'cache', 'changelog'), { recursive: true });
  await deployment.spawn(['changelog'], changelog.variables).ready();
  expect(await historyOf(deployment.connection, 'S1')).toEqual(before);

  await sendRound();
  await eventually(async () => {
    const published = await allRows(readTopic(deployment.connection, 'ledger.entries'));
    expect(new Set(published.map(({ value }) => value.id)).size).toBe(20 * (rounds + 1));
    expect(published.find(({ key }) => key === 'S1').value).toMatchObject({ onHandChange: 2, movement: 'received' });
  });
  await deployment.settle();

  expect((await deployment.cli(['verify'])).code).toBe(0);
  const forged = { sku: 'S1', channel: 'web', delta: 1, available: 1, version: 1, causedAt: at('01:00') };
  const records = new Records().add('S1', Buffer.from(JSON.stringify(forged)));
  await deployment.connection.log.append([{ topic: 'availability.web', partition: partitionFor('S1', 2), records }]);
  expect(await deployment.cli(['verify'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/S1 +version +web has version 1 after \d+/),
  });
});
