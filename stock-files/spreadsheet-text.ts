/** Spreadsheets run a cell that starts with one of these as a formula, unless an apostrophe comes first. */
const NEEDS_GUARD = /^\s*['=+\-@＝＋－＠]/;
/** Shops also guard digits, to keep their leading zeros. */
const GUARDED = /^'(?=\s*['=+\-@＝＋－＠]|\d+$)/;
const TEXT_FORMULA = /^="([^"]*)"$/;

export function guardText(text: string): string {
  return NEEDS_GUARD.test(text) ? `'${text}` : text;
}

/** Undoes `guardText`, and the other ways in which exports keep a spreadsheet from changing a cell. */
export function unguardText(cell: string): string {
  if (cell.startsWith("'")) return cell.replace(GUARDED, '');
  return cell.startsWith('=') ? cell.replace(TEXT_FORMULA, '$1') : cell;
}
