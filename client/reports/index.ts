import { toUnits } from '../../runtime/codec/quantity';
import type { Connection } from '../../runtime/service';
import { FIELDS, type ReportName, type Reports } from '../../schemas/queries/report-views';
import type { Figures } from '../../schemas/queries/reports';
import type { Cell } from '../../stock-files/csv-text';
import { oversoldReport, oversoldRows } from './oversold';
import { reorderReport, reorderRows } from './reorder';
import type { Scope } from './scope';
import { shrinkageFigures, shrinkageReport, stockLines, stockReport } from './stock';

type Report<N extends ReportName> = Readonly<{
  /** Its totals, and the `limit` rows that matter most. */
  summary(connection: Connection, scope: Scope, limit: number): Promise<Reports[N]>;
  /** All of its rows, a batch at a time, with a cell for each of its `FIELDS`. */
  rows(connection: Connection, scope: Scope): AsyncGenerator<Cell[][]>;
}>;

export const REPORTS: { readonly [N in ReportName]: Report<N> } = {
  stock: { summary: stockReport, rows: (connection, scope) => stockCells(connection, scope, 'all', (all) => all) },
  shrinkage: {
    summary: shrinkageReport,
    rows: (connection, scope) => stockCells(connection, scope, 'shrinkage', shrinkageFigures),
  },
  oversold: { summary: oversoldReport, rows: (...asked) => cells(oversoldRows(...asked), FIELDS.oversold) },
  reorder: { summary: reorderReport, rows: (...asked) => cells(reorderRows(...asked), FIELDS.reorder) },
};

/** Such as `opening_counts`, as the other exports spell theirs. */
export function csvHeading(field: string): string {
  return field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

async function* cells<F extends string>(
  batches: AsyncIterable<Record<F, Cell>[]>,
  fields: readonly F[],
): AsyncGenerator<Cell[][]> {
  for await (const batch of batches) yield batch.map((row) => fields.map((field) => row[field]));
}

async function* stockCells(
  connection: Connection,
  scope: Scope,
  only: 'all' | 'shrinkage',
  shown: (figures: Figures) => Figures,
): AsyncGenerator<Cell[][]> {
  for await (const lines of stockLines(connection, scope, only)) {
    yield lines.map(({ sku, warehouse, figures }) => {
      const row: Cell[] = [sku, warehouse];
      for (const quantity of shown(figures)) row.push(toUnits(quantity));
      return row;
    });
  }
}
