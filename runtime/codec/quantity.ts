/**
 * A quantity is a whole number of the smallest steps that stock is measured in, so sums and comparisons are exact as
 * they are. Every constant, product, quotient and text goes through this file.
 */
export const ONE_UNIT: number = 1;

/** The quantity for a number of units, as a person or a setting gives it. */
export function fromUnits(units: number): number {
  return Math.round(units * ONE_UNIT);
}

/** The number of units, for showing. Do no arithmetic with it. */
export function toUnits(quantity: number): number {
  return quantity / ONE_UNIT;
}

/** The number of whole units in a quantity. */
export function unitsRoundedDown(quantity: number): number {
  return Math.floor(quantity / ONE_UNIT);
}

/** The number of whole units that it takes to cover a quantity. */
export function unitsRoundedUp(quantity: number): number {
  return Math.ceil(quantity / ONE_UNIT) + 0;
}

/** What `quantity` kits take of a part of which one kit takes `each`. A remainder below the smallest step rounds up. */
export function multiply(quantity: number, each: number): number {
  const rest = quantity % ONE_UNIT;
  return ((quantity - rest) / ONE_UNIT) * each + Math.ceil((rest * each) / ONE_UNIT);
}

/** The quantity of whole kits that `quantity` of a part allows, if one kit takes `each`. */
export function wholeTimes(quantity: number, each: number): number {
  return Math.floor(quantity / each) * ONE_UNIT;
}

/** Such as `7` or `7.5`. */
export function formatQuantity(quantity: number): string {
  return String(toUnits(quantity));
}

/** The `exact` that goes beside a rounded outbound field: null for whole units. */
export function exactText(quantity: number): string | null {
  return quantity % ONE_UNIT === 0 ? null : formatQuantity(quantity);
}
