import type { Place } from '../domain/levels';
import { type ColumnFlags, type Columns, chooseColumns, rateHeader } from './columns';
import { notStockRule } from './not-stock';
import { type Note, Notes } from './notes';
import { type DecimalMark, QuantityReader } from './quantity';
import { DisagreeingRows, explain, type RepeatRule } from './repeats';
import { RowReader, type RowRules } from './row-reader';
import { type Sheet, textOf } from './rows';
import { type KnownNames, Scopes } from './scopes';
import { findRow, openSource, type SourceOptions } from './source';
import { type Position, Tally } from './tally';

export type ReadOptions = SourceOptions &
  RowRules &
  Readonly<{
    columns: ColumnFlags;
    repeats?: RepeatRule;
    decimal?: DecimalMark;
    settings: KnownNames;
    onProgress?(share: number): void;
    onSkipped?(note: Note): void;
  }>;

/** A file that has been read to its end, so that nothing is sent from one that turns out to be faulty. */
export type StockFile = Readonly<{
  sheet: string | null;
  columns: Columns;
  /** The warehouse and channel of each `scope`. */
  places: readonly Place[];
  /** No fewer than there are positions. */
  talliedRows: number;
  /** It can be read once, and may refuse the file. The notes are complete after that. */
  positions: Iterable<Position>;
  skipped: Notes;
}>;

export async function withStockFile<R>(
  path: string,
  options: ReadOptions,
  use: (file: StockFile) => Promise<R>,
): Promise<R> {
  const { sheet, header, close } = await openSource(path, options, (row) => rateHeader(row, options.columns));
  const skipped = new Notes(options.onSkipped);
  const tally = new Tally(skipped);
  try {
    const columns = await withoutBlankWarehouse(sheet, chooseColumns(header, options.columns, options.warehouse));
    const numbers = new QuantityReader(options.decimal);
    const scopes = new Scopes(options.settings, options.exactNames ?? false);
    const layout = { columns, isText: sheet.name === null, notStock: await notStockRule(sheet, columns) };
    const reader = new RowReader(layout, options, { numbers, scopes, tally, skipped });
    for await (const rows of sheet.rows((share) => options.onProgress?.(share))) {
      for (const row of rows) reader.read(row);
    }
    reader.finish();
    const repeats = options.repeats ?? (columns.platform?.repeatsRows ? 'lowest' : null);
    const positions = tally.positions({ mark: numbers.decimalMark(), repeats, complete: options.complete ?? false });
    const file = { sheet: sheet.name, columns, places: scopes.places, talliedRows: tally.rows, skipped };
    return await use({ ...file, positions }).catch(async (error: unknown) => {
      throw error instanceof DisagreeingRows ? await explain(error, sheet, columns) : error;
    });
  } finally {
    tally.close();
    close();
  }
}

/** The export of a seller with one warehouse may have a warehouse column that is blank on every row. */
async function withoutBlankWarehouse(sheet: Sheet, columns: Columns): Promise<Columns> {
  const { warehouse, line } = columns;
  if (warehouse === null) return columns;
  const named = await findRow(sheet, (row) => row.line > line && textOf(row.cells[warehouse]) !== '');
  return named ? columns : { ...columns, warehouse: null };
}
