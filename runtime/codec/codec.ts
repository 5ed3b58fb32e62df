import type { ByteReader, ByteWriter } from './bytes';
import { compile, quote } from './compile';
import { FORMAT_LEVEL } from './format-level';
import { ONE_UNIT } from './quantity';
import type { Fields, Shape } from './shape';

/**
 * The binary form of rows and internal messages. It has Avro's encodings, with no schema id and no checks, except that
 * a time takes seven bytes, low byte first, which is quicker than a varint of that size. A value must be read at
 * the format level at which it was written, which is the newest unless one is given.
 */
export type Codec<T> = Readonly<{
  write(out: ByteWriter, value: T, level?: number): void;
  read(input: ByteReader, level?: number): T;
}>;

/** The format level that one function is being compiled for, and the other functions that its code calls. */
type Scope = Readonly<{ level: number; steps: unknown[] }>;

/**
 * Compiles a shape to straight-line code that keeps the buffer and the position in local variables. This is the
 * hottest path there is, and a call for each field would cost more than the field does. Each format level, case of a
 * message and item of a list does get a function of its own, because V8 optimises large ones late and badly.
 */
export function codec<T>(shape: Shape<T>): Codec<T> {
  const writers: ((out: ByteWriter, value: T) => void)[] = [];
  const readers: ((input: ByteReader) => T)[] = [];
  return {
    write(out, value, level = FORMAT_LEVEL): void {
      writers[level] ??= compileWriter(shape, level);
      writers[level](out, value);
    },
    read(input, level = FORMAT_LEVEL): T {
      readers[level] ??= compileReader(shape, level);
      return readers[level](input);
    },
  };
}

const stepFor = (step: unknown, { steps }: Scope): string => `step${steps.push(step) - 1}`;
const fail = (what: string): string => `throw new RangeError(${what} + ' cannot be packed or unpacked');`;
const asRecord = (fields: Fields): Shape<unknown> => ({ kind: 'record', name: '', fields });

/** Each write in line has an `at++`, and takes no more than this. */
const FIELD_BYTES = 7;
/** One check at a function's start, and one after each call, leave room for all of its writes in line. */
const MAKE_ROOM = 'if (at + room > b.length) { out.length = at; out.reserve(room); b = out.buffer; }';

function compileWriter<T>(shape: Shape<T>, level: number): (out: ByteWriter, value: T) => void {
  const scope = { level, steps: [] };
  const body = writer(shape, 'value', scope);
  const code = `let b = out.buffer, at = out.length, v; ${MAKE_ROOM} ${body} out.length = at;`;
  const room = body.split('at++').length * FIELD_BYTES;
  return compile(scope.steps, `(out, value) => { const room = ${room}; ${code} }`);
}

const callOut = (call: string): string => `out.length = at; ${call}; b = out.buffer; at = out.length; ${MAKE_ROOM}`;
const writeInteger = (value: string, slowly = 'out.integer(v)'): string =>
  `v = ${value}; if (v === (v & 63)) b[at++] = v << 1;
   else if (v === (v & 8191)) { b[at++] = v << 1 | 128; b[at++] = v >> 6; } else { ${callOut(slowly)} }`;

function writer(shape: Shape<unknown>, value: string, scope: Scope): string {
  const { history } = shape;
  if (history && scope.level < history.level) {
    const { before, downgrade } = history;
    return before ? writeApart(before, `${stepFor(downgrade, scope)}(${value})`, scope) : '';
  }
  const choose = (by: string, cases: (readonly [string, string])[]): string =>
    `switch (${by}) {${cases.map(([name, body], tag) => `case ${quote(name)}: b[at++] = ${tag}; ${body} break;`).join('')}
      default: ${fail(by)} }`;
  switch (shape.kind) {
    case 'flag':
      return `b[at++] = ${value} ? 1 : 0;`;
    case 'integer':
      return writeInteger(value);
    case 'quantity':
      return writeInteger(`${value} / ${ONE_UNIT}`, `out.quantity(${value}, ${scope.level})`);
    case 'time':
      return `{ const time = ${value}; if (!Number.isSafeInteger(time)) ${fail('time')}
        const low = time | 0, high = Math.floor(time / 2 ** 32) | 0;
        b[at] = low; b[at + 1] = low >> 8; b[at + 2] = low >> 16; b[at + 3] = low >> 24;
        b[at + 4] = high; b[at + 5] = high >> 8; at += 6; b[at++] = high >> 16; }`;
    case 'oneOf':
      return choose(
        value,
        shape.symbols.map((symbol) => [symbol, '']),
      );
    case 'optional':
      return `if (${value} === null) b[at++] = 0; else { b[at++] = 1; ${writer(shape.of, value, scope)} }`;
    case 'list':
      return `{ const list = ${value}; ${writeInteger('list.length')}
        for (let i = 0; i < list.length; i++) { ${writeApart(shape.of, 'list[i]', scope)} } }`;
    case 'record':
      return Object.entries(shape.fields)
        .map(([name, field]) => writer(field, `${value}[${quote(name)}]`, scope))
        .join('\n');
    case 'variants':
      return choose(
        `${value}.type`,
        Object.entries(shape.cases).map(([type, of]) => [type, writeApart(asRecord(of), value, scope)]),
      );
    case 'tolerant':
      throw inputOnly();
    default:
      return callOut(`out.${shape.kind}(${value})`);
  }
}

