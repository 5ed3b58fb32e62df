import { compile, perShape, quote } from '../codec/compile';
import { toUnits } from '../codec/quantity';
import type { Fields, Shape } from '../codec/shape';
import { checker } from './check';
import { formatTime } from './time';

export type Json = string | number | boolean | null | Json[] | { [name: string]: Json };

const parserOf = perShape((shape) => checker(shape, { numericTimes: false, textLimits: true }));

/** Checks a value that came from `JSON.parse`. Throws `bad_record`, naming the field and what is wrong with it. */
export function parseJson<T>(shape: Shape<T>, value: unknown): T {
  return parserOf(shape)(value) as T;
}

/** The value as users see it: times are ISO 8601, and bytes are base64. */
export function toJson<T>(shape: Shape<T>, value: NoInfer<T>): Json {
  return jsonConverter(shape)(value);
}

type Convert = (value: unknown) => Json;

/** The shape vouches for the value's type, which is what the casts rest on. */
export const jsonConverter: (shape: Shape<unknown>) => Convert = perShape((shape): Convert => {
  switch (shape.kind) {
    case 'time':
      return formatTime as Convert;
    case 'quantity':
      return toUnits as Convert;
    case 'bytes':
      return (value) => (value as Buffer).toString('base64');
    case 'optional': {
      const convert = jsonConverter(shape.of);
      return (value) => (value === null || value === undefined ? null : convert(value));
    }
    case 'tolerant': {
      const convert = jsonConverter(shape.of);
      return (value) => (value && typeof value === 'object' && 'fault' in value ? (value as Json) : convert(value));
    }
    case 'list': {
      const convert = jsonConverter(shape.of);
      return (value) => (value as unknown[]).map((item) => convert(item));
    }
    case 'record':
      return recordConverter(shape.fields, '');
    case 'variants': {
      const cases = Object.entries(shape.cases);
      const byType = new Map(cases.map(([type, fields]) => [type, recordConverter(fields, 'type: value.type,')]));
      return (value) => byType.get((value as { type: string }).type)?.(value) ?? null;
    }
    default:
      return (value) => value as Json;
  }
});

function recordConverter(fields: Fields, first: string): Convert {
  const members = Object.keys(fields).map((name, index) => `${quote(name)}: step${index}(value[${quote(name)}])`);
  return compile(Object.values(fields).map(jsonConverter), `(value) => ({ ${first} ${members.join(', ')} })`);
}
