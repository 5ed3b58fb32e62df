/**
 * A quantity is a whole number of thousandths of a unit, so sums and comparisons are exact as they are. Every constant,
 * product, quotient and text goes through this file. Settings, JSON, Avro and the answers to queries are in units.
 */
export const ONE_UNIT = 1000;

/** The quantity for a number of units, as a person or a setting gives it. */
export function fromUnits(units: number): number {
  return Math.round(units * ONE_UNIT);
}

/** The same, or null if it has over three decimals. A double's 16th digit is noise, as in 0.1 + 0.2, and is ignored. */
export function exactQuantity(units: number): number | null {
  // Adding zero turns -0 into 0.
  const quantity = fromUnits(units) + 0;
  const exact = toUnits(quantity);
  return exact === units || exact === Number(units.toPrecision(15)) ? quantity : null;
}

/** The number of units, for showing. Do no arithmetic with it. */
export function toUnits(quantity: number): number {
  return quantity / ONE_UNIT;
}

/** The same for each of several quantities. */
export function inUnits<K extends string>(quantities: Readonly<Record<K, number>>): Record<K, number> {
  const units: Record<K, number> = { ...quantities };
  for (const name in units) units[name] = toUnits(units[name]);
  return units;
}

/** Adds two numbers of units exactly. */
export function addUnits(a: number, b: number): number {
  return toUnits(fromUnits(a) + fromUnits(b));
}

/** The number of whole units in a quantity. */
export function unitsRoundedDown(quantity: number): number {
  return Math.floor(quantity / ONE_UNIT);
}

/** The number of whole units that it takes to cover a quantity. */
export function unitsRoundedUp(quantity: number): number {
  return Math.ceil(quantity / ONE_UNIT) + 0;
}

/** What `quantity` kits take of a part of which one kit takes `each`. A remainder below a thousandth rounds up. */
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

/** An order line's quantity as outbound topics have it. */
export type RoundedUp = Readonly<{ quantity: number; exact: string | null }>;

export function roundedUp(quantity: number): RoundedUp {
  return { quantity: unitsRoundedUp(quantity), exact: exactText(quantity) };
}

/** The quantity behind a rounded outbound field and its `exact`. */
export function quantityOf(rounded: number, exact: string | null): number {
  return fromUnits(exact === null ? rounded : Number(exact));
}
