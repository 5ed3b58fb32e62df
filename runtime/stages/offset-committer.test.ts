import { pino } from 'pino';
import { VirtualClock } from '../time/virtual-clock';
import { OffsetCommitter } from './offset-committer';

function start() {
  const clock = new VirtualClock(0);
  const sent = [];
  const offsetCommitter = new OffsetCommitter(clock, pino({ enabled: false }), async (progress) => {
    sent.push([clock.elapsed(), ...progress.map(({ partition, offset }) => `${partition}@${offset}`)]);
  });
  const report = (partition, offset) => offsetCommitter.report({ topic: 'input', partition, offset, metadata: '' });
  return { clock, sent, offsetCommitter, report };
}

test('the latest offsets are repeated in one request every ten seconds, until their partition is forgotten', async () => {
  const { clock, sent, offsetCommitter, report } = start();
  report(0, 5);
  report(1, 7);
  await clock.advance(1000);
  report(0, 6);
  await clock.advance(10_000);
  offsetCommitter.forget(({ partition }) => partition === 0);
  await clock.advance(10_000);
  offsetCommitter.forget(() => true);
  await clock.advance(60_000);
  expect(sent).toEqual([
    [0, '0@5', '1@7'],
    [1000, '0@6'],
    [10_000, '0@6', '1@7'],
    [20_000, '1@7'],
  ]);
});

test('a repeat that is waiting does not keep a simulation from being idle', async () => {
  const { clock, sent, report } = start();
  report(0, 5);
  await clock.drain();
  expect(sent).toEqual([[0, '0@5']]);
});
