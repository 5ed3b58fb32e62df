import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { importFile } from '../client/import/import-file';
import { toUnits } from '../runtime/codec/quantity';
import { defaults, expectRefusal, path, send } from '../test/support/stock-file';
import { writeWorkbook } from '../test/support/workbook';
import { guardText, unguardText } from './spreadsheet-text';

const FIXTURES = join(__dirname, 'fixtures');

test.each(Object.entries(JSON.parse(readFileSync(join(FIXTURES, 'expected.json'), 'utf8'))))(
  'the sample %s reads with no flags',
  async (name, expected) => {
    const { rows, skus, units, skipped } = await importFile(join(FIXTURES, name), defaults, null);
    expect({ rows, skus, units, skipped: skipped.count }).toEqual(expected);
  },
);

test.each([
  ['Shopify products', "Handle,Variant SKU,Variant Inventory Qty\nmug,'0077,4\nmug,,\n", ['0077 main 4']],
  ['a Shopify recount', 'SKU,Location,On hand (current),On hand (new)\nA,x,5,7\nB,x,5,\n', ['A x 7', 'B x 5']],
  ['Amazon listings', 'item-name\tseller-sku\tquantity\tfulfillment-channel\n12" pan\tA\t3\tDEFAULT\n', ['A main 3']],
  ['Amazon FBA', 'sku\tmfn-fulfillable-quantity\tafn-fulfillable-quantity\nA\t2\t9\n', ['A amazon-fba 9']],
  ['Magento products', 'sku,store_view_code,qty,is_in_stock,min_cart_qty\nA,,7.0000,1,1\nA,de,,,\n', ['A main 7']],
  ['Shopware 6', 'id;parent_id;product_number;active;stock\n1;;SW1;1;8\n', ['SW1 main 8']],
  ['WooCommerce in German', "Artikelnummer,Vorrätig?,Bestand\nA,1,'-2\n", ['A main -2']],
  ['Spanish', 'CÓDIGO;Almacén;Ubicación;Cantidad (uds)\nA;Sur;1;2\nA;Sur;2;3\n', ['A Sur 5']],
  ['German', 'Art.-Nr.;Lagerort;Verfügbar;Bestand\nA;Köln;1;2\n', ['A Köln 2']],
  ['on hand beside others', 'sku,qty,available,on_hand,reserved\nA,1,2,3,4\n', ['A main 3']],
  [
    'a title, a total and a second header',
    'sep=|\nStock, by SKU\n\nsku|qty\nA|1\nsku|qty\nB|2\nTotal|3',
    ['A main 1', 'B main 2'],
  ],
  ['subtotals', 'sku,lager,qty\nA,x,2\nSumme,x,2\nB,y,3\nSumme,y,3\nGesamt,alle,5\n', ['A x 2', 'B y 3']],
  ['a product called Total', 'sku,name,qty\nTOTAL,Yoghurt,3\n', ['TOTAL main 3']],
  [
    'odd SKUs',
    'sku,qty\r" a/b ",1\r__proto__,2\r="007",3\r\'90s,4',
    ["'90s main 4", '007 main 3', '__proto__ main 2', 'a/b main 1'],
  ],
  ['pasted SKUs', 'sku,bin,qty\nCafe\u0301,1,1\n\u200bCaf\u00e9\u00a0,2,1\n', ['Caf\u00e9 main 2']],
  ['bins and repeats', 'sku,bin,qty\nA,1,5\nB,1,1\nA,2,7\nA,1,5\n', ['A main 12', 'B main 1']],
  ['a channel by name and by alias', 'sku,channel,qty\nA,web,4\nA,shop,4\nA,,1\n', ['A main/web 4', 'A main 1']],
])('reads %s', async (_, content, positions) => {
  expect((await send(content)).positions).toEqual(positions);
});

