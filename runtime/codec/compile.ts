import type { Shape } from './shape';

export const quote = JSON.stringify;

/**
 * Makes a function from its source, in which `step0`, `step1` and so on name the steps. Each record gets code of its
 * own, because in a shared loop every field access and call would be polymorphic. Only our own field names ever go
 * into the source.
 */
export function compile<F>(steps: readonly unknown[], source: string): F {
  return new Function(...steps.map((_, index) => `step${index}`), `return ${source};`)(...steps);
}

export function perShape<T>(make: (shape: Shape<unknown>) => T): (shape: Shape<unknown>) => T {
  const made = new WeakMap<Shape<unknown>, T>();
  return (shape) => {
    const result = made.get(shape) ?? make(shape);
    made.set(shape, result);
    return result;
  };
}

export function packedOnly(): TypeError {
  return new TypeError('bytes and variants are for packed values, and have no public form');
}
