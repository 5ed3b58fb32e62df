import { type Schema, Type } from 'avsc';
import type { Topic } from '../topic';
import { avroSchema } from './avro-schema';
import { ID_BYTES } from './framing';
import type { Encoder } from './wire';

export function avroEncoder<T>(topic: Topic<T>, schemaId: number): Encoder<T> {
  const type = Type.forSchema(avroSchema(topic.shape) as Schema);
  let buffer = Buffer.alloc(ID_BYTES);
  buffer.writeInt32BE(schemaId, 1);
  return {
    add(records, value, headers): void {
      let end = type.encode(value, buffer, ID_BYTES);
      // A negative end is the number of bytes that did not fit.
      if (end < 0) {
        buffer = Buffer.concat([buffer], 2 * (buffer.length - end));
        end = type.encode(value, buffer, ID_BYTES);
      }
      records.add(topic.key(value), buffer, end, headers);
    },
  };
}
