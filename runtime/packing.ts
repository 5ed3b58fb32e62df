import type { ByteReader, ByteWriter } from './bytes';
import type { Fields, Shape } from './shape';

/** The binary form of rows and internal messages: Avro's encodings, with no schema id and no checks. */
export type Packing<T> = Readonly<{ write(out: ByteWriter, value: T): void; read(input: ByteReader): T }>;

/**
 * Compiles a shape to straight-line code. Closures shared between shapes would make every field access polymorphic,
 * on the hottest path there is. Only field names and symbols from our own source go into the code.
 */
export function packing<T>(shape: Shape<T>): Packing<T> {
  const source = `
    const unknown = (what) => { throw new RangeError('not in the packed format: ' + what); };
    return { write(out, value) { ${writer(shape, 'value', 0)} }, read(input) { return ${reader(shape)}; } };`;
  return new Function(source)();
}

const quote = JSON.stringify;

function primitive(kind: 'text' | 'integer' | 'time' | 'decimal' | 'bytes'): string {
  return kind === 'time' ? 'integer' : kind;
}

function writer(shape: Shape<unknown>, value: string, depth: number): string {
  const fields = (of: Fields): string =>
    Object.entries(of)
      .map(([name, field]) => writer(field, `${value}[${quote(name)}]`, depth))
      .join('');
  const choose = (by: string, cases: (readonly [string, string])[]): string =>
    `switch (${by}) {${cases.map(([name, body], tag) => `case ${quote(name)}: out.byte(${tag}); ${body} break;`).join('')}
      default: unknown(${by}); }`;
  switch (shape.kind) {
    case 'flag':
      return `out.byte(${value} ? 1 : 0);`;
    case 'oneOf':
      return choose(
        value,
        shape.symbols.map((symbol) => [symbol, '']),
      );
    case 'optional':
      return `if (${value} === null) out.byte(0); else { out.byte(1); ${writer(shape.of, value, depth)} }`;
    case 'list':
      return `out.integer(${value}.length); for (const item${depth} of ${value}) {
        ${writer(shape.of, `item${depth}`, depth + 1)} }`;
    case 'record':
      return fields(shape.fields);
    case 'variants':
      return choose(
        `${value}.type`,
        Object.entries(shape.cases).map(([type, of]) => [type, fields(of)]),
      );
    case 'tolerant':
      throw new TypeError('a tolerant shape is for input, and cannot be packed');
    default:
      return `out.${primitive(shape.kind)}(${value});`;
  }
}

function reader(shape: Shape<unknown>): string {
  const fields = (of: Fields): string =>
    Object.entries(of)
      .map(([name, field]) => `${quote(name)}: ${reader(field)}`)
      .join(', ');
  const choose = (cases: string[]): string =>
    `((tag) => { switch (tag) {${cases.map((body, tag) => `case ${tag}: return ${body};`).join('')}
      default: unknown(tag); } })(input.byte())`;
  switch (shape.kind) {
    case 'flag':
      return '(input.byte() === 1)';
    case 'oneOf':
      return choose(shape.symbols.map((symbol) => quote(symbol)));
    case 'optional':
      return `(input.byte() === 0 ? null : ${reader(shape.of)})`;
    case 'list':
      return `((left) => { const items = []; while (left-- > 0) items.push(${reader(shape.of)}); return items; })(input.integer())`;
    case 'record':
      return `({ ${fields(shape.fields)} })`;
    case 'variants':
      return choose(Object.entries(shape.cases).map(([type, of]) => `{ type: ${quote(type)}, ${fields(of)} }`));
    case 'tolerant':
      throw new TypeError('a tolerant shape is for input, and cannot be packed');
    default:
      return `input.${primitive(shape.kind)}()`;
  }
}
