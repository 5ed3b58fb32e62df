import { injectBrokerFaults } from '../../test/support/broker-faults';
import { openEmbeddedLog } from '../log/embedded';
import { Records } from '../log/record-batch';
import { VirtualClock } from '../time/virtual-clock';
import { catchUpInOrder } from './catch-up';

test('a wait for input ends when the unread tail of its partition is lost', async () => {
  const clock = new VirtualClock(0);
  const log = openEmbeddedLog({ file: null, prefix: '', clock });
  const brokers = injectBrokerFaults(log);
  const at = { topic: 'input', partition: 0 };
  await log.ensureTopics([{ name: 'input', partitions: 1, config: {} }], { dryRun: false });
  await log.append([{ ...at, records: new Records().add(null, Buffer.from('unread')) }]);

  let caughtUp = false;
  const topics = [{ name: 'input', reader: 'reader' }];
  void catchUpInOrder({ log, clock }, [topics], new AbortController().signal).then(() => (caughtUp = true));
  await clock.advance(5000);
  expect(caughtUp).toBe(false);
  await brokers.loseTail(at, 1);
  await clock.advance(1000);
  expect(caughtUp).toBe(true);
  await log.close();
});