test.each([
  [
    ['1 200', "1'200", '1,200.00', '1,234,567', '12,34,567'],
    [1200, 1200, 1200, 1234567, 1234567],
  ],
  [
    ['1.234', '7,50'],
    [1234, 7.5],
  ],
  [
    ['1.234', '7.50'],
    [1.234, 7.5],
  ],
  [
    ['1,234', '1.234.567'],
    [1.234, 1234567],
  ],
  [
    ['0.500', '−3', '3-', '(3)', '+3', '-0.5', '１２'],
    [0.5, -3, -3, -3, 3, -0.5, 12],
  ],
  [['1', '10+', 'yes', '1-2', '1.2.3', '1 2', '-', '1.23E+05', '0x10', '9'.repeat(14)], [1]],
])('the quantities %j are %j', async (cells, quantities) => {
  const { counts } = await send(`sku;qty\n${cells.map((cell, i) => `S${i};${cell}`).join('\n')}`);
  expect(counts.map(({ quantity }) => toUnits(quantity))).toEqual(quantities);
});

test('a number with an exponent is read if it has all of its units', async () => {
  expect((await send('sku;qty\nA;3.000e+01\nB;1,25E+02\n')).positions).toEqual(['A main 30', 'B main 125']);
});

test('flags settle what the file leaves open', async () => {
  const content = Buffer.from('Nr;Ort;Ist;Menge\n\xc4\x8a;x;1.234;9\n', 'latin1');
  const columns = { skuColumn: 'nr', warehouseColumn: 'Ort', quantityColumn: ['Ist'] };
  const { positions } = await send(content, { columns, encoding: 'windows-1252', decimal: 'comma', channel: 'web' });
  expect(positions).toEqual(['ÄŠ x/web 1234']);
  const twins = await send('sku,warehouse,qty\nA,a1,2\nA,A-1,3\n', { exactNames: true });
  expect(twins.positions).toEqual(['A a1 2', 'A A-1 3']);
  const bins = { columns: { binColumn: 'Location' }, warehouse: 'north' };
  expect((await send('sku,Location,qty\nA,1,2\nA,2,3\n', bins)).positions).toEqual(['A north 5']);
});

test('skipped rows are reported by their lines in the file', async () => {
  const { outcome, positions } = await send(
    'Title\r\n\r\nsku,name,qty\r\nA,"two\r\nlines",5\r\nA,,2.5\r\n,,1\r\nB,,\r\n#N/A,,1\r\nC,,1.0625\r\n',
    { repeats: 'lowest' },
  );
  expect(positions).toEqual(['A main 2.5']);
  expect(outcome.skipped.first).toEqual([
    { line: 4, reason: '"A" is also on line 6, and counts once, at its lowest' },
    { line: 7, reason: 'it has no SKU' },
    { line: 8, reason: 'the quantity is blank' },
    { line: 9, reason: 'a spreadsheet has turned the SKU into "#N/A"; format its column as text' },
    { line: 10, reason: '"C" is left as it is, since 1.0625 has more than three decimals' },
  ]);
});

const MANY = Array.from({ length: 30_000 }, (_, i) => `S${i},1\n`).join('');

