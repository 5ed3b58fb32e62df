import { isDeepStrictEqual } from 'node:util';
import type { EntryChange } from '../../domain/catalog-record';
import { Header } from '../header';
import { faultOf, nameIn } from '../identifiers';
import { type DecimalMark, QuantityReader } from '../quantity';
import { badFile, isEmpty, quoted, type Row, type Sheet, textOf } from '../rows';
import { openSource, type SourceOptions } from '../source';
import { saysTotal } from '../totals';
import { type CatalogColumns, type CatalogFlags, chooseCatalogColumns, rateCatalogHeader } from './columns';
import { RowCells } from './row-cells';

/** The file is held in memory, so that nothing is sent from one that turns out to be faulty. */
const MAX_SKUS = 1_000_000;

export type CatalogOptions = SourceOptions & CatalogFlags & Readonly<{ decimal?: DecimalMark }>;

/** What a file says of one SKU, from `line` on. One with a fault is left as it is. */
export type SkuRows = { readonly line: number; change: EntryChange; fault: string | null };

export type CatalogFile = Readonly<{
  headers: readonly string[];
  columns: CatalogColumns;
  skus: Map<string, SkuRows>;
  /** The rows that name no SKU. */
  skipped: { line: number; reason: string }[];
}>;

export async function readCatalogFile(path: string, options: CatalogOptions): Promise<CatalogFile> {
  const { skuColumn, nameColumn, componentsColumn, sameAsColumn, partColumn, quantityColumn } = options;
  const source = await openSource(path, options, (row) => rateCatalogHeader(row, options));
  try {
    const header = new Header(source.header, [
      skuColumn,
      nameColumn,
      componentsColumn,
      sameAsColumn,
      partColumn,
      quantityColumn,
    ]);
    const columns = chooseCatalogColumns(header, options);
    const numbers = new QuantityReader(options.decimal);
    const file = await readRows(source.sheet, header, columns, numbers);
    // Only the whole file shows whether 1,250 has a decimal mark.
    if (numbers.decimalMark() === 'point') return file;
    return await readRows(source.sheet, header, columns, new QuantityReader('comma'));
  } finally {
    source.close();
  }
}

async function readRows(
  sheet: Sheet,
  header: Header,
  columns: CatalogColumns,
  numbers: QuantityReader,
): Promise<CatalogFile> {
  const file: CatalogFile = { headers: header.texts, columns, skus: new Map(), skipped: [] };
  for await (const rows of sheet.rows(() => {})) {
    for (const row of rows) {
      if (row.line <= header.row.line || isEmpty(row) || textOf(row.cells[columns.sku]) === header.texts[columns.sku])
        continue;
      if (sheet.name === null && !isEmpty({ line: row.line, cells: row.cells.slice(header.texts.length) }))
        throw badFile(`line ${row.line} has more cells than the header; a cell that holds the separator needs quotes`);
      addRow(file, row, numbers);
    }
    if (file.skus.size > MAX_SKUS) throw badFile(`it has over ${MAX_SKUS.toLocaleString('en')} SKUs; split it`);
  }
  if (columns.part !== undefined) refuseSplitKits(file);
  return file;
}

/** A kit that is typed in two ways would become two kits, and each would lack the other's parts. */
function refuseSplitKits({ skus }: CatalogFile): void {
  const spellings = new Map<string, string>();
  for (const [sku, { line }] of skus) {
    const folded = sku.normalize('NFKC').toLowerCase().replace(/\.$/, '');
    const other = spellings.get(folded);
    if (other !== undefined)
      throw badFile(
        `${quoted(sku)} on line ${line} looks like ${quoted(other)}; spell them alike, or use a file for each`,
      );
    spellings.set(folded, sku);
  }
}

function addRow({ columns, skus, skipped }: CatalogFile, row: Row, numbers: QuantityReader): void {
  const { line } = row;
  const sku = nameIn(row, columns.sku);
  const unusable =
    saysTotal(sku) || /^[^\p{L}\p{N}]+$/u.test(sku)
      ? `${quoted(sku)} is not a SKU`
      : faultOf('SKU', sku, row.cells[columns.sku]);
  if (unusable !== null) {
    // Its kit would be sent without this part, and sold while the part is out of stock.
    if (nameIn(row, columns.part ?? null) !== '') throw badFile(`line ${line} has a part, but ${unusable}`);
    skipped.push({ line, reason: unusable });
    return;
  }
  const earlier = skus.get(sku);
  const rows = earlier ?? { line, change: {}, fault: null };
  skus.set(sku, rows);
  const cells = new RowCells(row, columns, numbers);
  const change = cells.change();
  rows.fault ??= cells.fault;
  if (!earlier) rows.change = change;
  else if (columns.part === undefined) {
    if (!isDeepStrictEqual(change, earlier.change)) rows.fault ??= `line ${line} says otherwise`;
  } else rows.fault ??= addPartRow(rows.change, change, line);
}

/** A kit that has a row for each part may give its other fields on any of them. Returns the fault, if any. */
function addPartRow(kit: EntryChange, { components, ...rest }: EntryChange, line: number): string | null {
  const repeated = components?.find(({ sku }) => kit.components?.some((part) => part.sku === sku));
  if (repeated) return `line ${line} lists the part ${quoted(repeated.sku)} again`;
  if (components) kit.components = [...(kit.components ?? []), ...components];
  const known: Record<string, unknown> = kit;
  for (const [field, value] of Object.entries(rest)) {
    known[field] ??= value;
    if (value !== null && !isDeepStrictEqual(known[field], value)) return `line ${line} has another ${field}`;
  }
  return null;
}
