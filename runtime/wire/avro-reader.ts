import { compile, quote } from '../codec/compile';
import type { Fields, Shape } from '../codec/shape';
import { badRecord } from '../errors';
import type { AvroInput } from './avro-input';
import type { WriterType } from './avro-types';
import { Unusable } from './check';

export type AvroRead = (input: AvroInput) => unknown;
type Of<Name> = Extract<WriterType, { typeName: Name }>;

const MAX_DEPTH = 64;
const MAX_DECIMAL_BYTES = 32;
/** As milliseconds this is 1973, and as seconds the year 5138, so a smaller bare number is not in milliseconds. */
const EARLIEST_BARE_TIME = 1e11;
const TICKS_PER_MS: Readonly<Record<string, bigint>> = { 'timestamp-micros': 1000n, 'timestamp-nanos': 1_000_000n };

/**
 * Compiles a reader of what one writer's schema holds for a shape, matching fields by name and passing over the rest.
 * It judges only the bytes. The value that it returns is still to be checked.
 */
export function avroReader(writer: WriterType, shape: Shape<unknown>): AvroRead {
  if (shape.kind === 'optional' || shape.kind === 'tolerant') return avroReader(writer, shape.of);
  switch (writer.typeName) {
    case 'null':
      return () => null;
    case 'boolean':
      return (input) => input.boolean();
    case 'string':
      return (input) => input.string();
    case 'enum':
      return (input) => input.choose(writer.symbols);
    case 'long':
      return shape.kind === 'time' ? readBareTime : (input) => input.long();
    case 'int':
      return shape.kind === 'time' ? unusable(writer) : (input) => input.long();
    case 'float':
      return shape.kind === 'time' ? unusable(writer) : (input) => input.float();
    case 'double':
      return shape.kind === 'time' ? unusable(writer) : (input) => input.double();
    case 'annotated':
      return annotatedReader(writer, shape);
    case 'union:wrapped':
      return unionReader(writer, shape);
    case 'array':
      return shape.kind === 'list' ? listReader(avroReader(writer.itemsType, shape.of)) : unusable(writer);
    case 'record':
    case 'error':
      return shape.kind === 'record' ? recordReader(writer.fields, shape.fields) : unusable(writer);
    default:
      return unusable(writer);
  }
}

function readBareTime(input: AvroInput): unknown {
  const time = input.long();
  return time >= EARLIEST_BARE_TIME ? time : new Unusable(`the bare long ${time}, which is too small for milliseconds`);
}

function annotatedReader(writer: Of<'annotated'>, shape: Shape<unknown>): AvroRead {
  const { logicalType, underlyingType: base, scale } = writer;
  if (shape.kind === 'time' && base.typeName === 'long') {
    if (logicalType === 'timestamp-millis') return (input) => input.long();
    const ticks = TICKS_PER_MS[logicalType];
    if (ticks) return (input) => Number(input.bigLong() / ticks);
  }
  if (logicalType === 'decimal' && (shape.kind === 'integer' || shape.kind === 'decimal')) {
    if (base.typeName === 'bytes') return (input) => decimalOf(input.slice(input.long()), scale);
    if (base.typeName === 'fixed') return (input) => decimalOf(input.slice(base.size), scale);
  }
  return unusable(writer);
}

function decimalOf(bytes: Buffer, scale: number): unknown {
  if (bytes.length === 0 || bytes.length > MAX_DECIMAL_BYTES) return new Unusable(`a decimal of ${bytes.length} bytes`);
  return Number(`${BigInt.asIntN(bytes.length * 8, BigInt(`0x${bytes.toString('hex')}`))}e${-scale}`);
}

function unionReader(writer: Of<'union:wrapped'>, shape: Shape<unknown>): AvroRead {
  // A branch is compiled when a record first takes it, because unions of unions multiply.
  const branches = writer.types.map((type): { type: WriterType; read?: AvroRead } => ({ type }));
  return (input) => {
    const branch = input.choose(branches);
    branch.read ??= avroReader(branch.type, shape);
    return branch.read(input);
  };
}

function listReader(readItem: AvroRead): AvroRead {
  return (input) => {
    const items: unknown[] = [];
    for (let left = input.block(); left > 0; left = left - 1 || input.block()) items.push(readItem(input));
    return items;
  };
}

function recordReader(written: Of<'record' | 'error'>['fields'], fields: Fields): AvroRead {
  const wanted = new Map(Object.entries(fields));
  const steps = written.map(({ name, type }) => {
    const shape = wanted.get(name);
    return shape ? avroReader(type, shape) : unusable(type);
  });
  const reads = steps.map((_, index) => `const value${index} = step${index}(input);`);
  const members = [...wanted.keys()].map((name) => {
    const index = written.findIndex((field) => field.name === name);
    return `${quote(name)}: ${index < 0 ? 'null' : `value${index}`}`;
  });
  return compile(steps, `(input) => { ${reads.join(' ')} return { ${members.join(', ')} }; }`);
}

function unusable(writer: WriterType): AvroRead {
  const value = new Unusable(`an Avro ${writer.typeName === 'annotated' ? writer.logicalType : writer.typeName}`);
  return (input) => {
    skip(input, writer, 0);
    return value;
  };
}

function skip(input: AvroInput, writer: WriterType, depth: number): unknown {
  if (depth > MAX_DEPTH) throw badRecord(`the Avro value is nested more than ${MAX_DEPTH} deep`);
  input.spend(1);
  switch (writer.typeName) {
    case 'null':
      return null;
    case 'boolean':
      return input.boolean();
    case 'int':
    case 'long':
    case 'enum':
      return input.long();
    case 'float':
      return input.float();
    case 'double':
      return input.double();
    case 'string':
    case 'bytes':
      return input.advance(input.long());
    case 'fixed':
      return input.advance(writer.size);
    case 'annotated':
      return skip(input, writer.underlyingType, depth);
    case 'union:wrapped':
      return skip(input, input.choose(writer.types), depth);
    case 'record':
    case 'error':
      for (const { type } of writer.fields) skip(input, type, depth + 1);
      return null;
    case 'array':
    case 'map':
      for (let left = input.block(); left > 0; left = left - 1 || input.block()) {
        if (writer.typeName === 'map') input.advance(input.long());
        skip(input, writer.typeName === 'map' ? writer.valuesType : writer.itemsType, depth + 1);
      }
      return null;
  }
}
