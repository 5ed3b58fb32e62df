import { compile, packedOnly, quote } from '../codec/compile';
import type { Fields, Shape } from '../codec/shape';
import { badRecord } from '../errors';
import { LATEST_TIME, parseTime } from './time';

export type CheckRules = Readonly<{
  /** Avro gives times as numbers. In JSON a number could be seconds or milliseconds, so it is refused. */
  numericTimes: boolean;
  /** Off for what Stockline wrote itself, whose texts may be built from several inputs. */
  textLimits: boolean;
}>;

/** Stands for an Avro value that no field can take. `what` ends the sentence "must be ..., not". */
export class Unusable {
  constructor(readonly what: string) {}
}

/** Not an `Error`, whose stack trace would be most of the cost of an order with thousands of bad lines. */
class Problem {
  path = '';
  constructor(private readonly complaint: string) {}

  get sentence(): string {
    return `${this.path.replace(/^\./, '') || 'the value'} ${this.complaint}`;
  }
}

type Check = (value: unknown) => unknown;

const SHOWN_LENGTH = 60;
export const IDENTIFIER = /^(?=\s*\S)[^\p{Cc}\p{Cs}]+$/u;
const LONE_SURROGATE = /\p{Cs}/u;

/** Returns a function that gives the shape's value, without unknown fields, or throws `bad_record`. */
export function checker<T>(shape: Shape<T>, rules: CheckRules): (value: unknown) => T {
  const check = checkOf(shape, rules);
  return (value) => {
    try {
      return check(value) as T;
    } catch (error) {
      throw error instanceof Problem ? badRecord(error.sentence) : error;
    }
  };
}

function checkOf(shape: Shape<unknown>, rules: CheckRules): Check {
  switch (shape.kind) {
    case 'text':
      if (rules.textLimits) return textCheck(shape.maxLength, shape.identifier);
      return (value) => (typeof value === 'string' ? value : refuse('a string', value));
    case 'integer':
      return integerCheck(shape.min, shape.max);
    case 'time':
      return (value) => checkTime(value, rules.numericTimes);
    case 'decimal':
      return (value) => (Number.isFinite(value) ? value : refuse('a number', value));
    case 'flag':
      return (value) => (typeof value === 'boolean' ? value : refuse('true or false', value));
    case 'oneOf':
      return (value) =>
        shape.symbols.find((symbol) => symbol === value) ?? refuse(`one of ${shape.symbols.join(', ')}`, value);
    case 'optional': {
      const check = checkOf(shape.of, rules);
      return (value) => (value === null || value === undefined ? null : check(value));
    }
    case 'tolerant':
      return tolerantCheck(checkOf(shape.of, rules));
    case 'list':
      return listCheck(checkOf(shape.of, rules), shape.maxLength);
    case 'record':
      return recordCheck(shape.fields, rules);
    case 'bytes':
    case 'variants':
      throw packedOnly();
  }
}

function textCheck(maxLength: number, identifier: boolean): Check {
  return (value) => {
    if (typeof value !== 'string') return refuse('a string', value);
    if (value.length > maxLength) throw new Problem(`has ${value.length} characters, and the limit is ${maxLength}`);
    if (identifier ? IDENTIFIER.test(value) : !LONE_SURROGATE.test(value)) return value;
    if (LONE_SURROGATE.test(value)) return refuse('well-formed Unicode', value);
    throw new Problem(value.trim() === '' ? 'is blank' : `has a control character: ${show(value)}`);
  };
}

function integerCheck(min: number, max: number): Check {
  return (value) => {
    if (typeof value !== 'number' || !Number.isInteger(value)) return refuse('a whole number', value);
    // Adding zero turns -0 into 0.
    return value >= min && value <= max ? value + 0 : refuse(`from ${min} to ${max}`, value);
  };
}

function checkTime(value: unknown, numeric: boolean): number {
  const time = typeof value === 'string' ? parseTime(value) : numeric && typeof value === 'number' ? value : null;
  if (time !== null) return time >= 0 && time <= LATEST_TIME ? time : refuse('in the years 1970 to 9999', value);
  const isText = !numeric || typeof value === 'string';
  return refuse(isText ? 'a real time with an offset, such as 2026-03-01T09:30:00Z' : 'a timestamp', value);
}

function tolerantCheck(check: Check): Check {
  return (value) => {
    try {
      return check(value);
    } catch (error) {
      if (error instanceof Problem) return { fault: error.sentence };
      throw error;
    }
  };
}

function listCheck(check: Check, maxLength: number): Check {
  return (value) => {
    if (!Array.isArray(value)) return refuse('a list', value);
    if (value.length > maxLength) throw new Problem(`has ${value.length} items, and the limit is ${maxLength}`);
    const items: unknown[] = [];
    try {
      for (const item of value) items.push(check(item));
    } catch (error) {
      throw within(`[${items.length}]`, error);
    }
    return items;
  };
}

function recordCheck(fields: Fields, rules: CheckRules): Check {
  const members = Object.keys(fields).map(
    (name, index) => `${quote(name)}: step${index + 2}(value[name = ${quote(name)}])`,
  );
  return compile(
    [requireObject, within, ...Object.values(fields).map((field) => checkOf(field, rules))],
    `(value) => {
      step0(value);
      let name;
      try { return { ${members.join(', ')} }; } catch (error) { throw step1('.' + name, error); }
    }`,
  );
}

function requireObject(value: unknown): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || value instanceof Unusable) {
    refuse('an object', value);
  }
}

function within(step: string, error: unknown): unknown {
  if (error instanceof Problem) error.path = step + error.path;
  return error;
}

function refuse(wanted: string, value: unknown): never {
  throw new Problem(value === undefined || value === null ? 'is missing' : `must be ${wanted}, not ${show(value)}`);
}

function show(value: unknown): string {
  if (value instanceof Unusable) return value.what;
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'an object';
  if (typeof value !== 'string') return typeof value === 'number' ? `the number ${value}` : String(value);
  return quote(value.length > SHOWN_LENGTH ? `${value.slice(0, SHOWN_LENGTH)}...` : value);
}
