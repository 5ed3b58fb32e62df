import { approveSnapshot } from '../../client/admin/snapshots';
import { listSnapshots, showSnapshot } from '../../client/queries/snapshots';
import { at, count, end } from '../support/scenario';
import { shops } from './shop';

const open = shops();
const sku = (n) => `S${String(n).padStart(3, '0')}`;
const rows = (length, quantity, time, snapshotId = undefined, more = {}) =>
  Array.from({ length }, (_, n) => count(sku(n), quantity, time, { snapshotId, ...more }));
const raised = async (shop, kind) => (await shop.values('alerts')).filter((it) => it.kind === kind);

test('a snapshot that is held for its row count is surveyed, lists what it would zero, and is marked when superseded', async () => {
  const shop = await open();
  await shop.send(...rows(80, 3, '01:00'));
  await shop.send(...rows(4, 3, '02:00', 'cut'), end('cut', 3, '02:00'));
  await shop.send(...rows(5, 3, '02:00', 'cut'));
  const [held] = await shop.call(showSnapshot, { snapshotId: 'cut' });
  expect(held).toMatchObject({ state: 'held', omitted: 75, stocked: 80, supersededBy: null });
  expect(held.wouldZero).toEqual(Array.from({ length: 75 }, (_, n) => ({ sku: sku(n + 5), units: 3 })));

  await shop.send(...rows(80, 3, '03:00', 'whole'), end('whole', 80, '03:00'));
  expect(await shop.call(listSnapshots, { limit: 1 })).toMatchObject([{ snapshotId: 'cut', supersededBy: 'whole' }]);
  await shop.call(approveSnapshot, { snapshotId: 'cut', by: 'ops', reason: 'by mistake' });
  expect(await shop.call(listSnapshots, { snapshotId: 'cut' })).toMatchObject([{ state: 'applied', zeroed: 0 }]);
});

test('the brake is a setting', async () => {
  const shop = await open({ snapshots: { brake: { positions: 1, percent: 10 } } });
  await shop.send(...rows(10, 3, '01:00'));
  await shop.send(...rows(9, 3, '02:00', 'one'), end('one', 9, '02:00'));
  await shop.send(...rows(7, 3, '03:00', 'two'), end('two', 7, '03:00'));
  const states = (await shop.call(listSnapshots)).map(({ snapshotId, state }) => `${snapshotId} ${state}`);
  expect(states).toEqual(['two held', 'one applied']);
});

test.each([
  ['all zeros', 5, [...rows(5, 0, '02:00', 's')], ['set 5 of 5 stocked positions to zero']],
  ['zeros past the brake', 60, [...rows(25, 0, '02:00', 's'), end('s', 25, '02:00')], ['set 25 of 60 stocked']],
  ['a list of what has sold out', 100, rows(25, 0, '02:00', 's'), []],
  ['no quantities', 5, rows(5, undefined, '02:00', 's'), ['none of its 5 rows has a quantity']],
  ['one blank row and an end', 1, [...rows(1, undefined, '02:00', 's'), end('s', 1, '02:00')], ['none of its 1']],
  ['some quantities', 5, [...rows(1, 3, '02:00', 's'), ...rows(5, undefined, '02:00', 's')], []],
])('a streamed snapshot with %s, of %i stocked SKUs', async (_, stocked, events, expected) => {
  const shop = await open();
  await shop.send(...rows(stocked, 3, '01:00'));
  await shop.send(...events);
  await shop.send(...events);
  const messages = (await raised(shop, 'snapshot_suspect')).map(({ message }) => message);
  expect(messages).toEqual(expected.map((part) => expect.stringContaining(part)));
});

test("a warehouse's snapshots raise one alert a day for their drift, and each lists its own SKUs", async () => {
  const shop = await open();
  const w2 = { warehouse: 'w2' };
  await shop.send(...rows(30, 50, '01:00'), ...rows(2, 50, '01:00', undefined, w2));
  await shop.send(...rows(30, 40, '02:00', 'first'));
  await shop.send(...rows(2, 30, '03:00', 'second'), ...rows(2, 30, '03:00', 'second', w2));
  await shop.setTime(Date.parse(at('1d 23:01')));
  await shop.send(...rows(3, 20, '1d 03:00', 'third'));
  const about = (await raised(shop, 'count_drift')).map(({ snapshotId, warehouse }) => `${snapshotId} ${warehouse}`);
  expect(about).toEqual(['first w1', 'second w2', 'third w1']);
  const second = (await shop.call(showSnapshot, { snapshotId: 'second' })).find((it) => it.warehouse === 'w1');
  expect([second.drifted, second.drift]).toEqual([2, [0, 1].map((n) => ({ sku: sku(n), level: 30, book: 40 }))]);
});
