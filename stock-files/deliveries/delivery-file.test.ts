import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseSettings } from '../../domain/settings';
import { formatQuantity } from '../../runtime/codec/quantity';
import { writeWorkbook } from '../../test/support/workbook';
import { readDeliveryFile } from './delivery-file';

const folder = mkdtempSync(join(tmpdir(), 'stockline-deliveries-'));
const path = join(folder, 'deliveries');
afterAll(() => rmSync(folder, { recursive: true }));

const settings = parseSettings({ timeZone: 'Europe/Warsaw', warehouses: { leeds: { aliases: ['LDS'] } } });
const defaults = { type: 'expected', id: 'PO', to: 'leeds' };

async function read(text, options = {}) {
  if (text !== null) writeFileSync(path, text);
  const deliveries = await readDeliveryFile(path, { ...defaults, ...options }, settings);
  return deliveries.map(({ deliveryId, from, to, dueAt, lines }) => {
    const listed = lines.map(({ sku, quantity }) => `${formatQuantity(quantity)} ${sku}`);
    return [deliveryId, from, to, dueAt && new Date(dueAt).toISOString(), ...listed].filter(Boolean).join(' ');
  });
}

test.each([
  [
    'several orders, and a SKU on two rows',
    'PO Number,SKU,Qty,Warehouse\n1,A,2,LDS\n2,007,3,cork\n1,A,0.5,leeds\n',
    {},
    ['1 leeds 2.5 A', '2 cork 3 007'],
  ],
  ['a title, a total and semicolons', 'Open orders\n\nSKU;Qty\nA;1,5\nTotal;1,5\n', {}, ['PO leeds 1.5 A']],
  ['what was ordered', 'SKU,Qty ordered,Qty received\nA,9,4\n', {}, ['PO leeds 9 A']],
  ['what was received', 'SKU,Qty ordered,Qty received\nA,9,4\n', { type: 'received' }, ['PO leeds 4 A']],
  ['a transfer', 'Transfer,From,To,SKU,Units\nT,LDS,cork,A,1\n', {}, ['T leeds cork 1 A']],
  [
    'the latest date, whose order another shows',
    'SKU,Qty,ETA\nA,1,03/04/2026\nB,1,13/03/2026\n',
    {},
    ['PO leeds 2026-04-02T22:00:00.000Z 1 A 1 B'],
  ],
  [
    'a date in a stated order',
    'SKU,Qty,ETA\nA,1,3/4/26 2:30 PM\n',
    { dates: 'mdy' },
    ['PO leeds 2026-03-04T13:30:00.000Z 1 A'],
  ],
  [
    'a named month',
    'SKU,Qty,ETA\nA,1,"Mar 4, 2026"\nB,1,4-Mar-26\n',
    {},
    ['PO leeds 2026-03-03T23:00:00.000Z 1 A 1 B'],
  ],
  ['no date where a row has none', 'SKU,Qty,ETA\nA,1,2026-03-04\nB,1,\n', {}, ['PO leeds 1 A 1 B']],
])('it reads %s', async (_name, text, options, expected) => {
  expect(await read(text, options)).toEqual(expected);
});

test.each([
  ['SKU,Qty\nA,1\nB,\nC,-1\n,4\n', {}, /line 3: the quantity "" .*line 5: it names no SKU.*line 4: .*negative/s],
  ['SKU,Qty,ETA\nA,1,03/04/2026\n', {}, '--dates'],
  ['SKU,Qty,ETA\nA,1,soon\n', {}, 'line 2: "soon" is not a date'],
  ['SKU,Qty\nA,1.250\n', {}, '--decimal'],
  ['SKU,Qty\nA,1\n', { id: undefined }, '--id'],
  ['SKU,Qty\nA,1\n', { from: 'LDS' }, 'the same warehouse'],
  ['SKU,Qty,To\nA,1,Leeds\n', {}, 'looks like "leeds"'],
  ['SKU,Qty,To\nA,1,leeds\nB,1,cork\n', {}, 'line 3: "PO" goes to "cork" here, and to "leeds" on line 2'],
  ['SKU,Qty\n', {}, 'no rows'],
])('it refuses %j with %j', async (text, options, message) => {
  await expect(read(text, options)).rejects.toThrow(message);
});

test("it reads a workbook's dates", async () => {
  const text = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
  const rows = [
    `<row>${['SKU', 'Qty', 'Due'].map(text).join('')}</row>`,
    `<row>${text('A')}<c><v>2</v></c><c s="1"><v>46085.5</v></c></row>`,
  ];
  await writeWorkbook(path, [{ name: 'Orders', rows }], [], '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>');
  expect(await read(null)).toEqual(['PO leeds 2026-03-04T11:00:00.000Z 2 A']);
});
