import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Reports } from '../../connectors/kit/reports';
import { Sandbox } from '../../sandbox/sandbox';
import { loadServices, SERVICE_NAMES } from '../../services/hosting';
import { shops } from '../../test/stock/shop';
import { at, catalog, count, delivery, end, move, order, send } from '../../test/support/scenario';
import { listActions } from '../actions/actions';
import { backup } from '../admin/backup/backup';
import { restore } from '../admin/backup/restore';
import { closeDelivery, rescheduleDelivery } from '../admin/deliveries';
import { adjustStock, countStock, republish } from '../admin/repairs';
import { publishedSettings } from '../admin/settings';
import { discardSnapshot, undoSnapshot } from '../admin/snapshots';
import { discardDeadLetters } from '../dead-letters/dead-letters';
import { deliveryOf } from '../queries/deliveries';
import { releaseOrder, resolveDoubt } from '../queries/orders';
import { acknowledge, readAttention } from './attention';

const open = shops();
const ANN = { by: 'ann', reason: 'I looked' };
const many = (length, prefix) => Array.from({ length }, (_, index) => `${prefix}${index}`);
const place = (id, sku, units, time = '02:00') => order('placed', id, time, [[sku, units, 'L']]);
const ack = (channel, more) =>
  send('channel.acks', { channel, sku: 'A', version: 2, causedAt: at('22:00'), appliedAt: at('22:00'), ...more });

async function inTurn(shop, ...events) {
  for (const event of events) await shop.send(...[event].flat());
}

async function read(shop, options = {}) {
  const settings = await shop.run(publishedSettings(shop.connection));
  return shop.run(readAttention(shop.connection, settings, { limit: 20, ...options }));
}

const itemsOf = async (shop, options?) => (await read(shop, options)).groups.flatMap(({ items }) => items);
const listed = async (shop, options?) =>
  (await itemsOf(shop, options)).map(
    (it) => `${it.kind} ${it.subject}${it.acknowledged ? ` (${it.acknowledged.by})` : ''}`,
  );

async function acknowledgeAll(shop, items?) {
  const settings = await shop.run(publishedSettings(shop.connection));
  return shop.call(acknowledge, settings, { items: items ?? (await itemsOf(shop)), ...ANN });
}

const oversell = (sku, short) => [count(sku, 10, '01:00'), place(sku, sku, 10), move('lost', sku, -short, '03:00')];

test('each kind is listed, worst first, and clears when its cause does; and each remedy is on record', async () => {
  const shop = await open();
  const feed = many(12, 'F');
  const w3 = { warehouse: 'w3' };
  await inTurn(
    shop,
    count('bad', 1, '9d 01:00'),
    delivery('expected', 'PO', '01:00', [['P', 7]], { dueAt: '2026-02-01T00:00:00Z' }),
    feed.map((sku) => count(sku, 9, '01:00', w3)),
    feed.map((sku) => place(sku, sku, 2)),
    feed.map((sku) => move('pick', sku, -2, '03:00', w3)),
    feed.map((sku) => order('shipped', sku, '04:00')),
    ack('amazon', { appliedAt: new Date(Date.parse(at('22:00')) + 200_000).toISOString() }),
    many(30, 'W').map((sku) => count(sku, 5, '01:00', { warehouse: 'w2' })),
    [count('W0', 5, '05:00', { warehouse: 'w2', snapshotId: 'night' }), end('night', 1, '05:00', { warehouse: 'w2' })],
    place('U', 'mug-1', 3),
    ...[count('D', 20, '01:00'), place('X', 'D', 10), count('D', 10, '03:00'), place('Y', 'D', 1, '03:30')],
    ...[count('R', 0, '01:00'), place('Z', 'R', 4)],
    ...[count('A', 10, '01:00'), place('A', 'A', 10), move('lost', 'A', -3, '03:00')],
  );
  const reports = new Reports(shop.connection, 'web');
  reports.alert('oversold', 'cancel and refund 4 of R by hand', { orderId: 'Z', sku: 'R' });
  await shop.run(reports.flush());
  const items = await itemsOf(shop);
  expect(items.map(({ kind, subject, message }) => [kind, subject, message])).toEqual([
    ['oversold', 'A', '3 short of its 10 reserved'],
    ['oversold', 'D', '1 short of its 11 reserved'],
    ['to_cancel', 'web/Z', 'cancel and refund 4 of R by hand'],
    ['in_doubt', 'web/Y', 'line L wants 1 of D, which may or may not be on the shelf'],
    ['unmatched', 'mug-1', '3 ordered, and no warehouse has reported it'],
    ['snapshot', 'night', expect.stringMatching(/^held in w2: .*29/)],
    ['channel', 'amazon', expect.stringMatching(/^a change takes up to 2\d\d s to reach it/)],
    ['feed_mismatch', 'w3', expect.stringContaining('seems to take orders off its own stock')],
    ['overdue', 'PO', '7 of its units have not arrived in w1, and are off sale'],
    ['dead_letters', '1 from stock.snapshots', expect.any(String)],
  ]);

  await shop.call(countStock, { sku: 'A', quantity: 10, ...ANN });
  await shop.call(resolveDoubt, 'reject', { channel: 'web', orderId: 'Y', ...ANN });
  await shop.call(discardSnapshot, { snapshotId: 'night', ...ANN });
  await shop.call(rescheduleDelivery, { deliveryId: 'PO', dueAt: Date.parse(at('5d 00:00')), ...ANN });
  await shop.call(discardDeadLetters, ANN);
  await shop.send(order('cancelled', 'Z', '22:00'), catalog('mug-1', { sameAs: 'W0' }));
  await shop.configure({ channels: { web: {} }, warehouses: { w3: { reportsPicks: true } } });
  expect(await listed(shop)).toEqual([]);
  expect(await shop.call(deliveryOf, 'PO')).toMatchObject({ status: 'expected', incoming: 7, dueAt: at('5d 00:00') });

  expect(await shop.call(closeDelivery, { deliveryId: 'PO', ...ANN })).toMatchObject({ status: 'closed', incoming: 0 });
  for (const _ of [1, 2]) await shop.call(adjustStock, { sku: 'A', delta: -0.5, id: 'once', ...ANN });
  await shop.call(releaseOrder, { channel: 'web', orderId: 'A', ...ANN });
  await shop.call(undoSnapshot, { snapshotId: 'night', ...ANN });
  await shop.call(republish, { sku: 'A', ...ANN });
  const first = await shop.call(listActions, { text: 'LOOKED', limit: 4 });
  const rest = await shop.call(listActions, { text: 'LOOKED', limit: 20, after: first.next });
  expect(
    [...first.actions, ...rest.actions].reverse().map(({ by, action, subject }) => `${by} ${action} ${subject}`),
  ).toEqual([
    'ann count A',
    'ann reject web/Y',
    'ann discard_snapshot night',
    'ann reschedule_delivery PO',
    'ann discard_letters 1 from stock.snapshots',
    'ann close_delivery PO',
    'ann adjust A',
    'ann release web/A',
    'ann undo_snapshot night',
    'ann republish A',
  ]);
});

