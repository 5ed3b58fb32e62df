import { compile, packedOnly, quote } from '../codec/compile';
import { exactQuantity } from '../codec/quantity';
import type { Fields, Shape } from '../codec/shape';
import { badRecord } from '../errors';
import { LATEST_TIME, parseTime } from './time';

export type CheckRules = Readonly<{
  /** Takes a bare number for milliseconds, as Avro writers mean it. In JSON it could as well be seconds. */
  numericTimes: boolean;
  /** Off for what Stockline wrote itself, whose texts may be built from several inputs. */
  textLimits: boolean;
}>;

/** Stands for a value that no field can take. `what` ends the sentence "must be ..., not". */
export class Unusable {
  constructor(readonly what: string) {}
}

/** A number that its writer's schema declares to be a moment in time. */
export class Timestamp {
  constructor(readonly epochMs: number) {}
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
/** As milliseconds this is 1973, and as seconds the year 5138, so a smaller bare number is not in milliseconds. */
const EARLIEST_BARE_TIME = 1e11;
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
    case 'quantity':
      return quantityCheck(shape.min, shape.max);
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

function quantityCheck(min: number, max: number): Check {
  return (value) => {
    if (typeof value !== 'number' || !Number.isFinite(value)) return refuse('a number', value);
    if (value < min || value > max) return refuse(`from ${min} to ${max}`, value);
    return exactQuantity(value) ?? refuse('a number with at most three decimals', value);
  };
}

function checkTime(value: unknown, numeric: boolean): number {
  const time = value instanceof Timestamp ? value.epochMs : epochMsOf(value, numeric);
  return time >= 0 && time <= LATEST_TIME ? time : refuse('in the years 1970 to 9999', value);
}

function epochMsOf(value: unknown, numeric: boolean): number {
  if (numeric && typeof value === 'number' && Number.isInteger(value)) {
    return value >= EARLIEST_BARE_TIME ? value : refuse('a timestamp, or large enough to be milliseconds', value);
  }
  const time = typeof value === 'string' ? parseTime(value) : null;
  const isText = typeof value === 'string' || !(numeric || value instanceof Unusable);
  return time ?? refuse(isText ? 'a real time with an offset, such as 2026-03-01T09:30:00Z' : 'a timestamp', value);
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
  if (typeof value !== 'object' || value === null || nameOf(value) !== null) refuse('an object', value);
}

/** Null for a plain record. */
function nameOf(value: object): string | null {
  if (value instanceof Unusable) return value.what;
  if (value instanceof Timestamp) return `the timestamp ${value.epochMs}`;
  if (Array.isArray(value)) return 'a list';
  return ArrayBuffer.isView(value) ? 'bytes' : null;
}

function within(step: string, error: unknown): unknown {
  if (error instanceof Problem) error.path = step + error.path;
  return error;
}

function refuse(wanted: string, value: unknown): never {
  throw new Problem(value === undefined || value === null ? 'is missing' : `must be ${wanted}, not ${show(value)}`);
}

function show(value: unknown): string {
  if (typeof value === 'object' && value !== null) return nameOf(value) ?? 'an object';
  if (typeof value !== 'string') return typeof value === 'number' ? `the number ${value}` : String(value);
  return quote(value.length > SHOWN_LENGTH ? `${value.slice(0, SHOWN_LENGTH)}...` : value);
}
