import type { Columns } from './columns';
import { DECIMAL_MARKS, type Reading } from './quantity';
import { badFile, type Row, textOf } from './rows';

type Sum = { point: number; comma: number };

const WORDS = [
  'totals?|sub.?total|grand.?total|sum|suma|razem|[łl][ąa]cznie|og[óo][łl]em|total general',
  'Summe|Gesamt|Gesamtsumme|Zwischensumme|Ergebnis|Gesamtergebnis|合 ?计|总 ?计|小 ?计',
].join('|');
const TOTAL = new RegExp(`^[*=( -]*(${WORDS})[*=).:： -]*$`, 'i');
/** Such as "Total Leeds" or "Leeds total". */
const NAMED_TOTAL = new RegExp(`^(${WORDS}):? | (${WORDS}):?$`, 'i');

export function saysTotal(text: string): boolean {
  return TOTAL.test(text);
}

export function mentionsTotal(text: string): boolean {
  return text.includes(' ') && NAMED_TOTAL.test(text);
}

/** Keeps running sums of the quantities, to tell a report's totals from its stock. */
export class Totals {
  private readonly sinceTop: Sum = { point: 0, comma: 0 };
  private sinceTotal: Sum = { point: 0, comma: 0 };
  private subtotals = 0;

  constructor(private readonly columns: Columns) {}

  add({ point, comma }: Reading): void {
    this.sinceTop.point += point;
    this.sinceTop.comma += comma;
    this.sinceTotal.point += point;
    this.sinceTotal.comma += comma;
  }

  /** A product that is really called "Total" has a name or a warehouse beside it, and is not the sum of the others. */
  isTotal(row: Row, sku: string, quantity: () => Reading | string): boolean {
    const says = saysTotal(sku);
    if (!says && !mentionsTotal(sku)) return false;
    const reading = quantity();
    const stated = typeof reading === 'string' || reading.point === 0 ? null : reading;
    const sums = [this.sinceTop, this.sinceTotal];
    const addsUp =
      stated && sums.some((sum) => DECIMAL_MARKS.some((mark) => Math.abs(sum[mark] - stated[mark]) < 1e-6));
    const isBare = row.cells.every((cell, index) => index === this.columns.sku || !/\p{L}/u.test(textOf(cell)));
    if (!addsUp && !(says && isBare)) return false;
    if (stated && !addsUp) this.checkForGroups(row, stated);
    this.sinceTotal = { point: 0, comma: 0 };
    this.subtotals++;
    return true;
  }

  /** Some reports give each group of products a row with its sum, which looks like one more product. */
  private checkForGroups({ line }: Row, stated: Reading): void {
    if (this.subtotals > 0 || this.columns.quantities.length > 1) return;
    if (DECIMAL_MARKS.some((mark) => this.sinceTop[mark] < stated[mark] + 1)) return;
    throw badFile(
      `the total on line ${line} is ${stated.point}, and the rows above it add up to ${this.sinceTop.point}; ` +
        'remove the rows that are sums of others, or the total if it is wrong',
    );
  }
}
