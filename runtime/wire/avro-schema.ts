import { packedOnly } from '../codec/compile';
import type { Shape } from '../codec/shape';
import type { Json } from './json';

export const NAMESPACE = 'stockline';

/** The Avro schema of a shape. `doc` describes the outermost record. */
export function avroSchema(shape: Shape<unknown>, doc?: string): Json {
  return typeOf(doc ? { ...shape, doc } : shape, new Set());
}

function typeOf(shape: Shape<unknown>, defined: Set<string>): Json {
  switch (shape.kind) {
    case 'text':
    case 'oneOf':
      return 'string';
    case 'integer':
      return 'long';
    case 'time':
      return { type: 'long', logicalType: 'timestamp-millis' };
    case 'quantity':
    case 'decimal':
      return 'double';
    case 'flag':
      return 'boolean';
    case 'optional':
      return ['null', typeOf(shape.of, defined)];
    case 'tolerant':
      return typeOf(shape.of, defined);
    case 'list':
      return { type: 'array', items: typeOf(shape.of, defined) };
    case 'record': {
      // Avro defines a name once, and refers to it after that.
      if (defined.has(shape.name)) return shape.name;
      defined.add(shape.name);
      const head = defined.size === 1 ? { namespace: NAMESPACE, ...docEntry(shape.doc) } : {};
      const fields = Object.entries(shape.fields).map(([name, field]) => ({
        name,
        type: typeOf(field, defined),
        ...(field.kind === 'optional' && { default: null }),
        ...docEntry(docOf(field)),
      }));
      return { type: 'record', name: shape.name, ...head, fields };
    }
    case 'bytes':
    case 'variants':
      throw packedOnly();
  }
}

function docOf(shape: Shape<unknown>): string {
  const symbols = shape.kind === 'oneOf' ? `One of: ${shape.symbols.join(', ')}.` : '';
  return `${shape.doc ?? ''} ${shape.kind === 'optional' ? docOf(shape.of) : symbols}`.trim();
}

function docEntry(doc: string | undefined): Record<string, string> {
  return doc ? { doc } : {};
}
