import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describeExplanation } from '../../cli/views/explain';
import { backup } from '../../client/admin/backup/backup';
import { restore } from '../../client/admin/backup/restore';
import { undoSnapshot } from '../../client/admin/snapshots';
import { verify } from '../../client/admin/verify';
import { allDeliveries, deliveryOf, deliveryPage } from '../../client/queries/deliveries';
import { explain } from '../../client/queries/explain';
import { historyOf } from '../../client/queries/history';
import { stockOf } from '../../client/queries/stock';
import { Sandbox } from '../../sandbox/sandbox';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { at, count, delivery } from '../support/scenario';
import { shops } from './shop';

const open = shops();
const presell = { channels: { web: { sellIncomingDays: 7 } } };
const route = { from: 'w1', to: 'w2' };
const levels = async (shop, sku) => {
  const { onHand, incoming, available } = await shop.run(stockOf(shop.connection, sku));
  return [onHand, incoming, available.web];
};

test('history, explain and the delivery itself tell of a transfer that arrives short', async () => {
  const shop = await open(presell);
  await shop.send(count('A', 30, '01:00'));
  await shop.send(delivery('dispatched', 'T', '02:00', [['A', 20]], { ...route, dueAt: at('2d 09:00') }));
  expect(describeExplanation(await shop.call(explain, 'A'))).toMatch(/\+ Incoming +20 .*= Available +30/s);
  await shop.send(delivery('received', 'T', '03:00', [['A', 18]], route));
  await shop.send(delivery('closed', 'T', '04:00', undefined, route));

  const { entries } = await shop.call(historyOf, 'A', { order: 'oldest' });
  const own = entries.filter(({ cause, reference }) => cause === 'delivery' && reference === 'T');
  expect(own.map(({ warehouse, type, quantity, reason }) => `${warehouse} ${type} ${quantity} ${reason}`)).toEqual([
    'w1 ADJUST -20 dispatched to w2',
    `w2 NOTE 0 20 incoming, due ${at('2d 09:00')}`,
    'w2 RESTOCK 18 received by transfer',
    'w2 NOTE 0 0 incoming',
    'w2 NOTE 0 2 lost in transit',
  ]);
  const units = { expected: 0, dispatched: 20, arrived: 18, incoming: 0, lost: 2 };
  expect(await shop.call(deliveryOf, 'T')).toEqual({
    deliveryId: 'T',
    status: 'closed',
    ...route,
    dueAt: at('2d 09:00'),
    updatedAt: at('04:00'),
    ...units,
    lines: [{ sku: 'A', sameAs: null, noted: false, ...units }],
  });
});

test('undoing a snapshot takes back the arrival that it showed', async () => {
  const shop = await open();
  await shop.send(count('A', 1, '01:00'), delivery('expected', 'PO', '02:00', [['A', 20]]));
  await shop.send(count('A', 99, '03:00', { snapshotId: 'bad' }));
  await shop.send(delivery('received', 'PO', '04:00', [['A', 5]]));
  expect(await levels(shop, 'A')).toEqual([99, 0, 99]);
  await shop.call(undoSnapshot, { snapshotId: 'bad', by: 'ops', reason: 'the wrong file' });
  expect(await levels(shop, 'A')).toEqual([6, 15, 6]);
  expect((await shop.call(verify)).differences).toEqual([]);
});

test('an order that is restated past the limit of events keeps the arrival that an early count showed', async () => {
  const shop = await open();
  const restated = (second) =>
    delivery('expected', 'PO', new Date(Date.parse(at('02:00')) + second * 1000).toISOString(), [['A', 20]]);
  await shop.send(
    count('A', 0, '01:00'),
    count('A', 5, '02:01'),
    ...Array.from({ length: 1100 }, (_, second) => restated(second)),
  );
  expect([await levels(shop, 'A'), (await shop.report()).deadLetters]).toEqual([[5, 15, 5], 0]);
});

test('deliveries go on after a restore into another partition count, and expire once they are closed', async () => {
  const shop = await open(presell);
  const skus = ['A', 'B', 'C', 'D'];
  const lines = skus.map((sku) => [sku, 10]);
  await shop.send(
    ...['P1', 'P2', 'P3'].map((id, index) =>
      delivery('expected', id, '02:00', lines, { dueAt: at(`${12 - 4 * index}d 09:00`) }),
    ),
  );
  const folder = mkdtempSync(join(tmpdir(), 'stockline-deliveries-'));
  const [services, file] = [await loadServices(SERVICE_NAMES), join(folder, 'stock.backup')];
  const copy = new Sandbox({ now: shop.clock.now() });
  const listed = async () =>
    (await copy.run(allDeliveries(copy.connection))).map((it) => `${it.deliveryId} ${it.status}`);
  try {
    await shop.call(backup, services, file, 60_000);
    await copy.run(restore(copy.connection, services, file, 3));
    await copy.startAll();
    await copy.send(delivery('received', 'P3', '03:00'), delivery('closed', 'P3', '04:00'));
    await copy.setTime(Date.parse(at('2d 09:00')));
    for (const sku of skus) expect(await levels(copy, sku)).toEqual([10, 20, 20]);
    expect(await listed()).toEqual(['P3 closed', 'P2 expected', 'P1 expected']);
    expect(await copy.run(deliveryPage(copy.connection, { after: 'P1', limit: 1 }))).toMatchObject({
      deliveries: [{ deliveryId: 'P2' }],
      next: 'P2',
    });
    await copy.setTime(Date.parse(at('32d 09:00')));
    expect(await listed()).toEqual(['P2 overdue', 'P1 overdue']);
    expect(await levels(copy, 'A')).toEqual([10, 20, 10]);
    expect((await copy.run(verify(copy.connection))).differences).toEqual([]);
  } finally {
    await copy.close();
    rmSync(folder, { recursive: true });
  }
});
