import type { Brake } from './settings';

/** A file that lost most of its rows before they were counted looks complete, so mass zeroing needs a person. */
export function zeroesTooMuch(zeroed: number, stocked: number, { positions, percent }: Brake): boolean {
  if (zeroed === 0) return false;
  return zeroed >= stocked || (zeroed > positions && zeroed * 100 > stocked * percent);
}
