import { type Schema, Type } from 'avsc';
import { hasQuantities, mapQuantities } from '../codec/map-quantities';
import { toUnits } from '../codec/quantity';
import type { Topic } from '../topic';
import { avroSchema } from './avro-schema';
import { ID_BYTES } from './framing';
import type { Encoder } from './wire';

export function avroEncoder<T>(topic: Topic<T>, schemaId: number): Encoder<T> {
  const type = Type.forSchema(avroSchema(topic.shape) as Schema);
  const converts = hasQuantities(topic.shape);
  let buffer = Buffer.alloc(ID_BYTES);
  buffer.writeInt32BE(schemaId, 1);
  return {
    add(records, value, headers): void {
      const plain = converts ? mapQuantities(topic.shape, value, toUnits) : value;
      let end = type.encode(plain, buffer, ID_BYTES);
      // A negative end is the number of bytes that did not fit.
      if (end < 0) {
        buffer = Buffer.concat([buffer], 2 * (buffer.length - end));
        end = type.encode(plain, buffer, ID_BYTES);
      }
      records.add(topic.key(value), buffer, end, headers);
    },
  };
}
