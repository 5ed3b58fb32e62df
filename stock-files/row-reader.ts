import type { Place } from '../domain/levels';
import { MAX_IDENTIFIER_LENGTH } from '../runtime/codec/shape';
import { IDENTIFIER } from '../runtime/wire/check';
import { MAX_UNITS } from '../schemas/values';
import type { Columns, QuantityColumn } from './columns';
import { plain, TOTAL } from './header-names';
import type { Notes } from './notes';
import type { QuantityReader, Reading } from './quantity';
import { badFile, type Cell, isEmpty, quoted, type Row, textOf } from './rows';
import type { Scopes } from './scopes';
import { unguardText } from './spreadsheet-text';
import type { Tally } from './tally';

export const DEFAULT_WAREHOUSE = 'main';
/** What a spreadsheet leaves in place of a value that it has lost: an error, or a long number cut to a few digits. */
const LOST = /^#(N\/A|REF!|VALUE!|NAME\?|DIV\/0!|NUM!|NULL!|DATE)$|^\d([.,]\d+)?E\+\d\d$/i;
const ASCII = /^[ -~]*$/;
const INVISIBLE = /[\u200b\u2060\ufeff]/g;

export type RowRules = Readonly<{ warehouse?: string; channel?: string; complete?: boolean; exactNames?: boolean }>;
type Outputs = Readonly<{ numbers: QuantityReader; scopes: Scopes; tally: Tally; skipped: Notes }>;

/** Decides what each row below the header says, and adds it to the tally. */
export class RowReader {
  private firstRow: Row | null = null;
  private lastRow: Row | null = null;
  /** The sums of the quantities since the last total, and since the top. */
  private readonly sums = [
    { point: 0, comma: 0 },
    { point: 0, comma: 0 },
  ];

  constructor(
    private readonly columns: Columns,
    private readonly rules: RowRules,
    private readonly isText: boolean,
    private readonly out: Outputs,
  ) {}

  read(row: Row): void {
    const { columns } = this;
    const sku = this.nameIn(row, columns.sku);
    if (row.line <= columns.line || (sku === '' && isEmpty(row)) || this.repeatsHeader(row)) return;
    this.firstRow ??= row;
    this.lastRow = row;
    if (this.isText) this.checkWidth(row);
    if (sku === '') this.out.skipped.add(row.line, 'it has no SKU');
    else if (this.isTotal(row, sku)) {
      this.out.skipped.add(row.line, `${quoted(sku)} is a total, and not a SKU`);
      this.sums[0] = { point: 0, comma: 0 };
    } else for (const column of columns.quantities) this.readQuantity(row, sku, column);
  }

  /** A download that broke off has lost rows, which a complete snapshot would zero, and perhaps half of a number. */
  finish(): void {
    const { firstRow, lastRow } = this;
    if (!this.isText || !this.rules.complete || !firstRow || !lastRow) return;
    if (lastRow.cells.length >= Math.min(firstRow.cells.length, this.columns.headers.length)) return;
    throw badFile(`its last row, on line ${lastRow.line}, is cut short, so it may not be complete`);
  }

  private readQuantity(row: Row, sku: string, column: QuantityColumn): void {
    const { columns, rules, out } = this;
    const warehouse = column.warehouse ?? (this.nameIn(row, columns.warehouse) || this.defaultWarehouse());
    const channel = this.nameIn(row, columns.channel) || (rules.channel ?? '*');
    const reading = this.quantityIn(row, column);
    const fault = faultOf('SKU', sku, row.cells[columns.sku]) ?? faultOf('warehouse', warehouse);
    if (fault !== null) {
      // Nobody can tell which position the row names, so a complete snapshot would zero it. A footnote, which
      // has neither a warehouse nor a quantity, names none.
      if (rules.complete && (warehouse !== '' || typeof reading !== 'string')) {
        throw badFile(`line ${row.line} cannot be left out of a complete snapshot, but ${fault}`);
      }
      out.skipped.add(row.line, fault);
      return;
    }
    const counted = typeof reading === 'string' ? null : reading;
    if (typeof reading === 'string') {
      out.skipped.add(row.line, column.warehouse === null ? reading : `${reading} for ${quoted(warehouse)}`);
      if (!rules.complete) return;
    }
    for (const sum of this.sums) {
      sum.point += counted?.point ?? 0;
      sum.comma += counted?.comma ?? 0;
    }
    const place: Place = { warehouse, channel: channel === '*' ? null : channel };
    out.tally.add(sku, out.scopes.numberOf(place, row.line), this.nameIn(row, columns.bin), counted, row.line);
  }

