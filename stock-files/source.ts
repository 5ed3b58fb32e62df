import { open } from 'node:fs/promises';
import { getEncoding } from 'encoding-sniffer';
import { openCsv } from './csv';
import { formatOf } from './formats';
import { badFile, HEAD_ROWS, isEmpty, quoted, type Row, type Sheet, textOf } from './rows';
import { openWorkbook, type Workbook } from './xlsx/workbook';

/** The score of a row that names every column that is needed. */
export const FULL_SCORE = 3;
const HEAD_BYTES = 512;
const MAX_HEADER_ROWS = 3;

/** How much a row looks like the header, from 0 to `FULL_SCORE`. The whole part counts the columns that it names. */
export type RateHeader = (row: Row) => number;
export type SourceOptions = Readonly<{ sheet?: string; encoding?: string }>;
export type Source = Readonly<{ sheet: Sheet; header: Row; close(): void }>;
type Candidate = Readonly<{ sheet: Sheet; header: Row; score: number }>;

/** Opens a text file or a workbook of any kind of rows, and finds the sheet and the header that `rate` likes best. */
export async function openSource(path: string, options: SourceOptions, rate: RateHeader): Promise<Source> {
  const head = await firstBytes(path);
  if (formatOf(head) === 'text') {
    if (options.sheet !== undefined) throw badFile('it is a text file, so --sheet does not apply');
    // A byte order mark overrules the label.
    const encoding = getEncoding(head, { transportLayerEncodingLabel: options.encoding ?? 'utf-8' });
    return { ...(await chooseSheet([await openCsv(path, encoding, rate)], rate)), close: () => {} };
  }
  const workbook = await openWorkbook(path);
  try {
    return { ...(await chooseSheet(wantedSheets(workbook, options.sheet), rate)), close: workbook.close };
  } catch (error) {
    workbook.close();
    throw error;
  }
}

/** Reads a sheet from the top, until `wanted` accepts a row. */
export async function findRow(sheet: Sheet, wanted: (row: Row) => boolean): Promise<Row | null> {
  for await (const rows of sheet.rows(() => {})) {
    const found = rows.find(wanted);
    if (found) return found;
  }
  return null;
}

async function firstBytes(path: string): Promise<Buffer> {
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0).finally(() => file.close());
  return buffer.subarray(0, bytesRead);
}

function wantedSheets({ sheets }: Workbook, name: string | undefined): Sheet[] {
  if (name === undefined) return sheets.filter(({ hidden }) => !hidden);
  const named = sheets.filter((sheet) => sheet.name?.toLowerCase() === name.toLowerCase());
  if (named.length === 0) throw badFile(`it has no sheet ${quoted(name)}; its sheets are ${namesOf(sheets)}`);
  return named;
}

async function chooseSheet(sheets: readonly Sheet[], rate: RateHeader): Promise<Candidate> {
  const candidates: Candidate[] = [];
  for (const sheet of sheets) candidates.push(...(await likeliestHeader(sheet, rate)));
  const top = Math.floor(Math.max(...candidates.map(({ score }) => score)));
  const best = candidates.filter(({ score }) => score >= top);
  if (!best[0]) throw badFile('it is empty');
  if (best.length === 1) return best[0];
  throw badFile(`the sheets ${namesOf(best.map(({ sheet }) => sheet))} could each be meant; choose one with --sheet`);
}

async function likeliestHeader(sheet: Sheet, rate: RateHeader): Promise<Candidate[]> {
  const top: Row[] = [];
  await findRow(sheet, (row) => top.push(row) === HEAD_ROWS || rate(row) === FULL_SCORE);
  const rows = top.filter((row) => !isEmpty(row));
  const rated = (header: Row): Candidate => ({ sheet, header, score: rate(header) });
  const stacks = rows.map((row, i) => rated(stacked(row, rows.slice(Math.max(0, i + 1 - MAX_HEADER_ROWS), i))));
  // The sort is stable, so one row wins over a stack, and a higher row over a lower one.
  const all = [...rows.map(rated), ...stacks.filter(({ score }) => score === FULL_SCORE)];
  return all.sort((a, b) => b.score - a.score).slice(0, 1);
}

/** A header that is spread over several rows: each column has the lowest of its texts. */
function stacked(last: Row, above: readonly Row[]): Row {
  const rows = [...above, last];
  const length = Math.max(...rows.map(({ cells }) => cells.length));
  const lowest = (index: number): string => rows.map(({ cells }) => textOf(cells[index])).findLast(Boolean) ?? '';
  return { line: last.line, cells: Array.from({ length }, (_, index) => lowest(index)) };
}

function namesOf(sheets: readonly Sheet[]): string {
  return sheets.map(({ name }) => quoted(name ?? '')).join(', ');
}
