import { DAY_MS, MINUTE_MS } from '../../schemas/values';
import type { Cell } from '../rows';
import type { Package } from './package';

/** Above Excel's own limit. */
const MAX_STYLES = 100_000;
const BUILT_IN_DATES = /^(1[4-9]|2[0-27-9]|3[0-6]|4[5-7]|5[0-8])$/;
const LITERALS = /"[^"]*"|\[[^\]]*\]|[\\_*]./g;

/** Starts the text of a number that is shown as a date. Unless a date is wanted, it was typed as the likes of 3-4 or 1.5. */
export const DATE_CELL = '#DATE';
/** The day that a date's number counts from. Workbooks from older Macs use the second. */
const DAY_ZERO = { 1900: Date.UTC(1899, 11, 30), 1904: Date.UTC(1904, 0, 1) };

/** Gives the cell that a person sees, where that differs from the stored number in more than its spelling. */
export type NumberFormat = (value: number) => Cell;

/** The format of each style, by the style's number. */
export async function readNumberFormats(
  workbook: Package,
  part: string,
  dateSystem: keyof typeof DAY_ZERO,
): Promise<(NumberFormat | null)[]> {
  const asDate = (days: number): Cell =>
    dateCell(DAY_ZERO[dateSystem] + Math.round((days * DAY_MS) / MINUTE_MS) * MINUTE_MS);
  const custom = new Map<string, NumberFormat | null>();
  const formats: (NumberFormat | null)[] = [];
  let inCellStyles = false;
  await workbook.read(part, {
    open(name, { numFmtId = '0', formatCode = '' }): void {
      if (name === 'cellXfs') inCellStyles = true;
      else if (name === 'numFmt') custom.set(numFmtId, formatOf(formatCode, asDate));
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

function formatOf(code: string, asDate: NumberFormat): NumberFormat | null {
  // The format 00000 is how people keep the SKU 00123 in a cell that holds the number 123.
  if (/^0{2,64}$/.test(code)) {
    return (value) => (Number.isSafeInteger(value) && value >= 0 ? String(value).padStart(code.length, '0') : value);
  }
  return /[dmyhs]/i.test(code.slice(0, 255).replace(LITERALS, '')) ? asDate : null;
}

function dateCell(wallClock: number): Cell {
  const iso = new Date(wallClock).toJSON();
  return iso ? `${DATE_CELL} ${iso.replace(/(T00:00)?:00\.000Z$/, '')}` : DATE_CELL;
}
