import { badRecord, type StocklineError } from '../runtime/errors';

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
  return badRecord(problem, { cause });
}

/** A file's text, short and in quotes, for a message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

/** Whether text has the character that a decoder puts in place of bytes that are not in its encoding. */
export function isGarbled(text: string): boolean {
  return text.includes('\ufffd');
}

/** The text of a cell that matters. Bytes of another encoding do no harm in the columns that are never read. */
export function legibleText({ cells, line }: Row, column: number): string {
  const text = textOf(cells[column]);
  if (isGarbled(text)) throw wrongEncoding(`${quoted(text)} on line ${line} cannot be read`);
  return text;
}

export function wrongEncoding(problem: string): StocklineError {
  const known = 'windows-1252 (Western), windows-1250 (Polish), gb18030 (Chinese) or utf-16le ("Unicode Text")';
  return badFile(`${problem}; name the file's encoding with --encoding, such as ${known}`);
}
