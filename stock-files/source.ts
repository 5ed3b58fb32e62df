import { open } from 'node:fs/promises';
import { type ColumnFlags, type Columns, chooseColumns, HEADER_MARK, rateHeader } from './columns';
import { openCsv } from './csv';
import { badFile, HEAD_ROWS, isEmpty, quoted, type Row, type Sheet } from './rows';
import { openWorkbook, type Workbook } from './xlsx/workbook';

const ZIP_MAGIC = '504b0304';
/** Both the old binary format and a workbook with a password start like this. */
const OLE_MAGIC = 'd0cf11e0';

export type SourceOptions = Readonly<{ columns: ColumnFlags; sheet?: string; encoding?: string }>;
export type Source = Readonly<{ sheet: Sheet; columns: Columns; close(): void }>;
type Candidate = Readonly<{ sheet: Sheet; header: Row | null; mark: number }>;

/** Finds the sheet that holds the stock, and its header. The content tells the format, as extensions often lie. */
export async function openSource(path: string, options: SourceOptions): Promise<Source> {
  const magic = await firstBytes(path);
  if (magic === OLE_MAGIC) throw badFile('it is an .xls workbook or has a password; save it as plain .xlsx or CSV');
  if (magic !== ZIP_MAGIC) {
    if (options.sheet !== undefined) throw badFile('it is a text file, so --sheet does not apply');
    const sheet = await openCsv(path, options.encoding ?? 'utf-8', (row) => rateHeader(row, options.columns));
    return { ...(await chooseSheet([sheet], options.columns)), close: () => {} };
  }
  const workbook = await openWorkbook(path);
  try {
    return { ...(await chooseSheet(wantedSheets(workbook, options.sheet), options.columns)), close: workbook.close };
  } catch (error) {
    workbook.close();
    throw error;
  }
}

async function firstBytes(path: string): Promise<string> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(4), 0, 4, 0).finally(() => file.close());
  return buffer.toString('hex');
}

function wantedSheets({ sheets }: Workbook, name: string | undefined): Sheet[] {
  if (name === undefined) return sheets.filter(({ hidden }) => !hidden);
  const named = sheets.filter((sheet) => sheet.name?.toLowerCase() === name.toLowerCase());
  if (named.length === 0) throw badFile(`it has no sheet ${quoted(name)}; its sheets are ${namesOf(sheets)}`);
  return named;
}

async function chooseSheet(sheets: readonly Sheet[], flags: ColumnFlags): Promise<Omit<Source, 'close'>> {
  const candidates: Candidate[] = [];
  for (const sheet of sheets) candidates.push(await findHeader(sheet, flags));
  const withStock = candidates.filter(({ mark }) => mark === HEADER_MARK).map(({ sheet }) => sheet);
  if (withStock.length > 1) throw badFile(`the sheets ${namesOf(withStock)} all hold stock; choose one with --sheet`);
  const [best] = candidates.sort((a, b) => b.mark - a.mark);
  if (!best?.header) throw badFile('it is empty');
  return { sheet: best.sheet, columns: chooseColumns(best.header, flags) };
}

async function findHeader(sheet: Sheet, flags: ColumnFlags): Promise<Candidate> {
  let best: Candidate = { sheet, header: null, mark: -1 };
  let seen = 0;
  for await (const rows of sheet.rows(() => {})) {
    for (const row of rows) {
      const mark = isEmpty(row) ? -1 : rateHeader(row, flags);
      if (mark > best.mark) best = { sheet, header: row, mark };
      if (mark === HEADER_MARK || ++seen === HEAD_ROWS) return best;
    }
  }
  return best;
}

function namesOf(sheets: readonly Sheet[]): string {
  return sheets.map(({ name }) => quoted(name ?? '')).join(', ');
}
