import { fromUnits, toUnits } from '../runtime/codec/quantity';

export function sum<T>(items: readonly T[], of: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += of(item);
  return total;
}

/** The exact sum of numbers of units, as the answers to queries have them. */
export function sumUnits<T>(items: readonly T[], of: (item: T) => number): number {
  return toUnits(sum(items, (item) => fromUnits(of(item))));
}

export function unitsOf(parts: readonly Readonly<{ units: number }>[]): number {
  return sum(parts, ({ units }) => units);
}
