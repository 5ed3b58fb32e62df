import { ByteWriter } from '../codec/bytes';
import type { Topic } from '../topic';
import { jsonConverter } from './json';
import type { Encoder } from './wire';

const MAX_UTF8_BYTES_PER_CHARACTER = 3;

export function jsonEncoder<T>(topic: Topic<T>): Encoder<T> {
  const convert = jsonConverter(topic.shape);
  const out = new ByteWriter();
  return {
    add(records, value, headers): void {
      const text = JSON.stringify(convert(value));
      out.reserve(text.length * MAX_UTF8_BYTES_PER_CHARACTER);
      records.add(topic.key(value), out.buffer, out.buffer.write(text), headers);
    },
  };
}
