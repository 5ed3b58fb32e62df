import { Sandbox } from '../../cli/sandbox';
import { readStatus } from '../../client/status';
import { at, count } from '../support/scenario';

test('an idle processor corrects offsets that a former owner stored late', async () => {
  const sandbox = await Sandbox.start({ partitions: 1, now: Date.parse(at('23:00')) });
  const { log } = sandbox.connection;
  const join = log.join;
  let membership;
  log.join = (spec) => {
    membership = join(spec);
    return membership;
  };
  await sandbox.stopServices('ledger');
  await sandbox.startServices('ledger');
  await sandbox.send(count('A', 5, '01:00'));
  const lag = async () => (await readStatus(sandbox.connection)).find(({ service }) => service === 'ledger').lag;

  await membership.checkpoint([{ topic: 'ledger.bulk', partition: 0, offset: 0, note: '' }]);
  expect(await lag()).toBeGreaterThan(0);
  await sandbox.clock.advance(12_000);
  expect(await lag()).toBe(0);
  await sandbox.close();
});
