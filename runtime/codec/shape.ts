/**
 * A shape describes a value once. Its TypeScript type, Avro schema, JSON checks and packed encoding all derive from it.
 * An absent value is always `null`. `valueType` is never set; it carries the type.
 */
export type Shape<T> = Description & Readonly<{ doc?: string; history?: History; valueType?: T }>;
export type Infer<S> = S extends { valueType?: infer T } ? T : never;
export type Fields = Readonly<Record<string, Shape<unknown>>>;
export type InferFields<F extends Fields> = { -readonly [K in keyof F]: Infer<F[K]> };

export type Description = Readonly<
  | { kind: 'text'; maxLength: number; identifier: boolean }
  | { kind: 'integer' | 'quantity'; min: number; max: number }
  | { kind: 'time' | 'decimal' | 'flag' | 'bytes' }
  | { kind: 'oneOf'; symbols: readonly string[] }
  | { kind: 'optional' | 'tolerant'; of: Shape<unknown> }
  | { kind: 'list'; of: Shape<unknown>; maxLength: number }
  | { kind: 'record'; name: string; fields: Fields }
  | { kind: 'variants'; cases: Readonly<Record<string, Fields>> }
>;

/** How a value is packed below the format level that changed it. With no shape `before`, it is not packed at all. */
export type History = Readonly<{
  level: number;
  before: Shape<unknown> | null;
  upgrade(before: unknown): unknown;
  downgrade(after: unknown): unknown;
}>;

/** Limits apply where input enters. Packed values are our own, and are not checked again. */
export const text: Shape<string> = { kind: 'text', maxLength: 10_000, identifier: false };
export const MAX_IDENTIFIER_LENGTH = 256;
/** An exact, non-blank string with no control characters, which lets `rowKey` join identifiers without escaping. */
export const identifier: Shape<string> = { kind: 'text', maxLength: MAX_IDENTIFIER_LENGTH, identifier: true };
export const integer: Shape<number> = integerIn(-(2 ** 52) + 1, 2 ** 52 - 1);
/** An amount of stock: thousandths in memory, and units in JSON and Avro. `quantity.ts` has its arithmetic. */
export const quantity: Shape<number> = quantityIn(-(2 ** 52) + 1, 2 ** 52 - 1);
/** Epoch milliseconds: `timestamp-millis` in Avro, and ISO 8601 with an offset in JSON. */
export const time: Shape<number> = { kind: 'time' };
export const decimal: Shape<number> = { kind: 'decimal' };
export const flag: Shape<boolean> = { kind: 'flag' };
export const bytes: Shape<Buffer> = { kind: 'bytes' };

export function integerIn(min: number, max: number): Shape<number> {
  return { kind: 'integer', min, max };
}

/** The limits are in units. */
export function quantityIn(min: number, max: number): Shape<number> {
  return { kind: 'quantity', min, max };
}

/** A string in Avro, so that a new symbol breaks no reader. Packed by position, so add symbols only at the end. */
export function oneOf<const S extends readonly string[]>(...symbols: S): Shape<S[number]> {
  return { kind: 'oneOf', symbols };
}

export function optional<T>(of: Shape<T>): Shape<T | null> {
  return { kind: 'optional', of };
}

export function list<T>(of: Shape<T>, maxLength = 10_000): Shape<T[]> {
  return { kind: 'list', of, maxLength };
}

export type Fault = Readonly<{ fault: string }>;

/** For input only: a value that fails its checks becomes a `Fault`, and the record around it is still read. */
export function tolerant<T>(of: Shape<T>): Shape<T | Fault> {
  return { kind: 'tolerant', of };
}

export function record<F extends Fields>(name: string, fields: F): Shape<InferFields<F>> {
  return { kind: 'record', name, fields };
}

export type Variants<C extends Readonly<Record<string, Fields>>> = {
  [K in keyof C]: { type: K } & InferFields<C[K]>;
}[keyof C];

/** For packed values only: records told apart by `type`. Packed by position, so add cases only at the end. */
export function variants<C extends Readonly<Record<string, Fields>>>(cases: C): Shape<Variants<C>> {
  return { kind: 'variants', cases };
}

/** A field that a format level added. Below that level it is not written, and reads as `fallback`. */
export function added<T>(level: number, shape: Shape<T>, fallback: NoInfer<T>): Shape<T> {
  // Rows are changed in place, so no two may share one list.
  const upgrade = (): T => (typeof fallback === 'object' && fallback !== null ? structuredClone(fallback) : fallback);
  return { ...shape, history: { level, before: null, upgrade, downgrade: () => null } };
}

/** A value that has had another shape since a format level. `before` may have a history of its own. */
export function changed<B, T>(
  level: number,
  change: Readonly<{ before: Shape<B>; after: Shape<T>; upgrade(before: B): T; downgrade(after: T): B }>,
): Shape<T> {
  const { after, ...history } = change;
  return { ...after, history: { level, ...history } };
}

export function described<T>(doc: string, shape: Shape<T>): Shape<T> {
  return { ...shape, doc };
}
