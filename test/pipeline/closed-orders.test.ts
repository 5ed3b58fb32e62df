import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { backup } from '../../client/admin/backup/backup';
import { restore } from '../../client/admin/backup/restore';
import { readAll } from '../../runtime/log/read';
import { IDLE_AFTER_MS } from '../../runtime/processor/partition';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { NEIGHBOUR, openHaltingShop, SICK } from '../support/halting-shop';
import { move, order } from '../support/scenario';

const closed = { topic: 'ledger.closed', partition: 0 };
const RUNNING = ['snapshots', 'increments', 'ledger', 'skus', 'orders'];
let rig: Awaited<ReturnType<typeof openHaltingShop>>;
afterEach(() => rig.close());

const eventsOf = (id) => [order('placed', id, '02:00', [[SICK, 1]]), order('shipped', id, '03:00')];
const dropCaches = () => rmSync(join(rig.folder, 'cache'), { recursive: true });

/** Ships the orders, and waits until compactions have taken them out of the journals. */
async function ship(...ids: string[]) {
  await rig.shop.send(...ids.flatMap(eventsOf));
  await rig.shop.send(...[...'1234'].map((n) => order('placed', `next-${ids}-${n}`, '02:00', [['other', 1]])));
  await rig.shop.send(move(`next-${ids}`, NEIGHBOUR, 1, '02:00'));
  await rig.shop.clock.advance(2 * IDLE_AFTER_MS);
}

/** The order's events come again with a return, which adds one unit only if both services remember the order. */
async function expectRemembered(id: string, onHand: number) {
  await rig.shop.send(...eventsOf(id), order('returned', id, '04:00', [[SICK, 1]], { restock: true }));
  expect([await rig.onHand(SICK), await rig.differences()]).toEqual([onHand + 1, []]);
}

beforeEach(async () => {
  rig = await openHaltingShop({ cached: true, limits: { cacheBytes: 0, minTrimBytes: 100, minSealBytes: 0 } });
  await ship('a', 'b');
});

test('closed orders leave the journals, and are remembered on an empty disk', async () => {
  const holding = new Set();
  const search = async (topic) => {
    for (const partition of [0, 1]) {
      for await (const { records } of readAll(rig.shop.connection, topic, partition)) {
        if (records.some(({ value }) => value.includes('web\u001fa'))) holding.add(topic);
      }
    }
  };
  await rig.shop.run(Promise.all(['orders.journal', 'orders.closed', 'ledger.journal', 'ledger.closed'].map(search)));
  expect(holding).toEqual(new Set(['orders.closed', 'ledger.closed']));
  await rig.shop.stopServices('orders');
  await rig.restart(dropCaches);
  await rig.shop.startServices('orders');
  await expectRemembered('a', 98);
});

describe.each([
  { harm: 'is created again', strike: () => rig.faults.recreateTopic(closed.topic) },
  { harm: 'loses its tail', strike: () => rig.faults.loseTail(closed, 1) },
  { harm: 'loses its head', strike: () => rig.log.trim([{ ...closed, offset: 1 }]) },
])('a closed topic that $harm', ({ strike }) => {
  test('halts a restore onto an empty disk', async () => {
    await rig.restart(() => strike().then(dropCaches));
    await rig.expectHalt(/ledger.closed\/0 has lost records/);
  });

  test('is mended from a cache', async () => {
    await rig.restart(strike);
    await rig.restart(dropCaches);
    await expectRemembered('a', 98);
  });
});

test('a changed block of closed rows is found when it is read, and the cache is rebuilt', async () => {
  await rig.restart(() => {
    const path = join(rig.folder, 'cache/ledger/0.closed.sqlite');
    const bytes = readFileSync(path);
    writeFileSync(path, bytes.toString('latin1').replaceAll('web\u001fa\u001f', 'web\u001fz\u001f'), 'latin1');
    expect(readFileSync(path)).not.toEqual(bytes);
  });
  await expectRemembered('a', 98);
});

test('a backup has them, and a restore in place passes over those that closed after it', async () => {
  const { shop, faults } = rig;
  const [services, file] = [await loadServices(SERVICE_NAMES), join(rig.folder, 'stock.backup')];
  await shop.run(backup(shop.connection, services, file, 60_000));
  await ship('later');
  await shop.stopServices(...RUNNING);
  for (const { name } of services.filter(({ processor }) => processor)) await faults.recreateTopic(`${name}.journal`);
  await faults.recreateTopic('ledger.changes');
  await shop.run(restore(shop.connection, services, file, null));
  await shop.startServices(...RUNNING);
  await ship('last');
  await rig.restart(dropCaches);
  await expectRemembered('a', 96);
});
