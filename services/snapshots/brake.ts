const MAX_POSITIONS = 20;
const MAX_PERCENT = 30;

/** A file that lost most of its rows before they were counted looks complete, so mass zeroing needs a person. */
export function zeroesTooMuch(omitted: number, stocked: number): boolean {
  if (omitted === 0) return false;
  return omitted === stocked || (omitted > MAX_POSITIONS && omitted * 100 > stocked * MAX_PERCENT);
}
