import { MAX_IDENTIFIER_LENGTH } from '../runtime/codec/shape';
import { IDENTIFIER } from '../runtime/wire/check';
import { type Cell, legibleText, quoted, type Row } from './rows';
import { unguardText } from './spreadsheet-text';

/** What a spreadsheet leaves in place of a value that it has lost: an error, or a long number cut to a few digits. */
const LOST = /^#(N\/A|REF!|VALUE!|NAME\?|DIV\/0!|NUM!|NULL!|DATE( \S+)?)$|^\d([.,]\d+)?E\+\d\d$/i;
const ASCII = /^[ -~]*$/;
const INVISIBLE = /[\u200b\u2060\ufeff]/g;
const LIST_SEPARATOR = /\s*[,;\n]\s*/;
/** Text that is a SKU by itself, unlike the second half of "CABLE-3x1,5mm" or "Mug, red". */
const CODE = /^[a-z]\S*[\d-]\S*$/i;

/** The SKU or other name in a cell. */
export function nameIn(row: Row, column: number | null, exact = false): string {
  if (column === null) return '';
  const name = unguardText(legibleText(row, column));
  // Text that was pasted from a web page or a Mac may look the same as typed text, and differ in its bytes.
  return exact || ASCII.test(name) ? name : name.replace(INVISIBLE, '').trim().normalize('NFC');
}

/** The SKUs of a cell that lists several, or null. With `always`, every separator makes a list. */
export function listedSkus(text: string, always: boolean): string[] | null {
  if (text.length > 20 * MAX_IDENTIFIER_LENGTH || !LIST_SEPARATOR.test(text)) return null;
  const skus = text.split(LIST_SEPARATOR).filter(Boolean);
  return always || (skus.length > 1 && skus.every((sku) => CODE.test(sku))) ? skus : null;
}

/** Why a name cannot be used, or null. */
export function faultOf(what: string, name: string, cell?: Cell): string | null {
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