function writeApart(shape: Shape<unknown>, value: string, scope: Scope): string {
  return callOut(`${stepFor(compileWriter(shape, scope.level), scope)}(out, ${value})`);
}

/** `type` names the case of a message. */
function compileReader<T>(shape: Shape<T>, level: number, type?: string): (input: ByteReader) => T {
  const scope = { level, steps: [] };
  const body = reader(shape, 'value', scope, type);
  return compile(
    scope.steps,
    `(input) => { let b = input.buffer, at = input.at, v, value; ${body} input.at = at; return value; }`,
  );
}

const callIn = (call: string, target: string): string => `input.at = at; ${target} = ${call}; at = input.at;`;
const readInteger = (target: string, slowly = 'input.integer()', scale = 1): string =>
  `v = b[at]; if (v < 128) { at++; ${target} = ((v >> 1) ^ -(v & 1)) * ${scale}; } else { ${callIn(slowly, target)} }`;

/** Statements that read a value into the variable `target`. */
function reader(shape: Shape<unknown>, target: string, scope: Scope, type?: string): string {
  const { history } = shape;
  if (history && scope.level < history.level) {
    const before = history.before ? reader(history.before, target, scope) : '';
    return `${before} ${target} = ${stepFor(history.upgrade, scope)}(${target});`;
  }
  const apart = (of: Shape<unknown>, into: string, name?: string): string =>
    callIn(`${stepFor(compileReader(of, scope.level, name), scope)}(input)`, into);
  const choose = (cases: string[]): string =>
    `switch (b[at++]) {${cases.map((body, tag) => `case ${tag}: ${body} break;`).join('')}
      default: throw new RangeError('this release knows no case ' + b[at - 1] + ' at format level ${scope.level}'); }`;
  switch (shape.kind) {
    case 'flag':
      return `${target} = b[at++] === 1;`;
    case 'integer':
      return readInteger(target);
    case 'quantity':
      return readInteger(target, 'input.quantity()', ONE_UNIT);
    case 'time':
      return `${target} = ((b[at + 4] | b[at + 5] << 8 | b[at + 6] << 16) << 8 >> 8) * 2 ** 32
        + ((b[at] | b[at + 1] << 8 | b[at + 2] << 16 | b[at + 3] << 24) >>> 0); at += 7;`;
    case 'oneOf':
      return choose(shape.symbols.map((symbol) => `${target} = ${quote(symbol)};`));
    case 'optional':
      return `if (b[at++] === 0) ${target} = null; else { ${reader(shape.of, target, scope)} }`;
    case 'list':
      return `{ let count; ${readInteger('count')} if (!(count <= b.length - at)) ${fail('count')}
        ${target} = count === 0 ? [] : new Array(count);
        for (let i = 0; i < count; i++) { ${apart(shape.of, `${target}[i]`)} } }`;
    case 'record': {
      const all = Object.entries(shape.fields).map(([name, field], index) => ({
        name,
        field,
        local: `${target}_${index}`,
      }));
      return `{ ${all.map(({ field, local }) => `let ${local}; ${reader(field, local, scope)}`).join('\n')}
        ${target} = { ${type ? `type: ${quote(type)},` : ''} ${all.map(({ name, local }) => `${quote(name)}: ${local}`).join(', ')} }; }`;
    }
    case 'variants':
      return choose(Object.entries(shape.cases).map(([name, of]) => apart(asRecord(of), target, name)));
    case 'tolerant':
      throw inputOnly();
    default:
      return callIn(`input.${shape.kind}()`, target);
  }
}

function inputOnly(): TypeError {
  return new TypeError('a tolerant shape is for input, and cannot be packed');
}
