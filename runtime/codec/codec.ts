import type { ByteReader, ByteWriter } from './bytes';
import { compile, quote } from './compile';
import { FORMAT_LEVEL } from './format-level';
import { ONE_UNIT } from './quantity';
import type { Fields, History, Shape } from './shape';

/**
 * The binary form of rows and internal messages. It has Avro's encodings, with no schema id and no checks, except that
 * a time takes seven bytes, low byte first, which is quicker than a varint of that size. A value must be read at
 * the format level at which it was written, which is the newest unless one is given.
 */
export type Codec<T> = Readonly<{
  write(out: ByteWriter, value: T, level?: number): void;
  read(input: ByteReader, level?: number): T;
}>;

/** Where a shape lies in the value that is being compiled, and the histories that the compiled code calls. */
type Scope = Readonly<{ depth: number; histories: History[] }>;

const inner = (scope: Scope): Scope => ({ ...scope, depth: scope.depth + 1 });
const stepFor = (history: History, { histories }: Scope): string => `step${histories.push(history) - 1}`;

/**
 * Compiles a shape to straight-line code that keeps the buffer and the position in local variables. This is the
 * hottest path there is, and a call for each field would cost more than the field does.
 */
export function codec<T>(shape: Shape<T>): Codec<T> {
  const scope = { depth: 0, histories: [] };
  const write = `let b = out.buffer, at = out.length, v; ${writer(shape, 'value', scope)} out.length = at;`;
  const read = `let b = input.buffer, at = input.at, v, value; ${reader(shape, 'value', scope)} input.at = at;`;
  const level = `level = ${FORMAT_LEVEL}`;
  return compile(
    scope.histories,
    `{ write(out, value, ${level}) { ${write} }, read(input, ${level}) { ${read} return value; } }`,
  );
}

const fail = (what: string): string => `throw new RangeError(${what} + ' cannot be packed or unpacked');`;
const callOut = (call: string): string => `out.length = at; out.${call}; b = out.buffer; at = out.length;`;
const room = (bytes: number): string => `if (at + ${bytes} > b.length) { ${callOut(`reserve(${bytes})`)} }`;
const writeByte = (value: number | string): string => `${room(1)} b[at++] = ${value};`;
const writeInteger = (value: string): string =>
  `v = ${value}; if (v === (v & 63) && at < b.length) b[at++] = v << 1; else { ${callOut('integer(v)')} }`;

function writer(shape: Shape<unknown>, value: string, scope: Scope): string {
  const { history } = shape;
  const current = currentWriter(shape, value, scope);
  if (!history) return current;
  const old = `old${scope.depth}`;
  const before =
    history.before &&
    `const ${old} = ${stepFor(history, scope)}.downgrade(${value}); ${writer(history.before, old, inner(scope))}`;
  return `if (level >= ${history.level}) { ${current} } else { ${before ?? ''} }`;
}

function currentWriter(shape: Shape<unknown>, value: string, scope: Scope): string {
  const { depth } = scope;
  const fields = (of: Fields): string =>
    Object.entries(of)
      .map(([name, field]) => writer(field, `${value}[${quote(name)}]`, scope))
      .join('\n');
  const choose = (by: string, cases: (readonly [string, string])[]): string =>
    `switch (${by}) {${cases.map(([name, body], tag) => `case ${quote(name)}: { ${writeByte(tag)} ${body} break; }`).join('')}
      default: ${fail(by)} }`;
  switch (shape.kind) {
    case 'flag':
      return writeByte(`${value} ? 1 : 0`);
    case 'integer':
      return writeInteger(value);
    case 'quantity':
      return `v = ${value} / ${ONE_UNIT}; if (v === (v & 63) && at < b.length) b[at++] = v << 1;
        else { ${callOut(`quantity(${value}, level)`)} }`;
    case 'time':
      return `{ const time = ${value}; if (!Number.isSafeInteger(time)) ${fail('time')} ${room(7)}
        const low = time | 0, high = Math.floor(time / 2 ** 32) | 0;
        b[at] = low; b[at + 1] = low >> 8; b[at + 2] = low >> 16; b[at + 3] = low >> 24;
        b[at + 4] = high; b[at + 5] = high >> 8; b[at + 6] = high >> 16; at += 7; }`;
    case 'oneOf':
      return choose(
        value,
        shape.symbols.map((symbol) => [symbol, '']),
      );
    case 'optional':
      return `if (${value} === null) { ${writeByte(0)} } else { ${writeByte(1)} ${writer(shape.of, value, scope)} }`;
    case 'list':
      return `{ const list${depth} = ${value}; ${writeInteger(`list${depth}.length`)}
        for (let i = 0; i < list${depth}.length; i++) { const item${depth} = list${depth}[i];
          ${writer(shape.of, `item${depth}`, inner(scope))} } }`;
    case 'record':
      return fields(shape.fields);
    case 'variants':
      return choose(
        `${value}.type`,
        Object.entries(shape.cases).map(([type, of]) => [type, fields(of)]),
      );
    case 'tolerant':
      throw inputOnly();
    default:
      return callOut(`${shape.kind}(${value})`);
  }
}

