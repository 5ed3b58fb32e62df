import { guardText } from './spreadsheet-text';

export type Cell = string | number | boolean | null | undefined;

/** Excel reads a CSV file as UTF-8 only if it starts with this. */
export const BYTE_ORDER_MARK = '\ufeff';

/**
 * A line for each row. Text never runs as a formula, and its quotes keep it in one cell in a spreadsheet that also splits
 * at semicolons or tabs. This is written out because csv-stringify takes several times as long as all the rest of a report.
 */
export function csvLines(rows: readonly (readonly Cell[])[]): string {
  const lines = rows.map((row) => row.map(csvCell).join());
  return lines.length === 0 ? '' : `${lines.join('\n')}\n`;
}

function csvCell(cell: Cell): string | number {
  if (typeof cell === 'number') return cell;
  if (typeof cell === 'string') return `"${guardText(cell).replaceAll('"', '""')}"`;
  return cell ? 1 : '';
}
