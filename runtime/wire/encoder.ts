import { ByteWriter } from '../codec/bytes';
import type { Topic } from '../topic';
import { avroWriter } from './avro-writer';
import { AVRO_HEADER_BYTES } from './decoder';
import { jsonConverter } from './json';
import type { Encoder } from './wire';

const MAX_UTF8_BYTES_PER_CHARACTER = 3;

export function avroEncoder<T>(topic: Topic<T>, schemaId: number): Encoder<T> {
  const write = avroWriter(topic.shape);
  const out = new ByteWriter();
  out.buffer.writeInt32BE(schemaId, out.buffer.writeUInt8(0));
  return {
    add(records, value): void {
      out.length = AVRO_HEADER_BYTES;
      write(out, value);
      records.add(topic.key(value), out.buffer, out.length);
    },
  };
}

export function jsonEncoder<T>(topic: Topic<T>): Encoder<T> {
  const convert = jsonConverter(topic.shape);
  const out = new ByteWriter();
  return {
    add(records, value): void {
      const text = JSON.stringify(convert(value));
      out.reserve(text.length * MAX_UTF8_BYTES_PER_CHARACTER);
      records.add(topic.key(value), out.buffer, out.buffer.write(text));
    },
  };
}
