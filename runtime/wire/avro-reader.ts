import type { Shape } from '../codec/shape';
import { badRecord, hasCode, messageOf } from '../errors';
import { AvroInput } from './avro-input';
import { avroSchema } from './avro-schema';
import { parseAvro } from './avro-types';

/** Judges only the bytes. The value that it returns is still to be checked. */
export type AvroRead = (body: Buffer) => unknown;

/** Reads what a producer wrote with its own schema. Throws if the schema is not valid. */
export function avroReader(schema: unknown, references?: readonly unknown[]): AvroRead {
  const type = parseAvro(schema, references);
  return refusingDamage((input) => {
    const value = type._read(input);
    if (input.pos < input.buf.length) throw badRecord('the Avro value has more bytes than its schema describes');
    return value;
  });
}

/**
 * Reads what any release of Stockline wrote to an outbound topic, without the registry, which may have lost its ids.
 * Those schemas only gain optional fields at their end, so an older record stops early and a newer one has more.
 */
export function outputReader(shape: Shape<unknown>): AvroRead {
  const { fields } = parseAvro(avroSchema(shape)).underlyingType;
  return refusingDamage((input) => {
    const value: Record<string, unknown> = {};
    for (const { name, type } of fields) value[name] = input.pos < input.buf.length ? type._read(input) : null;
    return value;
  });
}

function refusingDamage(read: (input: AvroInput) => unknown): AvroRead {
  return (body) => {
    const input = new AvroInput(body);
    try {
      const value = read(input);
      if (input.isValid()) return value;
    } catch (error) {
      if (hasCode(error, 'bad_record')) throw error;
      if (input.isValid()) throw badRecord(`the Avro value does not fit its schema: ${messageOf(error)}`);
    }
    throw badRecord('the Avro value ends before its schema does');
  };
}
