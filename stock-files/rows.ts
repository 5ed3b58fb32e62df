import { StocklineError } from '../runtime/errors';

/** Only a workbook has numbers. Every cell of a text file is a string. */
export type Cell = string | number;
export type Row = Readonly<{ line: number; cells: readonly (Cell | undefined)[] }>;

/** A text file, or one sheet of a workbook. */
export type Sheet = Readonly<{
  name: string | null;
  /** The rows from the top, in batches. `onProgress` is given the share that has been read, from 0 to 1. */
  rows(onProgress: (share: number) => void): AsyncIterable<Row[]>;
}>;

/** The header is looked for in this many rows at the top. */
export const HEAD_ROWS = 100;

export function textOf(cell: Cell | undefined): string {
  return typeof cell === 'string' ? cell.trim() : String(cell ?? '');
}

export function isEmpty({ cells }: Row): boolean {
  return cells.every((cell) => textOf(cell) === '');
}

export function badFile(problem: string, cause?: unknown): StocklineError {
  return new StocklineError('bad_record', problem, { cause });
}

/** A file's text, short and in quotes, for a message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
