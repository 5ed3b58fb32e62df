import { badFile, type Cell, quoted } from './rows';
import { unguardText } from './spreadsheet-text';

export const DECIMAL_MARKS = ['point', 'comma'] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

/** A cell's value if the point is the decimal mark, and if the comma is. They differ only for the likes of 1.234. */
export type Reading = Readonly<Record<DecimalMark, number>>;

const MAX_LENGTH = 40;
const WHOLE = /^-?\d{1,15}$/;
const SCIENTIFIC = /^-?\d(?:[.,](\d+))?e([+-]?\d{1,2})$/i;
const NEGATIVE = /^[-−–]\s?(.+)$|^(.+)-$|^\((.+)\)$/;
const grouped = (separator: string): string => String.raw`[1-9]\d{0,2}(?:${separator}\d{3})+`;
const SPACED = grouped(String.raw`[\s'’]`);
const SPELLINGS: Readonly<Record<DecimalMark, RegExp>> = {
  // The last form is India's: 12,34,567.
  point: new RegExp(String.raw`^(\d*|${SPACED}|${grouped(',')}|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$`),
  comma: new RegExp(String.raw`^(\d*|${SPACED}|${grouped('\\.')})(?:,(\d+))?$`),
};

type Sighting = Readonly<{ line: number; text: string }>;

/** Reads a file's quantities, and learns its decimal mark from those that can be read in only one way. */
export class QuantityReader {
  private readonly proofs = new Map<DecimalMark, Sighting>();
  private doubt: (Sighting & Reading) | null = null;

  constructor(private readonly stated: DecimalMark | undefined) {}

  /** Null if the cell is no number. */
  read(cell: Cell, line: number): Reading | null {
    if (typeof cell === 'number' || WHOLE.test(cell)) return both(Number(cell));
    const scientific = SCIENTIFIC.exec(cell);
    // A spreadsheet that shows 123456 as 1.23E+05 saves just that, so only a number with all of its units is taken.
    if (scientific && (scientific[1]?.length ?? 0) >= Number(scientific[2]))
      return both(Number(cell.replace(',', '.')));
    const point = this.stated === 'comma' ? null : parse(cell, 'point');
    const comma = this.stated === 'point' ? null : parse(cell, 'comma');
    if (point !== null && comma !== null) {
      if (point !== comma) this.doubt ??= { line, text: cell, point, comma };
      return { point, comma };
    }
    const value = point ?? comma;
    if (value === null) return null;
    const mark = point === null ? 'comma' : 'point';
    if (!this.proofs.has(mark)) this.proofs.set(mark, { line, text: cell });
    return both(value);
  }

  /** Which reading holds, now that the whole file has been read. It throws if that matters and the file leaves it open. */
  decimalMark(): DecimalMark {
    const [mark = 'point'] = this.proofs.keys();
    if (this.doubt === null || this.proofs.size === 1) return mark;
    const { line, text, point, comma } = this.doubt;
    const mixed = [...this.proofs.values()].map((proof) => `${quoted(proof.text)} on line ${proof.line}`).join(' and ');
    throw badFile(
      `the quantity ${quoted(text)} on line ${line} is ambiguous${mixed && `, as the file has both ${mixed}`}; ` +
        `add --decimal point to read it as ${point}, or --decimal comma to read it as ${comma}`,
    );
  }
}

export function minus(a: Reading, b: Reading): Reading {
  return { point: a.point - b.point, comma: a.comma - b.comma };
}

/** Binary fractions make 0.7 + 0.2 + 0.1 fall just short of 1. This removes that error from a sum. */
export function decimalSum(sum: number): number {
  return Number.isInteger(sum) ? sum : Number(sum.toFixed(6));
}

function both(value: number): Reading {
  return { point: value, comma: value };
}

function parse(cell: string, mark: DecimalMark): number | null {
  if (cell.length > MAX_LENGTH) return null;
  // Chinese keyboards type full-width digits.
  const text = unguardText(cell).normalize('NFKC');
  const negative = NEGATIVE.exec(text);
  const digits = negative ? (negative[1] ?? negative[2] ?? negative[3] ?? '') : text.replace(/^\+/, '');
  const match = digits === '' ? null : SPELLINGS[mark].exec(digits);
  if (!match) return null;
  const size = Number(`${match[1]?.replace(/\D/g, '')}.${match[2] ?? 0}`);
  return negative ? -size : size;
}
