import type { EntryChange } from '../../domain/catalog-record';
import { names, plain } from '../header';
import { faultOf, nameIn } from '../identifiers';
import type { QuantityReader } from '../quantity';
import { type Cell, legibleText, quoted, type Row } from '../rows';
import { unguardText } from '../spreadsheet-text';
import type { CatalogColumns } from './columns';
import { type Component, readChannels, readComponents } from './lists';

const YES = names('yes, y, true, 1, tak, sí, ja, wahr, 是');
const NO = names('no, n, false, 0, nie, nein, falsch, 否');
const NUMBERS = ['backorderLimit', 'lowStock', 'minUnits', 'percent', 'syncCover'] as const;

/** Reads one row's fields. A blank cell clears its field. */
export class RowCells {
  fault: string | null = null;

  constructor(
    private readonly row: Row,
    private readonly columns: CatalogColumns,
    private readonly numbers: QuantityReader,
  ) {}

  change(): EntryChange {
    const { name, components, sameAs, tracked, channels, lastUnitsChannel, part, quantity } = this.columns;
    const change: EntryChange = {};
    if (name !== undefined) change.name = this.text(name);
    if (sameAs !== undefined) change.sameAs = this.sku(sameAs);
    if (tracked !== undefined) change.tracked = this.flag(tracked);
    if (lastUnitsChannel !== undefined) change.lastUnitsChannel = this.text(lastUnitsChannel);
    if (channels !== undefined)
      change.channels = this.text(channels) === null ? null : readChannels(this.text(channels) ?? '');
    for (const field of NUMBERS) {
      const column = this.columns[field];
      if (column !== undefined) change[field] = this.number(column, field);
    }
    if (components !== undefined) change.components = this.components(components);
    if (part !== undefined && quantity !== undefined)
      change.components = this.part(part, quantity) ?? change.components ?? null;
    return change;
  }

  private text(column: number): string | null {
    return unguardText(legibleText(this.row, column)) || null;
  }

  private sku(column: number): string | null {
    const sku = nameIn(this.row, column);
    if (sku !== '') this.fault ??= faultOf('SKU', sku, this.row.cells[column]);
    return sku || null;
  }

  private flag(column: number): boolean {
    const text = this.text(column) ?? 'yes';
    if (!YES.has(plain(text)) && !NO.has(plain(text)))
      this.fault ??= `tracked is ${quoted(text)}, and must be yes or no`;
    return YES.has(plain(text));
  }

  private read(cell: Cell): number | null {
    return this.numbers.read(cell, this.row.line)?.point ?? null;
  }

  private number(column: number, what: string): number | null {
    const [cell, text] = [this.row.cells[column], this.text(column)];
    if (text === null) return null;
    const value = this.read(typeof cell === 'number' ? cell : text);
    if (value === null) this.fault ??= `${what} is ${quoted(text)}, and must be a number`;
    return value;
  }

  private components(column: number): Component[] | null {
    const parts = readComponents(this.text(column) ?? '', (text) => this.read(text));
    if (typeof parts !== 'string') return parts.length > 0 ? parts : null;
    this.fault ??= `the part ${quoted(parts)} cannot be read; write parts as MUG:1; TEA:2`;
    return null;
  }

  private part(column: number, quantityColumn: number): Component[] | null {
    const [sku, quantity] = [this.sku(column), this.number(quantityColumn, 'the quantity')];
    if (sku !== null && quantity !== null) return [{ sku, quantity }];
    if (sku !== null || quantity !== null) this.fault ??= `line ${this.row.line} needs both a part and its quantity`;
    return null;
  }
}