const callIn = (method: string, target: string): string =>
  `input.at = at; ${target} = input.${method}(); at = input.at;`;
const readInteger = (target: string): string =>
  `v = b[at]; if (v < 128) { at++; ${target} = (v >> 1) ^ -(v & 1); } else { ${callIn('integer', target)} }`;

const unknownCase = `throw new RangeError('this release knows no case ' + b[at - 1] + ' at format level ' + level);`;

/** Statements that read a value into the variable `target`. */
function reader(shape: Shape<unknown>, target: string, scope: Scope): string {
  const { history } = shape;
  const current = currentReader(shape, target, scope);
  if (!history) return current;
  const before = history.before ? reader(history.before, target, scope) : '';
  return `if (level >= ${history.level}) { ${current} } else { ${before} ${target} = ${stepFor(history, scope)}.upgrade(${target}); }`;
}

function currentReader(shape: Shape<unknown>, target: string, scope: Scope): string {
  const { depth } = scope;
  const fields = (of: Fields, tag = ''): string => {
    const all = Object.entries(of).map(([name, field], index) => ({ name, field, local: `f${depth}_${index}` }));
    return `{ ${all.map(({ field, local }) => `let ${local}; ${reader(field, local, inner(scope))}`).join('\n')}
      ${target} = { ${tag} ${all.map(({ name, local }) => `${quote(name)}: ${local}`).join(', ')} }; }`;
  };
  const choose = (cases: string[]): string =>
    `switch (b[at++]) {${cases.map((body, tag) => `case ${tag}: ${body} break;`).join('')} default: ${unknownCase} }`;
  switch (shape.kind) {
    case 'flag':
      return `${target} = b[at++] === 1;`;
    case 'integer':
      return readInteger(target);
    case 'quantity':
      return `v = b[at]; if (v < 128) { at++; ${target} = ((v >> 1) ^ -(v & 1)) * ${ONE_UNIT}; }
        else { ${callIn('quantity', target)} }`;
    case 'time':
      return `${target} = ((b[at + 4] | b[at + 5] << 8 | b[at + 6] << 16) << 8 >> 8) * 2 ** 32
        + ((b[at] | b[at + 1] << 8 | b[at + 2] << 16 | b[at + 3] << 24) >>> 0); at += 7;`;
    case 'oneOf':
      return choose(shape.symbols.map((symbol) => `${target} = ${quote(symbol)};`));
    case 'optional':
      return `if (b[at++] === 0) ${target} = null; else { ${reader(shape.of, target, scope)} }`;
    case 'list':
      return `{ let count; ${readInteger('count')} if (!(count <= b.length - at)) ${fail('count')}
        const list${depth} = new Array(count);
        for (let i = 0; i < count; i++) { let item${depth}; ${reader(shape.of, `item${depth}`, inner(scope))} list${depth}[i] = item${depth}; }
        ${target} = list${depth}; }`;
    case 'record':
      return fields(shape.fields);
    case 'variants':
      return choose(Object.entries(shape.cases).map(([type, of]) => fields(of, `type: ${quote(type)},`)));
    case 'tolerant':
      throw inputOnly();
    default:
      return callIn(shape.kind, target);
  }
}

function inputOnly(): TypeError {
  return new TypeError('a tolerant shape is for input, and cannot be packed');
}
