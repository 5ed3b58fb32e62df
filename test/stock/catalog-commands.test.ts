import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { importCatalog } from '../../cli/import/catalog';
import { removeSku } from '../../client/admin/remove-sku';
import { verify } from '../../client/admin/verify';
import { allEntries, catalogEntry, catalogPage, waitingSkus } from '../../client/queries/catalog';
import { allRows } from '../../client/queries/pages';
import { unmatchedSkus } from '../../client/queries/unmatched';
import { readComponents, writeComponents } from '../../stock-files/catalog/lists';
import { catalog, count, kit, level, move, order } from '../support/scenario';
import { writeWorkbook } from '../support/workbook';
import { shops } from './shop';

const openShop = shops();
const dir = mkdtempSync(join(tmpdir(), 'catalog-'));
afterAll(() => rmSync(dir, { recursive: true }));

function importText(shop, text, flags = {}) {
  writeFileSync(join(dir, 'file.csv'), text);
  return shop
    ? withTime(shop, importCatalog(shop.connection, join(dir, 'file.csv'), flags))
    : importCatalog(null, join(dir, 'file.csv'), flags);
}

/** Keeps the virtual clock going for work that also waits for a real file. */
async function withTime(shop, work) {
  let done = false;
  const result = work.finally(() => {
    done = true;
  });
  result.catch(() => {});
  while (!done) {
    await shop.clock.advance(10);
    await new Promise(setImmediate);
  }
  await shop.settle();
  return result;
}

const skusOf = async (shop) => (await shop.call((connection) => allRows(allEntries(connection)))).map(({ sku }) => sku);

describe('skus import', () => {
  test('changes only the columns that the file has, and a blank cell clears its field', async () => {
    const shop = await openShop();
    const mug = { name: 'Mug', lowStock: 2.5, channels: ['web'], buffer: { minUnits: 1, percent: 5 } };
    await shop.send(catalog('MUG', mug), count('MUG', 6, '01:00'), count('TEA', 7, '01:00'));
    const file =
      'SKU,Components,Same as,Buffer percent,Price\nMUG,,,,3\nSET,MUG:1; 2 x TEA,,,9\nAMZ-7,,MUG,,3\nTEA,,,,2\n';
    expect((await importText(shop, file, { dryRun: true })).plan).toMatchObject({ unchanged: 1, unknown: [] });
    expect(await skusOf(shop)).toEqual(['MUG', 'TEA']);

    expect(await importText(shop, file)).toMatchObject({ skipped: [], refused: [] });
    expect(await shop.call(catalogEntry, 'MUG')).toMatchObject({ ...mug, buffer: { minUnits: 1, percent: null } });
    expect((await shop.report()).stock).toMatchObject({ SET: level(0, 0, 3), 'AMZ-7': level(0, 0, 5) });
    expect((await importText(shop, file)).plan).toMatchObject({ entries: [], unchanged: 4 });
    expect(await shop.call(catalogPage, { after: 'AMZ-7', limit: 2 })).toMatchObject({
      entries: [{ sku: 'MUG' }, { sku: 'SET' }],
      next: 'SET',
    });
  });

  test('names the record of a cycle that is refused, and a part that nobody knows', async () => {
    const shop = await openShop();
    await shop.send(kit('A', [['B', 1]]));
    expect(await importText(shop, 'sku,components\nB,A\nC,TYPO:2\n')).toMatchObject({
      refused: ['B'],
      plan: { unknown: ['TYPO'] },
    });
  });

  test('reads a workbook, whose codes and quantities may be numbers', async () => {
    const cell = (value) =>
      typeof value === 'number' ? `<c><v>${value}</v></c>` : `<c t="inlineStr"><is><t>${value}</t></is></c>`;
    const table = [['Kits for the spring'], ['Kit', 'Part', 'Quantity'], ['SET', 40012, 6], ['SET', 'ROPE', 0.1 + 0.2]];
    const rows = table.map((row) => `<row>${row.map(cell).join('')}</row>`);
    await writeWorkbook(join(dir, 'kits.xlsx'), [{ name: 'Kits', rows }]);
    const shop = await openShop();
    await withTime(shop, importCatalog(shop.connection, join(dir, 'kits.xlsx'), {}));
    expect((await shop.call(catalogEntry, 'SET')).components).toEqual([
      { sku: '40012', quantity: 6 },
      { sku: 'ROPE', quantity: 0.3 },
    ]);
  });

  test('reads a row for each part, with the decimal mark that the file shows', async () => {
    const { plan } = await importText(null, 'Kit;Name;Part;Qty\nSET;Set;ROPE;1,250\nPACK;;MUG;6\nSET;;TAPE;0,5\n');
    expect(plan.entries.map(({ entry }) => entry)).toMatchObject([
      {
        sku: 'SET',
        name: 'Set',
        components: [
          { sku: 'ROPE', quantity: 1.25 },
          { sku: 'TAPE', quantity: 0.5 },
        ],
      },
      { sku: 'PACK', components: [{ sku: 'MUG', quantity: 6 }] },
    ]);
  });

  test.each([
    ['kit,part,qty\nSET,A,1\nSET,B,\n', 'needs both a part and its quantity'],
    ['kit,part,qty\nSET,A,1\nSET,A,1\n', 'lists the part "A" again'],
    ['sku,components\nSET,A:0\n', 'must be above 0'],
    ['sku,components\nSET,A:0.0005\n', 'three decimals'],
    ['sku,components\nSET,A; B (2)\n', '"B (2)" cannot be read'],
    ['sku,components,same as\nSET,A,B\n', 'contradict'],
    ['sku,same as\nSET,A\nSET,B\n', 'line 3 says otherwise'],
    ['sku,tracked\nSET,maybe\n', 'yes or no'],
    ['sku,same as\nSET,5.9E+12\n', 'a spreadsheet has turned'],
  ])('leaves the SKU of %j as it is', async (text, reason) => {
    expect(await importText(null, text)).toMatchObject({
      plan: { entries: [] },
      skipped: [{ line: 2, reason: expect.stringContaining(reason) }],
    });
  });

  test.each([
    ['kit,part,qty\nSET,A,1\n,B,1\n', 'line 3 has a part, but it names no SKU'],
    ['kit,part,qty\nSET,A,1\nSet,B,1\n', '"Set" on line 3 looks like "SET"'],
    ['kit,part,amount\nSET,A,6\n', '--quantity-column'],
    ['sku,components\nSET,A:1,B:2\n', 'more cells than the header'],
    ['sku,components\nSET,A:1.250\n', 'is ambiguous'],
  ])('refuses %j', (text, message) => expect(importText(null, text)).rejects.toThrow(message));

  test.each([[{ sku: 'MUG-1', quantity: 2.5 }], [{ sku: 'a;b: 2 x', quantity: 1.125 }]])(
    'reads back %j as the list writes it',
    (part) => {
      expect(readComponents(writeComponents([part, part]), Number)).toEqual([part, part]);
    },
  );
});

