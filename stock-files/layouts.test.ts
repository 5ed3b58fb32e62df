import { expectRefusal, send } from '../test/support/stock-file';

const GRADES = 'sku,Grade,Note,qty\nA,first,x,40\nA,second,x,3';
const LOST_BIN = 'sku,bin,qty\nA,1,#N/A\nA,2,2\nB,1,\nB,2,4\nC,1,1';
const TWO_COLUMNS = { quantityColumn: ['Quay', 'Hill'] };
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const latin1 = (text) => Buffer.from(text, 'latin1');

test.each([
  ['lots', 'SKU,Bin,Lot,Qty\nA,1,x,40\nA,1,y,40\nA,2,x,3', {}, ['A main 83']],
  ['fractions, which are summed exactly', 'sku,lot,qty\nA,1,0.7\nA,2,0.2\nA,3,0.1', {}, ['A main 1']],
  ['a repeat that agrees', 'sku,category,qty\nA,Tea,4\nA,Gifts,4', {}, ['A main 4']],
  ['repeats to be summed', GRADES, { repeats: 'sum' }, ['A main 43']],
  ['repeats of which the lowest counts', GRADES, { repeats: 'lowest' }, ['A main 3']],
  ['repeats that a flag explains', GRADES, { columns: { binColumn: 'Grade' } }, ['A main 43']],
  ['unreadable bins', LOST_BIN, {}, ['C main 1']],
  ['unreadable bins, if complete', LOST_BIN, { complete: true }, ['A main null', 'B main null', 'C main 1']],
  ['stock outside any bin', 'sku,bin,qty\nA,,1\nA,1,1\nB,,2\nB,1,5', {}, ['A main 2', 'B main 7']],
  ['several SKUs in a cell', 'sku;qty\nCUP-S, CUP-M;9\nWIRE-3x1,5mm;2', {}, ['WIRE-3x1,5mm main 2']],
  ['a total for each SKU', 'sku,warehouse,qty\nA,x,1\nA,y,2\nA,Total,3', {}, ['A x 1', 'A y 2']],
  ['a total of lots', 'sku,lot,qty\nA,x,1\nA,y,2\nA,Total,3', {}, ['A main 3']],
  ['a total for each warehouse', 'sku,warehouse,qty\nA,x,1\nB,x,2\nTotal x,,3', {}, ['A x 1', 'B x 2']],
  ['a warehouse on some rows', 'sku,warehouse,qty\nA,x,1\nB,,2', { warehouse: 'y' }, ['A x 1', 'B y 2']],
  [
    'a column for each warehouse',
    'sku,Quay,Hill\nA,1,2\nB,3,',
    { columns: TWO_COLUMNS },
    ['A Quay 1', 'A Hill 2', 'B Quay 3'],
  ],
  ['two columns of one warehouse', 'sku,Quay,Hill\nA,2,2', { columns: TWO_COLUMNS, warehouse: 'x' }, ['A x 4']],
  ['two columns with one header', 'Site,Site,sku,qty\nx,shop,A,1', { columns: { warehouseColumn: 'A' } }, ['A x 1']],
  ['no header', 'A,,1\nB,Jam,2', { columns: { skuColumn: 'A', quantityColumn: ['C'] } }, ['A main 1', 'B main 2']],
  ['a header on three rows', 'Report\nSKU,March\n,Closing\n,Quantity,Value\nA,2,9', {}, ['A main 2']],
  ['UTF-16', utf16('SKU\tQty\r\nPIÑA\t2'), {}, ['PIÑA main 2']],
  ['big-endian UTF-16', utf16('SKU\tQty\r\nPIÑA\t2').swap16(), {}, ['PIÑA main 2']],
  ['Windows-1252 in columns that are ignored', latin1('Gr\xf6\xdfe,sku,qty\n45\xb0,A,2'), {}, ['A main 2']],
])('reads a file with %s', async (_, content, options, positions) => {
  expect((await send(content, options)).positions).toEqual(positions);
});

test.each([
  ['repeats that disagree', GRADES, '"A" is on lines 2 and 3, which differ in "Grade", "qty"; add --repeats sum'],
  ['equal repeats that may be different units', 'sku,Cage,qty\nA,1,48\nA,2,48', 'which differ in "Cage";'],
  ['totals above their lots', 'sku,lot,qty\nA,,5\nA,x,2\nA,y,3', 'such as line 2, look like the totals'],
  ['rows for groups', 'sku,qty\nJams,3\nA,1\nB,2\nTotal,3', 'on line 5 is 3, and the rows above it add up to 6'],
  ['a SKU above its bins', 'sku,bin,qty\nA,x,1\n,y,2', 'line 3 has stock and no SKU'],
  ['a warehouse on some rows', 'sku,warehouse,qty\nB,,2\nA,x,1', 'line 2 names no warehouse, and others do'],
  ['two columns with one header', 'sku,qty,qty\nA,1,2', '"qty" (B), "qty" (C) could each be the quantity column'],
  ['Windows-1252 in a header that matters', latin1('sku,Almac\xe9n,qty\nA,x,2'), '--encoding'],
  ['Windows-1252 in a quantity', latin1('sku,qty\nA,1\xa0200'), '--encoding'],
  ['XML', '<?xml version="1.0"?>\n<offers/>', 'it is an XML document'],
  ['HTML', '<table><tr><td>sku</td></tr></table>', 'it is an HTML page'],
  ['JSON', '[{"sku":"A","qty":1}]', 'it is a JSON document'],
  ['X12', 'ISA*00*  *00~', 'it is an X12 EDI message'],
  ['EDIFACT', "UNA:+.? 'UNB+UNOC:3", 'it is an EDIFACT EDI message'],
  ['PDF', '%PDF-1.7', 'it is a PDF document'],
  ['gzip', latin1('\x1f\x8b\x08\0'), 'it is a compressed archive'],
  ['an early Excel sheet', latin1('\x09\x04\x06\0\0\0'), 'it is an .xls workbook'],
])('refuses a file with %s', (_, content, message) => expectRefusal(content, {}, message));