test.each([
  ['an ambiguous number', 'sku;qty\nA;5\nB;1.234\n', {}, '"1.234" on line 3 is ambiguous; add --decimal point'],
  ['mixed decimal marks', 'sku;qty\nA;1,5\nB;1.5\nC;1,000\n', {}, 'has both "1,5" on line 2 and "1.5" on line 3'],
  ['no quantity column', 'sku,available\nA,1\n', {}, '--quantity-column. Line 1 has the columns "sku", "available"'],
  ['two quantity columns', 'sku,stock,qty\nA,1,2\n', {}, '"stock", "qty" could each be the quantity column'],
  ['a flag for no column', 'sku,qty\nA,1\n', { columns: { binColumn: 'Lot' } }, 'there is no column "Lot"'],
  ['another encoding', Buffer.from(`sku,qty\n${MANY}\xe9,1\n`, 'latin1'), {}, 'encoding with --encoding'],
  ['an unquoted separator', `sku,qty\n${MANY}B,1,200\n`, {}, 'line 30002 has 3 cells and the header has 2'],
  ['an unclosed quote', 'sku,qty\nA,1\n"B,2\nC,3\n', {}, 'is never closed'],
  ['a quote that swallows rows', 'name\tsku\tqty\n"Big\tA\t1\npan 12"\tB\t2\n', {}, 'a quote on line 2 runs on'],
  ['an unknown channel', 'sku,channel,qty\nA,web,1\nA,ebay,1\n', {}, 'line 3 sets stock aside for the channel "ebay"'],
  [
    'a warehouse spelled two ways',
    'sku,warehouse,qty\nA,main,1\nB,MAIN.,1\n',
    {},
    'on line 3 looks like "main" on line 2',
  ],
  ['a misspelled warehouse', 'sku,qty\nA,1\n', { warehouse: 'leeds' }, 'looks like "Leeds" in the settings'],
  ['no counts', 'sku,qty\nA,\n', { complete: true }, 'no row has both a SKU and a quantity'],
  ['nothing', '', {}, 'it is empty'],
  ['a count from the future', 'sku,qty\nA,1\n', { countedAt: Date.now() + 3_600_000 }, 'in the future'],
  ['a cut-off end, if complete', 'sku,name,qty\nA,a,1\nB,b', { complete: true }, 'line 3, is cut short'],
  ['a lost SKU, if complete', 'sku,qty\nA,1\n5.90123E+12,1\n', { complete: true }, 'line 3 cannot be left out'],
  ['a lost warehouse, if complete', 'sku,warehouse,qty\nA,x,1\nB,,1\n', { complete: true }, 'names no warehouse'],
  ['a writer still at work', 'sku,qty\nA,1\n', { onProgress: () => utimesSync(path, 5, 5) }, 'it changed while'],
])('a file with %s is refused, and nothing is sent', (_, content, options, message) =>
  expectRefusal(content, options, message),
);

describe('a complete snapshot', () => {
  test('declares the distinct positions of each scope, those with no quantity included', async () => {
    const content = 'sku,warehouse,channel,qty\nA,x,,1\nA,x,,1\nB,x,,\nA,x,,\nA,x,web,3\nC,y,,not stocked\n';
    const { positions, counts, ends } = await send(content, { complete: true, countedAt: 1000 });
    expect(positions).toEqual(['A x 1', 'A x/web 3', 'B x null', 'C y null']);
    const [x, web, , y] = counts.map(({ snapshotId }) => snapshotId);
    expect([new Set([x, web, y]).size, counts[2].snapshotId]).toEqual([3, x]);
    expect(ends).toEqual([
      { snapshotId: x, warehouse: 'x', channel: null, rows: 2, countedAt: 1000 },
      { snapshotId: web, warehouse: 'x', channel: 'web', rows: 1, countedAt: 1000 },
      { snapshotId: y, warehouse: 'y', channel: null, rows: 1, countedAt: 1000 },
    ]);
  });

  test("is dated by the file's modification time, and is the same when it is sent again", async () => {
    writeFileSync(path, 'sku,qty\nA,1\n');
    utimesSync(path, 1234, 1234);
    const [first, second] = [await send(null, { complete: true }), await send(null, { complete: true })];
    expect([second.counts, second.ends, first.counts[0].countedAt]).toEqual([first.counts, first.ends, 1_234_000]);
    const other = await send('sku,qty\nA,2\n', { complete: true, countedAt: 1_234_000 });
    expect(other.ends[0].snapshotId).not.toBe(first.ends[0].snapshotId);
  });

  test('is not declared if the log fails half-way', async () => {
    let appends = 0;
    const failing = (log) => ({
      ...log,
      append: (writes) => (++appends === 2 ? Promise.reject(new Error('down')) : log.append(writes)),
    });
    const { problem, counts, ends } = await send(`sku,qty\n${MANY}`, { complete: true }, failing);
    expect([problem, counts.length > 0, ends]).toEqual(['down', true, []]);
  });
});