test('a flood of one kind hides no other, and a service that is down takes only its own kinds', async () => {
  const shop = await open();
  await inTurn(
    shop,
    ...oversell('A', 1),
    many(510, 'U').map((sku) => place(sku, sku, 1)),
    count('bad', 1, '9d 01:00'),
  );
  const summary = async () =>
    (await read(shop, { limit: 2 })).groups
      .filter(({ open, unavailable }) => open > 0 || unavailable)
      .map(({ kind, open, more, items, unavailable }) => [kind, unavailable ?? [open, more, items.length]]);
  const letters = ['dead_letters', [1, false, 1]];
  expect(await summary()).toEqual([['oversold', [1, false, 1]], ['unmatched', [500, true, 2]], letters]);
  await shop.stopServices('search');
  const down = 'no search service is running';
  expect(await summary()).toEqual([['oversold', down], ['unmatched', down], letters]);
});

test('an acknowledged item comes back if it gets worse, or if it recurs while nobody looks', async () => {
  const shop = await open();
  await inTurn(shop, ...['A', 'B', 'C', 'D'].flatMap((sku) => oversell(sku, 3)));
  const seen = await itemsOf(shop);
  await shop.send(move('before', 'D', -1, '04:00'));
  await acknowledgeAll(shop, seen);
  expect(await listed(shop)).toEqual(['oversold D', 'oversold A (ann)', 'oversold B (ann)', 'oversold C (ann)']);
  await inTurn(shop, move('better', 'A', 1, '05:00'), move('worse', 'B', -2, '05:00'));
  await inTurn(shop, move('restock', 'C', 3, '05:00'), move('again', 'C', -1, '06:00'));
  expect(await listed(shop)).toEqual(['oversold B', 'oversold D', 'oversold C', 'oversold A (ann)']);
  await expect(acknowledgeAll(shop, [{ id: 'gone' }])).rejects.toMatchObject({ code: 'not_found' });
});

test('acknowledged letters come back with a new one, and a channel when it gets worse or after a day', async () => {
  const shop = await open();
  const slow = { causedAt: at('21:55') };
  await inTurn(shop, count('bad', 1, '9d 01:00'), ack('web', slow), ack('amazon', slow));
  await acknowledgeAll(shop);
  expect((await read(shop)).open).toBe(0);
  await inTurn(shop, count('bad', 2, '9d 01:00'), ack('web', { error: 'token expired' }));
  expect(await listed(shop)).toEqual(['channel web', 'channel amazon (ann)', 'dead_letters 2 from stock.snapshots']);
  expect((await itemsOf(shop))[0].message).toMatch(/^it refused a figure: token expired; /);
  await shop.setTime(Date.parse(at('1d 23:30')));
  expect(await listed(shop, { kind: 'channel' })).toEqual(['channel web', 'channel amazon']);
});

test('a backup keeps acknowledgements', async () => {
  const shop = await open();
  await inTurn(shop, ...oversell('A', 3));
  await acknowledgeAll(shop);
  const [folder, services] = [mkdtempSync(join(tmpdir(), 'attention-')), await loadServices(SERVICE_NAMES)];
  const restored = new Sandbox({ now: shop.clock.now() });
  try {
    await shop.call(backup, services, join(folder, 'backup'), 60_000);
    await restored.run(restore(restored.connection, services, join(folder, 'backup'), 3));
    await restored.startAll();
    expect(await listed(restored)).toEqual(['oversold A (ann)']);
  } finally {
    await restored.close();
    rmSync(folder, { recursive: true });
  }
});