test('unmatched SKUs are listed with their likeliest match, until they are mapped', async () => {
  const shop = await openShop();
  await shop.send(
    ...['MUG-01', 'MUG-10', 'TEAPOT', 'LAMP'].map((sku) => count(sku, 9, '01:00')),
    kit('SET', [['TEAPTO', 1]]),
    catalog('NEW'),
  );
  await shop.send(
    order('placed', 'X', '02:00', [
      ['mug 1', 3],
      ['SOFA', 1],
    ]),
    order('shipped', 'Y', '02:00', [['AMZ-LAMP', 2]]),
  );
  expect(await shop.call(unmatchedSkus, { limit: 9 })).toMatchObject({
    total: 4,
    skus: [
      { sku: 'mug 1', reserved: 3, channels: ['web'], likeliest: 'MUG-01' },
      { sku: 'AMZ-LAMP', shipped: 2, likeliest: 'LAMP' },
      { sku: 'SOFA', likeliest: null },
      { sku: 'TEAPTO', isPart: true, likeliest: 'TEAPOT' },
    ],
  });
  await shop.send(catalog('mug 1', { sameAs: 'MUG-01' }));
  expect(await shop.call(unmatchedSkus, { limit: 1 })).toMatchObject({ total: 3, skus: [{ sku: 'AMZ-LAMP' }] });
});

describe('skus remove', () => {
  const ANN = { by: 'ann', reason: 'a typo' };

  test('takes an empty SKU out of every list, until an event brings it back', async () => {
    const shop = await openShop();
    await shop.send(
      count('A', 0, '01:00'),
      count('B', 4, '01:00'),
      kit('SET', [['A', 1]]),
      catalog('ALIAS', { sameAs: 'B' }),
    );
    await expect(shop.call(removeSku, { sku: 'B', ...ANN })).rejects.toThrow('it has 4 on hand in w1');
    await expect(shop.call(removeSku, { sku: 'A', ...ANN })).rejects.toThrow('first change or remove "SET"');
    for (const sku of ['SET', 'A', 'ALIAS']) await shop.call(removeSku, { sku, ...ANN });
    await expect(shop.call(removeSku, { sku: 'A', ...ANN })).rejects.toThrow('there is no SKU');
    expect(await skusOf(shop)).toEqual(['B']);
    expect(Object.keys((await shop.report()).stock)).toEqual(['B']);
    expect((await shop.values('availability.web')).findLast(({ sku }) => sku === 'ALIAS').available).toBe(0);
    expect((await shop.call(verify)).differences).toEqual([]);

    await shop.send(move('e1', 'A', 3, '02:00'), kit('SET', [['B', 2]]));
    expect(await skusOf(shop)).toEqual(['A', 'B', 'SET']);
    expect((await shop.report()).stock).toMatchObject({ A: level(3, 0, 3), SET: level(0, 0, 2) });
  });

  test('under catalog-only, a SKU stops waiting, and waits again once it has stock', async () => {
    const shop = await openShop({ newSkus: 'catalog-only' });
    await shop.send(count('A', 0, '01:00'));
    await shop.call(removeSku, { sku: 'A', ...ANN });
    expect(await shop.call(waitingSkus, 9)).toEqual([]);
    await shop.send(count('A', 2, '02:00'));
    expect(await shop.call(waitingSkus, 9)).toMatchObject([{ sku: 'A' }]);
    expect((await shop.report()).stock).toMatchObject({ A: level(2, 0, 0) });
  });
});
