import { apply } from '../../client/admin/apply';
import { sendEvents } from '../../client/topics/send';
import { readAll } from '../../runtime/log/read';
import { memoryConnection } from '../../test/support/memory-connection';
import { yieldingLog } from './yielding-log';

test('other work gets a turn between any two pages of a long read', async () => {
  const connection = memoryConnection();
  await connection.clock.run(apply(connection, null, { partitions: 1 }));
  for (const sku of 'ABC')
    await sendEvents(connection, [{ topic: 'catalog.skus', value: { sku, name: 'x'.repeat(600_000) } }]);
  const seen = [];
  for await (const { records } of readAll({ ...connection, log: yieldingLog(connection.log) }, 'catalog.skus', 0)) {
    seen.push(records.length);
    process.nextTick(() => seen.push('other work'));
  }
  expect(seen).toEqual([1, 'other work', 1, 'other work', 1]);
});
