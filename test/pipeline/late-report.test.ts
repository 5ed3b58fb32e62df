import { readStatus } from '../../client/admin/status';
import { Sandbox } from '../../sandbox/sandbox';
import { at, count } from '../support/scenario';

test.each([
  { stage: 'processor', service: 'ledger', topic: 'ledger.bulk' },
  { stage: 'relay', service: 'snapshots', topic: 'stock.snapshots' },
  { stage: 'consumer', service: 'changelog', topic: 'ledger.changes' },
])('an idle $stage corrects offsets that a former owner stored late', async ({ service, topic }) => {
  const sandbox = await Sandbox.start({ partitions: 1, now: Date.parse(at('23:00')) });
  const { log } = sandbox.connection;
  const join = log.join;
  let membership;
  log.join = (spec) => {
    membership = join(spec);
    return membership;
  };
  await sandbox.stopServices(service);
  await sandbox.startServices(service);
  await sandbox.send(count('A', 5, '01:00'));
  // An idle processor's last commit, which tidies its outbox, must not be what corrects the offsets.
  await sandbox.clock.advance(3000);
  const lag = async () => (await readStatus(sandbox.connection)).find((status) => status.service === service).lag;

  await membership.commitOffsets([{ topic, partition: 0, offset: 0, metadata: '' }]);
  expect(await lag()).toBeGreaterThan(0);
  await sandbox.clock.advance(12_000);
  expect(await lag()).toBe(0);
  await sandbox.close();
});
