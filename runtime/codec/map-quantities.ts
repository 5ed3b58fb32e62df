import { ONE_UNIT } from './quantity';
import type { Fields, Shape } from './shape';

export function hasQuantities(shape: Shape<unknown>): boolean {
  if ('of' in shape) return hasQuantities(shape.of);
  return shape.kind === 'record' ? Object.values(shape.fields).some(hasQuantities) : shape.kind === 'quantity';
}

/** A copy of a value with each of its quantities replaced. The shape vouches for the types, which the casts rest on. */
export function mapQuantities<T>(shape: Shape<T>, value: NoInfer<T>, map: (quantity: number) => number): T {
  const fields = (of: Fields): T => {
    const copy = { ...value } as Record<string, unknown>;
    for (const name in of) if (of[name]) copy[name] = mapQuantities(of[name], copy[name], map);
    return copy as T;
  };
  if (value === null || value === undefined) return value;
  if (shape.kind === 'quantity') return map(value as number) as T;
  if (shape.kind === 'list') return (value as unknown[]).map((item) => mapQuantities(shape.of, item, map)) as T;
  if (shape.kind === 'variants') return fields(shape.cases[Object(value).type] ?? {});
  if (shape.kind === 'record') return fields(shape.fields);
  return 'of' in shape ? (mapQuantities(shape.of, value, map) as T) : value;
}

export function hasFraction<T>(shape: Shape<T>, value: NoInfer<T>): boolean {
  let found = false;
  mapQuantities(shape, value, (quantity) => {
    found ||= quantity % ONE_UNIT !== 0;
    return quantity;
  });
  return found;
}