  /** Where other rows name their warehouse, one that does not may belong to any of them. */
  private defaultWarehouse(): string {
    return this.rules.warehouse ?? (this.columns.warehouse === null ? DEFAULT_WAREHOUSE : '');
  }

  /** The quantity, or the reason why there is none. */
  private quantityIn({ cells, line }: Row, { index, correction }: QuantityColumn): Reading | string {
    const cell = cells[correction !== null && textOf(cells[correction]) !== '' ? correction : index];
    const value = typeof cell === 'number' ? cell : textOf(cell);
    if (value === '') return 'the quantity is blank';
    const reading = this.out.numbers.read(value, line);
    if (reading === null) return `the quantity is ${quoted(String(value))}`;
    return Math.abs(reading.point) > MAX_UNITS ? `the quantity is over ${MAX_UNITS}` : reading;
  }

  private checkWidth({ cells, line }: Row): void {
    const width = this.columns.headers.length;
    if (cells.length <= width || isEmpty({ line, cells: cells.slice(width) })) return;
    throw badFile(
      `line ${line} has ${cells.length} cells and the header has ${width}; a cell that holds the separator needs quotes`,
    );
  }

  /** Files that were joined end to end, and reports with pages, have their header more than once. */
  private repeatsHeader({ cells }: Row): boolean {
    const { headers, sku, quantities } = this.columns;
    return (
      textOf(cells[sku]) === headers[sku] && quantities.every(({ index }) => textOf(cells[index]) === headers[index])
    );
  }

  /** A product that is really called "Total" has a name or a warehouse beside it, and is not the sum of the others. */
  private isTotal(row: Row, sku: string): boolean {
    if (sku.length > 16 || /\d/.test(sku) || !TOTAL.has(plain(sku))) return false;
    if (row.cells.every((cell, index) => index === this.columns.sku || !/\p{L}/u.test(textOf(cell)))) return true;
    return this.columns.quantities.some((column) => {
      const reading = this.quantityIn(row, column);
      if (typeof reading === 'string' || reading.point === 0) return false;
      return this.sums.some(({ point, comma }) => point === reading.point || comma === reading.comma);
    });
  }

  private nameIn({ cells }: Row, column: number | null): string {
    if (column === null) return '';
    const name = unguardText(textOf(cells[column]));
    // Text that was pasted from a web page or a Mac may look the same as typed text, and differ in its bytes.
    return this.rules.exactNames || ASCII.test(name) ? name : name.replace(INVISIBLE, '').trim().normalize('NFC');
  }
}

function faultOf(what: string, name: string, cell?: Cell): string | null {
  if (name === '') return `it names no ${what}`;
  if (name.length > MAX_IDENTIFIER_LENGTH)
    return `the ${what} ${quoted(name)} has over ${MAX_IDENTIFIER_LENGTH} characters`;
  if (!IDENTIFIER.test(name)) return `the ${what} ${quoted(name)} has a control character`;
  // A spreadsheet keeps 15 digits of a number.
  if (LOST.test(name) || (typeof cell === 'number' && cell >= 1e15)) {
    return `a spreadsheet has turned the ${what} into ${quoted(name)}; format its column as text`;
  }
  return null;
}
