import { version } from '../../package.json';
import { count } from '../gateway/rig';
import { Deployment } from '../support/deployment';

test('status fails while nothing runs, says what it waits for, and says what the buffer hides', async () => {
  const deployment = await Deployment.create({ log: 'embedded', partitions: 1, settings: { buffer: { minUnits: 1 } } });
  try {
    await deployment.send([count('A', 1), count('B', 1)]);
    const [own, plain, waiting] = await Promise.all(
      [['--version'], ['status'], ['status', '--wait', '--timeout', '3']].map((args) => deployment.cli(args)),
    );
    expect(own).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
    expect(plain).toEqual({
      code: 1,
      stdout: expect.stringMatching(/^ledger +0 +\d+ +not running$/m),
      stderr: 'No service is running; start them with "stockline run".\n',
    });
    expect(waiting).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^Waiting for snapshots \(not running; 2 unread in stock.snapshots\), /),
    });
    await deployment.run();
    await deployment.settle();
    const stdout = expect.stringMatching(/On web, the buffer hides 2 of 2 stocked SKUs.*lastUnitsChannel/s);
    expect(await deployment.cli(['status'])).toEqual({ code: 0, stdout, stderr: '' });
  } finally {
    await deployment.close();
  }
});
