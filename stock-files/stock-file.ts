import type { Place } from '../domain/levels';
import type { Columns } from './columns';
import { type Note, Notes } from './notes';
import { type DecimalMark, QuantityReader } from './quantity';
import { RowReader, type RowRules } from './row-reader';
import { type KnownNames, Scopes } from './scopes';
import { openSource, type SourceOptions } from './source';
import { type Position, Tally } from './tally';

export type ReadOptions = SourceOptions &
  RowRules &
  Readonly<{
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
  hasCounts: boolean;
  /** It can be read once. The notes are complete after that. */
  positions: Iterable<Position>;
  skipped: Notes;
  rounded: Notes;
}>;

export async function withStockFile<R>(
  path: string,
  options: ReadOptions,
  use: (file: StockFile) => Promise<R>,
): Promise<R> {
  const { sheet, columns, close } = await openSource(path, options);
  const tally = new Tally();
  try {
    const numbers = new QuantityReader(options.decimal);
    const scopes = new Scopes(options.settings, options.exactNames ?? false);
    const skipped = new Notes(options.onSkipped);
    const rounded = new Notes();
    const reader = new RowReader(columns, options, sheet.name === null, { numbers, scopes, tally, skipped });
    for await (const rows of sheet.rows((share) => options.onProgress?.(share))) {
      for (const row of rows) reader.read(row);
    }
    reader.finish();
    const positions = tally.positions(numbers.decimalMark(), skipped, rounded);
    const { rows: talliedRows, hasCounts } = tally;
    const { places } = scopes;
    return await use({ sheet: sheet.name, columns, places, talliedRows, hasCounts, positions, skipped, rounded });
  } finally {
    tally.close();
    close();
  }
}
