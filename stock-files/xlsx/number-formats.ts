import type { Cell } from '../rows';
import type { Package } from './package';

/** Above Excel's own limit. */
const MAX_STYLES = 100_000;
const BUILT_IN_DATES = /^(1[4-9]|2[0-27-9]|3[0-6]|4[5-7]|5[0-8])$/;
const LITERALS = /"[^"]*"|\[[^\]]*\]|[\\_*]./g;

/** What a number that is shown as a date reads as. It was most likely typed as something else, such as 3-4 or 1.5. */
const DATE_CELL = '#DATE';

/** Gives the cell that a person sees, where that differs from the stored number in more than its spelling. */
export type NumberFormat = (value: number) => Cell;

/** The format of each style, by the style's number. */
export async function readNumberFormats(workbook: Package, part: string): Promise<(NumberFormat | null)[]> {
  const custom = new Map<string, NumberFormat | null>();
  const formats: (NumberFormat | null)[] = [];
  let inCellStyles = false;
  await workbook.read(part, {
    open(name, { numFmtId = '0', formatCode = '' }): void {
      if (name === 'cellXfs') inCellStyles = true;
      else if (name === 'numFmt') custom.set(numFmtId, formatOf(formatCode));
      else if (name === 'xf' && inCellStyles) {
        formats.push(custom.get(numFmtId) ?? (BUILT_IN_DATES.test(numFmtId) ? asDate : null));
      }
      if (custom.size + formats.length > MAX_STYLES) throw new Error(`it has over ${MAX_STYLES} styles`);
    },
    close(name): void {
      if (name === 'cellXfs') inCellStyles = false;
    },
  });
  return formats;
}

function formatOf(code: string): NumberFormat | null {
  // The format 00000 is how people keep the SKU 00123 in a cell that holds the number 123.
  if (/^0{2,64}$/.test(code)) {
    return (value) => (Number.isSafeInteger(value) && value >= 0 ? String(value).padStart(code.length, '0') : value);
  }
  return /[dmyhs]/i.test(code.slice(0, 255).replace(LITERALS, '')) ? asDate : null;
}

function asDate(): Cell {
  return DATE_CELL;
}
