import { crc32 } from '@node-rs/crc32';
import type { Columns, QuantityColumn } from './columns';
import { faultOf, listedSkus, nameIn } from './identifiers';
import type { NotStock } from './not-stock';
import type { Notes } from './notes';
import type { QuantityReader, Reading } from './quantity';
import { BLANK, NOT_STOCKED, quantityIn } from './row-quantity';
import { badFile, isEmpty, quoted, type Row, textOf } from './rows';
import type { Scopes } from './scopes';
import type { Tally } from './tally';
import { mentionsTotal, saysTotal, Totals } from './totals';

export const DEFAULT_WAREHOUSE = 'main';

export type RowRules = Readonly<{ warehouse?: string; channel?: string; complete?: boolean; exactNames?: boolean }>;
type Layout = Readonly<{ columns: Columns; isText: boolean; notStock: NotStock }>;
type Outputs = Readonly<{ numbers: QuantityReader; scopes: Scopes; tally: Tally; skipped: Notes }>;

/** Decides what each row below the header says, and adds it to the tally. */
export class RowReader {
  private firstRow: Row | null = null;
  private lastRow: Row | null = null;
  private readonly columns: Columns;
  private readonly totals: Totals;
  /** The columns that say where a row's units are. */
  private readonly places: readonly number[];

  constructor(
    private readonly layout: Layout,
    private readonly rules: RowRules,
    private readonly out: Outputs,
  ) {
    this.columns = layout.columns;
    const { warehouse, bins } = layout.columns;
    this.places = warehouse === null ? bins : [warehouse, ...bins];
    this.totals = new Totals(layout.columns);
  }

  read(row: Row): void {
    const { columns, rules } = this;
    if (row.line <= columns.line) return;
    const sku = this.skuIn(row);
    if ((sku === '' && isEmpty(row)) || this.repeatsHeader(row)) return;
    if (this.layout.isText) this.checkWidth(row);
    if (sku === '') this.checkContinuation(row);
    this.firstRow ??= row;
    this.lastRow = row;
    const listed = rules.exactNames ? null : listedSkus(sku, columns.platform?.listsSkus ?? false);
    const notStock = listed ? `${quoted(sku)} is several SKUs with one quantity` : this.layout.notStock(row);
    if (sku === '') this.out.skipped.add(row.line, 'it has no SKU');
    else if (this.isTotal(row, sku)) this.out.skipped.add(row.line, 'it is a total');
    else if (notStock) this.leaveAsItIs(row, listed ?? [sku], notStock);
    else for (const column of columns.quantities) this.readQuantity(row, sku, column);
  }

  /** A download that broke off has lost rows, which a complete snapshot would zero, and perhaps half of a number. */
  finish(): void {
    const { firstRow, lastRow } = this;
    if (!this.layout.isText || !this.rules.complete || !firstRow || !lastRow) return;
    if (lastRow.cells.length >= Math.min(firstRow.cells.length, this.columns.headers.length)) return;
    throw badFile(`its last row, on line ${lastRow.line}, is cut short, so it may not be complete`);
  }

  private readQuantity(row: Row, sku: string, column: QuantityColumn): void {
    const { columns, rules, out } = this;
    const warehouse = this.warehouseIn(row, column);
    const reading = quantityIn(row, column, out.numbers);
    const fault = faultOf('SKU', sku, row.cells[columns.sku]) ?? faultOf('warehouse', warehouse);
    if (fault !== null) {
      this.checkLoss(row, warehouse, reading, fault);
      out.skipped.add(row.line, fault);
      return;
    }
    let bin = '';
    for (const index of columns.bins) bin += `${bin && '\t'}${this.nameIn(row, index)}`;
    if (typeof reading === 'string') {
      out.skipped.add(row.line, column.warehouse === null ? reading : `${reading} for ${quoted(warehouse)}`);
      // A bin that was not counted makes the position's sum unknown. A blank with no bin says nothing.
      const saysNothing = reading === NOT_STOCKED || (reading === BLANK && bin === '');
      if (!saysNothing) out.tally.addUnreadable(sku, this.scopeOf(row, warehouse), row.line);
      else if (rules.complete) out.tally.addPresent(sku, this.scopeOf(row, warehouse), row.line);
      return;
    }
    this.totals.add(reading);
    if (columns.quantities.length > 1 && column.warehouse === null) bin += `\t${column.index}`;
    const rest = columns.unknown.length === 0 ? 0 : crc32(columns.unknown.map((i) => textOf(row.cells[i])).join('\t'));
    out.tally.add(sku, this.scopeOf(row, warehouse), bin, reading, rest, row.line);
  }