describe('a workbook', () => {
  const text = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
  const row = (...cells) => `<row>${cells.join('')}</row>`;
  const stock = (name, sku, state = undefined) => ({
    name,
    state,
    rows: [row(text('sku'), text('qty')), row(text(sku), '<c><v>1</v></c>')],
  });

  test('reads as its cells are shown', async () => {
    const styles = `<numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="0 &quot;uds&quot;"/></numFmts>
      <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
      <cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="16"/><xf numFmtId="165"/></cellXfs>`;
    const strings = ['<si><t>SKU</t></si>', '<si><r><t>A&amp;</t></r><r><t>_x0042_</t></r><rPh><t>ei</t></rPh></si>'];
    const rows = [
      '<row r="3"><c r="B3" t="s"><v>0</v></c><c r="AA3" t="str"><v>Qty</v></c></row>',
      '<row r="4"><c r="B4" t="s"><v>1</v></c><c r="AA4"><f>0.7*10</f><v>6.9999999999999991</v></c></row>',
      '<x:row r="5"><x:c r="B5" s="1"><x:v>123</x:v></x:c><x:c r="AA5" s="3"><x:v>1.234</x:v></x:c></x:row>',
      '<row r="6"><c r="B6"><v>5.901234123457E+12</v></c><c r="AA6"><v>2</v></c></row>',
      '<row r="8"><c r="B8"><v>8</v></c><c r="AA8" s="2"><v>46143</v></c></row>',
      '<row r="9"><c r="B9"><v>9</v></c><c r="AA9" t="b"><v>1</v></c></row>',
    ];
    await writeWorkbook(
      path,
      [
        { name: 'Notes', rows: [row(text('Hello'))] },
        { name: 'Stock', rows },
      ],
      strings,
      styles,
    );
    const { positions, outcome } = await send(null);
    expect(positions).toEqual(['00123 main 1.234', '5901234123457 main 2', 'A&B main 7']);
    expect([outcome.sheet, outcome.skipped.first.map(({ line }) => line)]).toEqual(['Stock', [8, 9]]);
  });

  test('with stock on two sheets needs one to be named', async () => {
    await writeWorkbook(path, [stock('Old', 'O', 'hidden'), stock('North', 'N'), stock('South', 'S')]);
    await expectRefusal(null, {}, 'the sheets "North", "South" could each be meant; choose one with --sheet');
    expect((await send(null, { sheet: 'south' })).positions).toEqual(['S main 1']);
  });

  test.each([
    ['unpacks to 200 times its size', Array(300).fill('<row/>'.repeat(10_000)), 'unpacks to over 200 times'],
    ['has a huge text', [`<!--${'x'.repeat(2_000_000)}-->`], 'a text of over'],
    ['is deeply nested', ['<a>'.repeat(100)], 'nested over 64 deep'],
    ['has a cell far outside', [row('<c r="ZZZZZZ1"><v>1</v></c>')], 'outside the sheet'],
    ['uses an entity', [row(text('&lol;'))], 'undefined entity'],
  ])('that %s is refused', async (_, rows, message) => {
    await writeWorkbook(path, [{ name: 'Stock', rows }]);
    await expectRefusal(null, {}, message);
  });

  test('that is cut off is refused', async () => {
    await writeWorkbook(path, [stock('Stock', 'A')]);
    await expectRefusal(readFileSync(path).subarray(0, 500), {}, 'cannot be read as an xlsx workbook');
  });
});

test('guarded text starts no formula, and comes back as it was', () => {
  const texts = fc.string({ unit: fc.constantFrom(...'\'=+-@"07a '), maxLength: 5 });
  fc.assert(
    fc.property(texts, (text) => {
      expect(guardText(text)).not.toMatch(/^\s*[=+\-@]/);
      expect(unguardText(guardText(text))).toBe(text);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
