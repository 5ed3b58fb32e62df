import { type Schema, Type, types } from 'avsc';
import type { AvroInput } from './avro-input';
import { Unusable } from './check';
import { type Conversion, conversionOf } from './logical-types';

/** An avsc type, with the members by which avsc's types read one another. */
export type AvroType = Readonly<{
  typeName: string;
  fields: readonly Readonly<{ name: string; type: AvroType }>[];
  itemsType: AvroType;
  valuesType: AvroType;
  underlyingType: AvroType;
  _read(input: AvroInput): unknown;
}>;

type Read = (input: AvroInput) => unknown;

const PRIMITIVE = /^(null|boolean|int|long|float|double|bytes|string)$/;
const NAMED = /^(record|error|enum|fixed)$/;
const FLOAT_DIGITS = 9;
const MAP = new Unusable('an Avro map');

/** Parses a writer's schema, after those that it refers to. Throws if one is not valid Avro. */
export function parseAvro(schema: unknown, references: readonly unknown[] = []): AvroType {
  const options = { registry: {}, wrapUnions: false, omitRecordMethods: true, logicalTypes: { guarded: Guarded } };
  for (const reference of references) Type.forSchema(forReading(reference), options);
  return Type.forSchema(forReading(schema), options) as unknown as AvroType;
}

/**
 * Keeps only what reading needs, and marks types as `Guarded`, which also lets any union give a bare value. avsc
 * refuses some of the rest that registries accept, such as a default from a union's second branch.
 */
function forReading(schema: unknown): Schema {
  if (Array.isArray(schema)) return schema.map(forReading) as Schema;
  if (typeof schema === 'string') return PRIMITIVE.test(schema) ? forReading({ type: schema }) : validName(schema);
  const { type, name, namespace, fields, items, values, symbols, size, logicalType, scale = 0 } = Object(schema);
  if (type === 'null') return type;
  if (type === undefined) throw new Error('a type is missing');
  if (!PRIMITIVE.test(type) && !NAMED.test(type) && type !== 'array' && type !== 'map') return forReading(type);
  const convert =
    conversionOf(String(logicalType), Number(scale)) ?? conversionOf(Object(schema)['connect.name'], Number(scale));
  // The input guards strings by itself, and they are most of what is read.
  if (type === 'string' && !convert) return type;
  return {
    ...{ type, symbols, size, convert, logicalType: 'guarded' },
    ...(NAMED.test(type) && { name: validName(name), namespace: namespace ? validName(namespace) : namespace }),
    fields: fields?.map((field: { name: string; type: unknown }) => ({
      name: validName(field.name),
      type: forReading(field.type),
    })),
    items: items && forReading(items),
    values: values && forReading(values),
  } as Schema;
}

/** Java's Avro has long taken names that the specification does not, such as Debezium's `shop-db.public`. */
function validName(name: string): string {
  return name.replace(/[^\w.]|(?<=^|\.)\d|^_(?=_proto__$)/g, (character) => `_${character.charCodeAt(0)}_`);
}

/** Reads a value within its input's limits, and gives it the meaning of its logical type. */
class Guarded extends types.LogicalType {
  readonly _read: Read;

  constructor(schema: Schema, options: unknown) {
    super(schema, options);
    const convert: Conversion | null = Object(schema).convert;
    const type = this.underlyingType as unknown as AvroType;
    const read = boundedRead(type);
    if (convert) this._read = (input) => convert(read(input));
    // A long beyond 2^53 is rounded, and no field's range allows it.
    else this._read = type.typeName === 'long' ? (input) => Number(input.readExactLong()) : read;
  }
}

function boundedRead(type: AvroType): Read {
  switch (type.typeName) {
    case 'long':
      return (input) => input.readExactLong();
    case 'float':
      return (input) => meantBy(Number(type._read(input)));
    case 'array':
      return (input) => readBlocks(input, () => type.itemsType._read(input));
    case 'map':
      return (input) => {
        readBlocks(input, () => [input.readString(), type.valuesType._read(input)]);
        return MAP;
      };
    case 'record':
    case 'error':
      return (input) => {
        input.enterRecord(type.fields.length);
        const value = type._read(input);
        input.leaveRecord();
        return value;
      };
    default:
      return (input) => type._read(input);
  }
}

/** The shortest decimal that a 32-bit float stands for: 0.1, and not 0.10000000149011612. */
function meantBy(float: number): number {
  for (let digits = 1; digits <= FLOAT_DIGITS && !Number.isInteger(float); digits++) {
    const decimal = Number(float.toPrecision(digits));
    if (Math.fround(decimal) === float) return decimal;
  }
  return float;
}

function readBlocks(input: AvroInput, readItem: () => unknown): unknown[] {
  const items: unknown[] = [];
  for (let left = input.readBlockCount(); left > 0; left = left - 1 || input.readBlockCount()) items.push(readItem());
  return items;
}
