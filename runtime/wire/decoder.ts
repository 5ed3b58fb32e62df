import { isDeepStrictEqual } from 'node:util';
import { badRecord, hasCode, messageOf, unavailable } from '../errors';
import type { LogRecord } from '../log/record-batch';
import type { Topic } from '../topic';
import type { AvroRead } from './avro-reader';
import { checker } from './check';
import { unwrapEnvelope, withLogicalTypes } from './connect-json';
import { type Framing, framingOf, type SchemaId } from './framing';
import type { Decoder } from './wire';
import type { WriterSchema, WriterSchemas } from './writer-schemas';

export const MAX_VALUE_BYTES = 1_000_000;

const OPENING_BRACE = 0x7b;
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Reads an inbound topic, where each producer has its own format and schema. */
export class InputDecoder<T> implements Decoder<T> {
  private readonly checkAvro: (value: unknown) => T;
  private readonly checkJson: (value: unknown) => T;

  constructor(
    private readonly topic: Topic<T>,
    private readonly schemas: Pick<WriterSchemas, 'get' | 'load'>,
  ) {
    this.checkAvro = checker(topic.shape, { numericTimes: true, textLimits: true });
    this.checkJson = checker(topic.shape, { numericTimes: false, textLimits: true });
  }

  prepare(records: readonly LogRecord[]): Promise<void> {
    const ids = new Set<SchemaId>();
    for (const record of records) {
      const framing = record.fault === null && framingOf(record);
      if (framing) ids.add(framing.id);
    }
    return this.schemas.load(ids);
  }

  decode(record: LogRecord): T {
    const framing = framingOf(record);
    const body = bodyOf(record, framing);
    if (!framing) return this.readPlain(body);
    const meanings = this.schemas.get(framing.id);
    if (meanings === undefined) throw unavailable(`schema ${framing.id} has not been fetched`);
    if (typeof meanings === 'string') {
      // JSON whose schema is named in a header can be read without it.
      if (framing.prefixBytes === 0 && body[0] === OPENING_BRACE) return this.readPlain(body);
      throw badRecord(meanings);
    }
    const [only] = meanings;
    return only && meanings.length === 1 ? this.read(only, body) : this.readAny(meanings, body, framing.id);
  }

  private readPlain(body: Buffer): T {
    return this.checkJson(unwrapEnvelope(this.topic.shape, readJson(body)));
  }

  private read(schema: WriterSchema, body: Buffer): T {
    if ('readAvro' in schema) return this.checkAvro(schema.readAvro(body));
    return this.checkJson(withLogicalTypes(this.topic.shape, schema.jsonSchema, readJson(body)));
  }

  /** Takes the value only if every schema that can read the bytes agrees on it. */
  private readAny(schemas: readonly WriterSchema[], body: Buffer, id: SchemaId): T {
    const values: T[] = [];
    let refusal: unknown;
    for (const schema of schemas) {
      try {
        values.push(this.read(schema, body));
      } catch (error) {
        if (!hasCode(error, 'bad_record')) throw error;
        refusal ??= error;
      }
    }
    const [value] = values;
    if (value === undefined) throw refusal;
    if (values.every((other) => isDeepStrictEqual(other, value))) return value;
    throw badRecord(
      `the registry has given the id ${id} to another schema, and the two read this value differently; ` +
        'restore the registry, restart Stockline and retry the record, or have it sent again',
    );
  }
}

/** Reads an outbound topic. Stockline is its only writer, so no schema id is looked up. */
export class OutputDecoder<T> implements Decoder<T> {
  private readonly check: (value: unknown) => T;
  private readAvro: AvroRead | undefined;

  constructor(private readonly topic: Topic<T>) {
    this.check = checker(topic.shape, { numericTimes: false, textLimits: false });
  }

  async prepare(records: readonly LogRecord[]): Promise<void> {
    if (this.readAvro || !records.some(framingOf)) return;
    this.readAvro = (await import('./avro-reader.js')).outputReader(this.topic.shape);
  }

  decode(record: LogRecord): T {
    const framing = framingOf(record);
    const body = bodyOf(record, framing);
    if (!framing) return this.check(readJson(body));
    if (!this.readAvro) throw unavailable('the record has not been prepared');
    return this.check(this.readAvro(body));
  }
}

export function bodyOf({ bytes, valueStart, valueEnd, fault }: LogRecord, framing: Framing | null): Buffer {
  const size = valueEnd - valueStart;
  if (fault !== null) throw badRecord(fault);
  if (size === 0) throw badRecord('the record has no value');
  if (size > MAX_VALUE_BYTES) throw badRecord(`the value has ${size} bytes, and the limit is ${MAX_VALUE_BYTES}`);
  return bytes.subarray(valueStart + (framing?.prefixBytes ?? 0), valueEnd);
}

function readJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw badRecord(`the value is neither Avro with a schema id nor JSON: ${messageOf(error)}`);
  }
}
