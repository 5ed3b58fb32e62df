import type { ByteWriter } from '../codec/bytes';
import { compile, packedOnly, quote } from '../codec/compile';
import type { Shape } from '../codec/shape';

/** Compiles a writer of the Avro that `avroSchema` describes. */
export function avroWriter<T>(shape: Shape<T>): (out: ByteWriter, value: T) => void {
  return compile([], `(out, value) => { ${statements(shape, 'value', 0)} }`);
}

function statements(shape: Shape<unknown>, value: string, depth: number): string {
  switch (shape.kind) {
    case 'text':
    case 'oneOf':
      return `out.text(${value});`;
    case 'integer':
    case 'time':
      return `out.integer(${value});`;
    case 'decimal':
      return `out.decimal(${value});`;
    case 'flag':
      return `out.byte(${value} ? 1 : 0);`;
    case 'optional':
      return `if (${value} === null) out.integer(0); else { out.integer(1); ${statements(shape.of, value, depth)} }`;
    case 'tolerant':
      return statements(shape.of, value, depth);
    case 'list':
      // A list is one block of items, if it has any, and then an empty block.
      return `if (${value}.length > 0) out.integer(${value}.length);
        for (const item${depth} of ${value}) { ${statements(shape.of, `item${depth}`, depth + 1)} }
        out.integer(0);`;
    case 'record':
      return Object.entries(shape.fields)
        .map(([name, field]) => statements(field, `${value}[${quote(name)}]`, depth))
        .join('');
    case 'bytes':
    case 'variants':
      throw packedOnly();
  }
}
