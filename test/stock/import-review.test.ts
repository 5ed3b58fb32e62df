import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { importInto } from '../../cli/import/run';
import { summarise } from '../../cli/import/summary';
import { publishedSettings } from '../../client/admin/settings';
import { undoSnapshot } from '../../client/admin/snapshots';
import { at, count, move } from '../support/scenario';
import { shops } from './shop';

const open = shops();
const dir = mkdtempSync(join(tmpdir(), 'stockline-review-'));
afterAll(() => rmSync(dir, { recursive: true }));

/** Imports a file of SKUs S0, S1 and so on with these quantities. */
async function send(shop, quantities, time, flags = {}) {
  const file = join(dir, 'stock.csv');
  writeFileSync(file, `SKU,Qty\n${quantities.map((quantity, n) => `S${n},${quantity}\n`).join('')}`);
  const options = { warehouse: 'w1', countedAt: Date.parse(at(time)), ...flags };
  const imported = await shop.call(async (connection) =>
    importInto({ connection, settings: await publishedSettings(connection) }, file, options),
  );
  const { id, objections } = imported.review;
  expect(imported.snapshots.length > 0).toBe(objections.length === 0 && !options.dryRun);
  return { id, objections: objections.join('\n'), summary: summarise(imported, options).join('\n') };
}
const times = (length, quantity) => Array(length).fill(quantity);
const units = async (shop) => Object.values((await shop.report()).stock).reduce((sum, it) => sum + it.onHand, 0);

test('an import shows what would change, and a dry run changes nothing', async () => {
  const shop = await open();
  await send(shop, [5, 5, 5, 5], '01:00');
  await shop.send(move('e', 'S1', -1, '03:00'), count('GONE', 2, '01:00'), count('S3', 6, '03:00'));
  const { summary } = await send(shop, [25, 3, 0, 9, 1], '02:00', { complete: true, dryRun: true });
  expect(summary.slice(summary.indexOf('Against'))).toBe(`Against the book:
  2 positions up, by 21 units
  2 positions down, by 7 units
  1 position down to zero
  1 position left out, and so counted as zero
  1 position new to the book
  1 position counted since, and so unchanged
  1 position moved since, where the count is discarded as stale (see the setting staleCounts)
Largest changes:
  "S0" in "w1": from 5 to 25
  "S2" in "w1": from 5 to 0
  "S1" in "w1": from 4 to 2
Dry run: would send 5 positions of 5 SKUs, with 38 units.`);
  expect(await units(shop)).toBe(22);
});

test('a file that zeroes past the brake needs --yes, whether by its zeros or by what it leaves out', async () => {
  const shop = await open();
  await send(shop, times(100, 1), '01:00');
  expect((await send(shop, times(100, 0), '02:00')).objections).toContain('zero 100 of the 100 stocked positions');
  const both = [...times(16, 0), ...times(69, 1)];
  expect((await send(shop, both, '02:00', { complete: true })).objections).toContain('zero 31 of the 100');
  expect(await units(shop)).toBe(100);
  expect((await send(shop, times(25, 0), '02:00')).objections).toBe('');
  await send(shop, times(100, 0), '03:00', { yes: true });
  expect(await units(shop)).toBe(0);
});

test('the same file may be sent again, but not under a new date, nor one that is older than the book', async () => {
  const shop = await open();
  const { id } = await send(shop, [5, 5, 5], '02:00');
  await shop.send(move('sale', 'S0', -2, '03:00'));
  expect((await send(shop, [5, 5, 5], '04:00')).objections).toContain('the same file as last time under a new date');
  expect((await send(shop, [5, 5, 5], '02:00', { complete: true })).objections).toBe('');
  expect((await send(shop, [7, 7, 7], '01:00', { yes: true })).objections).toContain('all of its counts are older');
  expect((await send(shop, [7, 7, 7, 7], '01:00')).objections).toContain('3 of its 4 counts are older');
  expect(await units(shop)).toBe(13);
  await send(shop, [1, 1, 1], '05:00');
  expect(await send(shop, [5, 5, 5], '02:00')).toMatchObject({ id, objections: '' });
  expect(await units(shop)).toBe(3);
});

test('a warehouse is not opened by default or by a look-alike beside those that exist', async () => {
  const shop = await open();
  await send(shop, [50], '01:00', { warehouse: '3pl' });
  const unnamed = { warehouse: undefined };
  expect((await send(shop, [50], '02:00', unnamed)).objections).toContain('open the warehouse "main" beside "3pl"');
  expect((await send(shop, [50], '02:00', { warehouse: '3PL' })).objections).toContain('which looks like "3pl"');
  await send(shop, [7], '02:00', { warehouse: 'main' });
  await send(shop, [8], '03:00', unnamed);
  expect(await units(shop)).toBe(58);
});

test('an import is undone by its id, and can then be sent again', async () => {
  const shop = await open();
  await send(shop, [5, 5], '01:00');
  const { id } = await send(shop, [9, 9], '03:00');
  await shop.call(undoSnapshot, { snapshotId: id, by: 'ops', reason: 'the wrong file' });
  expect(await units(shop)).toBe(10);
  await send(shop, [6, 6], '02:00');
  expect(await units(shop)).toBe(12);
  expect((await send(shop, [9, 9], '03:00')).id).not.toBe(id);
  expect(await units(shop)).toBe(18);
});

test('a file still queues while the ledger is down, and says that it was not compared', async () => {
  const shop = await open();
  await shop.stopServices('ledger');
  expect((await send(shop, [5], '01:00')).summary).toContain('Not compared with the book: the ledger service is not');
  await shop.startServices('ledger');
  expect(await units(shop)).toBe(5);
});
