import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { IDLE_AFTER_MS } from '../../runtime/processor/partition';
import { count, order } from '../support/scenario';
import { openShop } from './shop';

test('orders that have been trimmed from the journal are found, after a gap and on an empty disk', async () => {
  const dataDir = mkdtempSync(join(tmpdir(), 'stockline-'));
  const { sandbox, send, orderIds } = await openShop({}, { dataDir, partitions: 1, limits: { minTrimBytes: 100 } });
  const shipAndTrim = async (id: string) => {
    await send(order('placed', id, '02:00', [['A', 1]]), order('shipped', id, '03:00'));
    await send(order('placed', `open-${id}`, '02:00', [['A', 1]]));
    await sandbox.clock.advance(2 * IDLE_AFTER_MS);
  };
  const foundAfter = async (meanwhile: () => unknown) => {
    await sandbox.stopServices('search');
    await meanwhile();
    await sandbox.startServices('search');
    return (await orderIds()).filter((id) => !id.startsWith('open')).sort();
  };
  try {
    await send(count('A', 100, '01:00'));
    expect(await foundAfter(() => shipAndTrim('a'))).toEqual(['a']);
    expect(await foundAfter(() => shipAndTrim('b'))).toEqual(['a', 'b']);
    expect(await foundAfter(() => rmSync(join(dataDir, 'cache/search'), { recursive: true }))).toEqual(['a', 'b']);
  } finally {
    await sandbox.close();
    rmSync(dataDir, { recursive: true });
  }
});
