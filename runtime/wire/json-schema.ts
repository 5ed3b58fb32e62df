import { packedOnly } from '../codec/compile';
import type { Shape } from '../codec/shape';
import type { Json } from './json';

export type JsonSchema = { [keyword: string]: Json };

/** Describes a shape's JSON form in JSON Schema 2020-12, the dialect of OpenAPI 3.1. */
export function jsonSchema(shape: Shape<unknown>): JsonSchema {
  return shape.doc ? { ...keywords(shape), description: shape.doc } : keywords(shape);
}

function keywords(shape: Shape<unknown>): JsonSchema {
  switch (shape.kind) {
    case 'text':
      return { type: 'string', ...(shape.identifier && { minLength: 1 }), maxLength: shape.maxLength };
    case 'integer':
      return { type: 'integer', minimum: shape.min, maximum: shape.max };
    case 'quantity':
      return { type: 'number', minimum: shape.min, maximum: shape.max };
    case 'time':
      return { type: 'string', format: 'date-time' };
    case 'decimal':
      return { type: 'number' };
    case 'flag':
      return { type: 'boolean' };
    case 'oneOf':
      return { type: 'string', enum: [...shape.symbols] };
    case 'optional':
      return { anyOf: [jsonSchema(shape.of), { type: 'null' }] };
    case 'tolerant':
      return jsonSchema(shape.of);
    case 'list':
      return { type: 'array', items: jsonSchema(shape.of), maxItems: shape.maxLength };
    case 'record': {
      const fields = Object.entries(shape.fields);
      return {
        title: shape.name,
        type: 'object',
        properties: Object.fromEntries(fields.map(([name, field]) => [name, jsonSchema(field)])),
        required: fields.filter(([, field]) => field.kind !== 'optional').map(([name]) => name),
      };
    }
    case 'bytes':
    case 'variants':
      throw packedOnly();
  }
}
