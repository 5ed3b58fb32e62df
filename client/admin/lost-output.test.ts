import { parseSettings } from '../../domain/settings';
import { injectBrokerFaults } from '../../test/support/broker-faults';
import { memoryConnection } from '../../test/support/memory-connection';
import { discardDeadLetters } from '../dead-letters/dead-letters';
import { apply } from './apply';
import { readLosses } from './losses';

test.each([
  ['ledger.changes', 'ledger', 'restore a backup'],
  ['availability.web', 'ledger', 'republish --all --channel web'],
  ['orders.outcomes', 'orders', 'refunded'],
  ['auction.settlements', 'auctions', 'stockline settlements'],
])('%s that is created again shows as a loss until its letter is discarded', async (topic, service, wayOut) => {
  const connection = memoryConnection();
  const faults = injectBrokerFaults(connection.log);
  await apply(connection, parseSettings({ channels: { web: {} } }), { partitions: 1 });
  expect(await readLosses(connection)).toEqual([]);

  await faults.recreateTopic(topic);
  await apply(connection, null, { dryRun: true });
  expect(await readLosses(connection)).toEqual([{ service, message: expect.stringMatching(`${wayOut}.*apply`) }]);

  expect(await apply(connection, null)).toContainEqual(expect.stringContaining(`${topic} was deleted`));
  expect(await apply(connection, null)).toEqual([]);
  expect(await readLosses(connection)).toEqual([{ service, message: expect.stringMatching(`still open.*${wayOut}`) }]);

  await discardDeadLetters(connection, {});
  expect(await readLosses(connection)).toEqual([]);
});
