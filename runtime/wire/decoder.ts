import { badRecord, messageOf, StocklineError } from '../errors';
import type { LogRecord } from '../log/record-batch';
import type { Topic } from '../topic';
import { AvroInput } from './avro-input';
import { type AvroRead, avroReader } from './avro-reader';
import { checker } from './check';
import type { Decoder } from './wire';
import type { WriterSchemas } from './writer-schemas';

export const MAX_VALUE_BYTES = 1_000_000;
/** Confluent's framing: a zero byte, and the schema's id in four more. */
export const AVRO_HEADER_BYTES = 5;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export class TopicDecoder<T> implements Decoder<T> {
  private readonly readers = new Map<number, AvroRead>();
  private readonly input = new AvroInput();
  private readonly checkAvro: (value: unknown) => T;
  private readonly checkJson: (value: unknown) => T;

  constructor(
    private readonly topic: Topic<T>,
    private readonly schemas: Pick<WriterSchemas, 'get' | 'load'>,
  ) {
    const textLimits = topic.reader !== null;
    this.checkAvro = checker(topic.shape, { numericTimes: true, textLimits });
    this.checkJson = checker(topic.shape, { numericTimes: false, textLimits });
  }

  prepare(records: readonly LogRecord[]): Promise<void> {
    const ids = new Set<number>();
    for (const record of records) {
      const id = schemaIdOf(record);
      if (id !== null && !this.readers.has(id)) ids.add(id);
    }
    return this.schemas.load(ids);
  }

  decode(record: LogRecord): T {
    const { bytes, valueStart, valueEnd, fault } = record;
    const size = valueEnd - valueStart;
    if (fault !== null) throw badRecord(fault);
    if (size === 0) throw badRecord('the record has no value');
    if (size > MAX_VALUE_BYTES) throw badRecord(`the value has ${size} bytes, and the limit is ${MAX_VALUE_BYTES}`);
    const id = schemaIdOf(record);
    if (id === null) return this.checkJson(readJson(bytes.subarray(valueStart, valueEnd)));
    const read = this.readers.get(id) ?? this.compileReader(id);
    this.input.open(bytes, valueStart + AVRO_HEADER_BYTES, valueEnd);
    const value = read(this.input);
    this.input.finish();
    return this.checkAvro(value);
  }

  private compileReader(id: number): AvroRead {
    const schema = this.schemas.get(id);
    if (schema === undefined) throw new StocklineError('unavailable', `schema ${id} has not been fetched`);
    if (typeof schema === 'string') throw badRecord(schema);
    const read = avroReader(schema, this.topic.shape);
    this.readers.set(id, read);
    return read;
  }
}

function schemaIdOf({ bytes, valueStart, valueEnd, fault }: LogRecord): number | null {
  const framed = fault === null && valueEnd - valueStart >= AVRO_HEADER_BYTES && bytes[valueStart] === 0;
  return framed ? bytes.readInt32BE(valueStart + 1) : null;
}

function readJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw badRecord(`the value is neither Avro with a schema id nor JSON: ${messageOf(error)}`);
  }
}