  /** Skips a row that is not stock, and keeps a complete snapshot from zeroing what it names. */
  private leaveAsItIs(row: Row, skus: readonly string[], reason: string): void {
    this.out.skipped.add(row.line, reason);
    if (!this.rules.complete) return;
    for (const column of this.columns.quantities) {
      const warehouse = this.warehouseIn(row, column);
      for (const sku of skus) {
        if (faultOf('SKU', sku) ?? faultOf('warehouse', warehouse)) continue;
        this.out.tally.addPresent(sku, this.scopeOf(row, warehouse), row.line);
      }
    }
  }

  /** Refuses the file if a row whose position cannot be told must not be skipped. */
  private checkLoss({ line }: Row, warehouse: string, reading: Reading | string, fault: string): void {
    // A footnote has neither a warehouse nor a quantity.
    if (warehouse === '' && typeof reading === 'string') return;
    if (warehouse === '')
      throw badFile(`line ${line} names no warehouse, and others do; give one for such rows with --warehouse`);
    if (this.rules.complete) throw badFile(`line ${line} cannot be left out of a complete snapshot, but ${fault}`);
  }

  /** Grouped reports and merged cells give a SKU once, above its other bins or warehouses. Skipping those loses units. */
  private checkContinuation(row: Row): void {
    const { columns, lastRow, places } = this;
    if (columns.platform || !lastRow || typeof this.firstQuantityIn(row) === 'string') return;
    const texts = Array.from(row.cells, textOf);
    const isElsewhere = places.some((index) => texts[index] && texts[index] !== textOf(lastRow.cells[index]));
    const isNamed = texts.some(
      (text, index) => !places.includes(index) && /\p{L}/u.test(text) && !columns.unknown.includes(index),
    );
    if (!isElsewhere || isNamed || texts.some((text) => saysTotal(text) || mentionsTotal(text))) return;
    throw badFile(`line ${row.line} has stock and no SKU; if it belongs to the SKU above, fill that in on every row`);
  }

  private isTotal(row: Row, sku: string): boolean {
    if (this.totals.isTotal(row, sku, () => this.firstQuantityIn(row))) return true;
    return this.places.some((index) => saysTotal(textOf(row.cells[index])));
  }

  private skuIn(row: Row): string {
    const variant = this.nameIn(row, this.columns.variantSku);
    return variant === '' || variant === 'N/A' ? this.nameIn(row, this.columns.sku) : variant;
  }

  /** Where other rows name their warehouse, one that does not may belong to any of them. */
  private warehouseIn(row: Row, column: QuantityColumn): string {
    const { warehouse } = this.columns;
    const named = column.warehouse ?? this.nameIn(row, warehouse);
    return (
      named || (this.rules.warehouse ?? (warehouse === null && column.warehouse === null ? DEFAULT_WAREHOUSE : ''))
    );
  }

  private scopeOf(row: Row, warehouse: string): number {
    const channel = this.nameIn(row, this.columns.channel) || (this.rules.channel ?? '*');
    return this.out.scopes.numberOf({ warehouse, channel: channel === '*' ? null : channel }, row.line);
  }

  private firstQuantityIn(row: Row): Reading | string {
    const [column] = this.columns.quantities;
    return column ? quantityIn(row, column, this.out.numbers) : BLANK;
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

  private nameIn(row: Row, column: number | null): string {
    return nameIn(row, column, this.rules.exactNames);
  }
}
