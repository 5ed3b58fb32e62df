import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { backup } from '../../client/admin/backup/backup';
import { restore } from '../../client/admin/backup/restore';
import { allRows } from '../../client/queries/pages';
import { readTopic } from '../../client/topics/read-topic';
import { readAll } from '../../runtime/log/read';
import { Sandbox } from '../../sandbox/sandbox';
import { shops } from '../../test/stock/shop';
import { changelog, entry } from '../../test/support/changelog-rig';
import { at, count, move, order } from '../../test/support/scenario';
import { loadServices, SERVICE_NAMES } from '../hosting';
import { EntryIds, entriesOf } from './entry-ids';

const open = shops();
const shown = (entries) => entries.map((e) => `${e.type} ${e.onHandChange} ${e.reservedChange} ${e.movement}`);

test('the setting publishes earlier history too, stops, and goes on from there; a restore keeps the ids', async () => {
  const shop = await open();
  await shop.send(count('A', 7.5, '01:00'));
  await shop.send(order('placed', 'X', '02:00', [['A', 2]]));
  expect(await shop.values('ledger.entries')).toEqual([]);
  expect(await shop.run(shop.connection.log.members('stockline-changelog-entries'))).toEqual([]);

  await shop.configure({ publishEntries: true });
  await shop.send(order('shipped', 'X', '03:00'));
  await shop.configure({});
  await shop.send(move('m', 'A', -0.25, '04:00'));
  const sent = ['ADJUST 7.5 0 counted', 'RESERVE 0 2 null', 'FULFILL -2 -2 shipped'];
  expect(shown(await shop.values('ledger.entries'))).toEqual(sent);

  await shop.configure({ publishEntries: true });
  const published = await shop.values('ledger.entries');
  expect(shown(published)).toEqual([...sent, 'ADJUST -0.25 0 adjusted']);

  const dir = mkdtempSync(join(tmpdir(), 'stockline-entries-'));
  const copy = new Sandbox({ now: Date.parse(at('1d 09:00')) });
  try {
    const services = await loadServices(SERVICE_NAMES);
    await shop.call(backup, services, join(dir, 'backup'), 60_000);
    await copy.run(restore(copy.connection, services, join(dir, 'backup'), 5));
    await copy.startAll();
    const again = await copy.run(allRows(readTopic(copy.connection, 'ledger.entries')));
    expect(again.map(({ value }) => value)).toEqual(published);
  } finally {
    await copy.close();
    rmSync(dir, { recursive: true });
  }
});

test('entries that say the same have ids of their own, wherever reading resumes', async () => {
  const rig = await changelog();
  for (let pack = 0; pack < 9; pack++) await rig.book([entry({ bookedAt: Math.sign(pack) }), entry({ bookedAt: 1 })]);
  const records = [];
  for await (const page of readAll(rig, 'ledger.changes', 0)) records.push(...page.records);
  const idsFrom = async (index) => {
    const ids = await EntryIds.before(rig, 0, records[index]);
    return [...entriesOf(records.slice(index))].map((each) => ids.next(each));
  };

  const all = await idsFrom(0);
  expect([new Set(all).size, all[0]]).toEqual([18, '558d0dd3dc502846ea08bbf22ea93f1e']);
  for (const index of records.keys()) expect(await idsFrom(index)).toEqual(all.slice(2 * index));
});
