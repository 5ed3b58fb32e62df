import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { historyOf } from '../../client/queries/history';
import { allRows } from '../../client/queries/pages';
import { allStockThen } from '../../client/queries/stock';
import { Sandbox } from '../../sandbox/sandbox';
import { injectBrokerFaults } from '../../test/support/broker-faults';
import { at, BASE_SETTINGS, count, move } from '../../test/support/scenario';
import { startHost } from '../hosting';
import { service } from './main';

const CHANGES = { topic: 'ledger.changes', partition: 0 };

let sandbox: Sandbox;
let faults;
let dataDir: string;

async function restart(acceptLostInput: boolean, whileStopped = async () => {}) {
  await sandbox.stopServices('changelog');
  await whileStopped();
  const options = { connection: sandbox.connection, services: [service], dataDir, variables: {}, address: 'changelog' };
  const onFailure = (error) => expect(error).toBeUndefined();
  sandbox.hosts.set('changelog', await sandbox.run(startHost({ ...options, acceptLostInput, onFailure })));
  await sandbox.settle();
}

const quantities = async () =>
  (await sandbox.run(historyOf(sandbox.connection, 'A', { order: 'oldest' }))).entries.map(({ quantity }) => quantity);

beforeEach(async () => {
  dataDir = mkdtempSync(join(tmpdir(), 'changelog-'));
  sandbox = new Sandbox({ now: Date.parse(at('23:00')), partitions: 1 });
  faults = injectBrokerFaults(sandbox.connection.log);
  await sandbox.apply(BASE_SETTINGS);
  await sandbox.startAll();
  await restart(false);
  await sandbox.send(count('A', 10, '01:00'));
  await sandbox.send(move('a', 'A', 1, '02:00'));
  // An export writes the entries to the file.
  await sandbox.run(allRows(allStockThen(sandbox.connection, { by: 'bookedAt', time: 0 })));
});
afterEach(async () => {
  await sandbox.close();
  rmSync(dataDir, { recursive: true });
});

async function trimAndLoseDisk() {
  await sandbox.connection.log.trim([{ ...CHANGES, offset: 1 }]);
  rmSync(dataDir, { recursive: true });
}

test.each([
  ['is recreated', () => faults.recreateTopic(CHANGES.topic), [2, 3]],
  ['loses its newest record', () => faults.loseTail(CHANGES, 1), [10, 2, 3]],
  ['loses its oldest record, and the disk is lost too', trimAndLoseDisk, [1, 2, 3]],
])('when the topic %s, no history is given until the loss is accepted', async (_name, lose, expected) => {
  await restart(false, async () => {
    await sandbox.run(lose());
    await sandbox.send(move('b', 'A', 2, '03:00'));
    await sandbox.send(move('c', 'A', 3, '04:00'));
  });
  expect(sandbox.hosts.get('changelog').notReadyReasons).toEqual([expect.stringContaining('lost input')]);
  await expect(quantities()).rejects.toThrow('--accept-lost-input');
  await restart(true);
  expect(await quantities()).toEqual(expected);
});
