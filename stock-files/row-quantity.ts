import { MAX_UNITS } from '../schemas/values';
import type { QuantityColumn } from './columns';
import { minus, type QuantityReader, type Reading } from './quantity';
import { legibleText, quoted, type Row, textOf } from './rows';

export const BLANK = 'the quantity is blank';
export const NOT_STOCKED = 'the quantity is "not stocked"';

/** A row's quantity, or the reason why there is none. */
export function quantityIn(row: Row, column: QuantityColumn, numbers: QuantityReader): Reading | string {
  const { index, correction, unavailable } = column;
  const onHand = numberIn(row, isFilled(row, correction) ? correction : index, numbers);
  if (typeof onHand === 'string' || !isFilled(row, unavailable)) return onHand;
  const held = numberIn(row, unavailable, numbers);
  if (held === NOT_STOCKED) return onHand;
  return typeof held === 'string' ? held : minus(onHand, held);
}

function isFilled({ cells }: Row, column: number | null): column is number {
  return column !== null && textOf(cells[column]) !== '';
}

function numberIn(row: Row, index: number, numbers: QuantityReader): Reading | string {
  const cell = row.cells[index];
  const value = typeof cell === 'number' ? cell : legibleText(row, index);
  if (value === '') return BLANK;
  const reading = numbers.read(value, row.line);
  if (reading === null) return `the quantity is ${quoted(String(value))}`;
  return Math.abs(reading.point) > MAX_UNITS ? `the quantity is over ${MAX_UNITS}` : reading;
}
