import { unreadFormat } from '../formats';
import type { Cell, Row, Sheet } from '../rows';
import { type NumberFormat, readNumberFormats } from './number-formats';
import { type Attributes, Package } from './package';
import { SharedStrings, TextCollector } from './strings';

/** Excel's own limit. */
const MAX_COLUMNS = 16_384;

export type Workbook = Readonly<{ sheets: readonly (Sheet & Readonly<{ hidden: boolean }>)[]; close(): void }>;
type Parts = Readonly<{ zip: Package; strings: SharedStrings; formats: readonly (NumberFormat | null)[] }>;

export async function openWorkbook(path: string): Promise<Workbook> {
  const zip = await Package.open(path);
  const strings = new SharedStrings();
  const close = (): void => {
    zip.close();
    strings.close();
  };
  try {
    if (zip.has('xl/workbook.bin')) throw unreadFormat('a binary workbook (.xlsb)');
    if (zip.has('content.xml')) throw unreadFormat('an OpenDocument file (.ods)');
    if (zip.has('index/document.iwa')) throw unreadFormat('a Numbers document');
    if (!zip.has('_rels/.rels')) throw unreadFormat('a zip archive');
    const main = (await zip.relations('')).find(({ type }) => type === 'officeDocument')?.part ?? 'xl/workbook.xml';
    const related = await zip.relations(main);
    const [stringsPart, stylesPart] = ['sharedStrings', 'styles'].map((kind) => related.find((to) => to.type === kind));
    if (stringsPart) await strings.load(zip, stringsPart.part);
    const [properties] = await zip.elements(main, 'workbookPr');
    const dateSystem = ['1', 'true'].includes(properties?.date1904 ?? '') ? 1904 : 1900;
    const parts = {
      zip,
      strings,
      formats: stylesPart ? await readNumberFormats(zip, stylesPart.part, dateSystem) : [],
    };
    const sheets = (await zip.elements(main, 'sheet')).flatMap(({ name = '', state = 'visible', ...others }) => {
      const id = Object.entries(others).find(([attribute]) => attribute.endsWith(':id'))?.[1];
      const sheet = related.find((to) => to.id === id && to.type === 'worksheet');
      if (!sheet) return [];
      const rows: Sheet['rows'] = (onProgress) => readRows(parts, sheet.part, onProgress);
      return [{ name, hidden: state !== 'visible', rows }];
    });
    return { sheets, close };
  } catch (error) {
    close();
    throw error;
  }
}

async function* readRows(parts: Parts, part: string, onProgress: (share: number) => void): AsyncGenerator<Row[]> {
  const collector = new TextCollector();
  const rows: Row[] = [];
  let cells: Cell[] = [];
  let cell: Attributes = {};
  let line = 0;
  let column = -1;
  const pieces = parts.zip.stream(part, {
    open(name, attributes): void {
      if (name === 'c') {
        cell = attributes;
        column = attributes.r ? columnOf(attributes.r) : column + 1;
        if (column < 0 || column >= MAX_COLUMNS) throw new Error(`row ${line} has a cell outside the sheet`);
      } else if (name === 'row') {
        line = Number(attributes.r) || line + 1;
        cells = [];
        column = -1;
      } else collector.open(name);
    },
    text: (text) => collector.add(text),
    close(name): void {
      if (name === 'c') {
        const value = collector.take();
        if (value !== '') cells[column] = cellOf(parts, cell, value);
      } else if (name === 'row') rows.push({ line, cells });
      else collector.close(name);
    },
  });
  for await (const share of pieces) {
    onProgress(share);
    yield rows.splice(0);
  }
}

function cellOf({ strings, formats }: Parts, { t: type = 'n', s: style = '0' }: Attributes, value: string): Cell {
  if (type === 's') return strings.get(Number(value));
  if (type === 'b') return value === '1' ? 'TRUE' : 'FALSE';
  const stored = Number(value);
  if (type !== 'n' || !Number.isFinite(stored)) return value;
  // A spreadsheet shows 15 digits, so the 6.999999999999999 that a formula gave is a 7.
  const shown = Number.isInteger(stored) ? stored : Number(stored.toPrecision(15));
  return formats[Number(style)]?.(shown) ?? shown;
}

/** The column of a reference such as AB12, from 0. */
function columnOf(reference: string): number {
  let column = 0;
  for (let i = 0; reference.charCodeAt(i) > 64; i++) column = column * 26 + (reference.charCodeAt(i) & 31);
  return column - 1;
}
