import type { Shape } from '../codec/shape';
import { conversionOf } from './logical-types';

/** Kafka Connect's JSON converter puts each value beside its schema, unless `schemas.enable` is off. */
export function unwrapEnvelope(shape: Shape<unknown>, json: unknown): unknown {
  if (typeof json !== 'object' || json === null || !('payload' in json && 'schema' in json)) return json;
  return Object.keys(json).length === 2 ? withLogicalTypes(shape, json.schema, json.payload) : json;
}

/**
 * Converts the fields that a shape wants, as their logical types say. The schema is an envelope's, or a JSON Schema,
 * where Connect puts a logical type's name in `title`.
 */
export function withLogicalTypes(shape: Shape<unknown>, schema: unknown, value: unknown): unknown {
  if (value === null || value === undefined) return null;
  if (shape.kind === 'optional' || shape.kind === 'tolerant') return withLogicalTypes(shape.of, schema, value);
  const { name, title, parameters, fields, properties, items } = Object(withoutNull(schema));
  if (shape.kind === 'list') {
    const fits = Array.isArray(value) && value.length <= shape.maxLength;
    return fits ? value.map((item) => withLogicalTypes(shape.of, items, item)) : value;
  }
  if (shape.kind === 'record') {
    if (typeof value !== 'object' || Array.isArray(value)) return value;
    const schemaOf = (field: string): unknown =>
      Array.isArray(fields) ? fields.find((each) => each?.field === field) : properties?.[field];
    const converted = Object.entries(shape.fields).map(([field, wanted]) => [
      field,
      withLogicalTypes(wanted, schemaOf(field), Reflect.get(value, field)),
    ]);
    return Object.fromEntries(converted);
  }
  const logicalType = name ?? title;
  const convert = typeof logicalType === 'string' && conversionOf(logicalType, Number(parameters?.scale));
  if (!convert) return value;
  // A decimal is its bytes in base64, unless `decimal.format` is NUMERIC.
  return convert(logicalType.endsWith('.Decimal') && isBase64(value) ? Buffer.from(value, 'base64') : value);
}

function isBase64(value: unknown): value is string {
  return typeof value === 'string' && Buffer.from(value, 'base64').toString('base64') === value;
}

/** In a JSON Schema, an optional field is one of null and its type. */
function withoutNull(schema: unknown): unknown {
  const { oneOf } = Object(schema);
  return Array.isArray(oneOf) ? oneOf.find((branch) => branch?.type !== 'null') : schema;
}
