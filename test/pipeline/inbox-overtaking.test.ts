import { Sandbox } from '../../sandbox/sandbox';
import { reportOf } from '../../sandbox/simulation-report';
import { at, BASE_SETTINGS, count, level, move } from '../support/scenario';

test("a live message that overtakes its sender's bulk ones does not make them look like repeats", async () => {
  const sandbox = await Sandbox.start({ settings: BASE_SETTINGS, partitions: 1, now: Date.parse(at('23:00')) });
  await sandbox.stopServices('skus');
  await sandbox.send(count('counted', 5, '01:00'));
  await sandbox.send(move('m1', 'moved', 3, '02:00'));
  await sandbox.startServices('skus');
  const { stock } = await sandbox.run(reportOf(sandbox.connection));
  expect(stock).toMatchObject({ counted: level(5, 0, 5), moved: level(3, 0, 3) });
  await sandbox.close();
});
