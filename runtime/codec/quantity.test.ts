import { Type } from 'avsc';
import fc from 'fast-check';
import { outcomeOf } from '../../test/support/wire';
import { avroSchema, parseJson, toJson } from '../wire';
import { avroReader } from '../wire/avro-reader';
import { ByteReader, ByteWriter } from './bytes';
import { codec } from './codec';
import { formatQuantity, multiply, wholeTimes } from './quantity';
import { integer, quantity, record } from './shape';

const seeded = { seed: 1, numRuns: 1000 };
const thousandths = fc.oneof(fc.integer({ min: -70_000, max: 70_000 }), fc.integer({ min: -1e15, max: 1e15 }));
const row = record('Row', { quantity });

function packed(shape, value, level) {
  const out = new ByteWriter(1);
  codec(shape).write(out, value, level);
  return out.view();
}

test('whole units are packed as an integer is, at both levels', () => {
  const property = fc.property(thousandths, fc.constantFrom(1, 2), (size, level) => {
    const units = Math.trunc(size / 1000) + 0;
    expect(packed(quantity, units * 1000, level)).toEqual(packed(integer, units, level));
    expect(codec(quantity).read(new ByteReader(packed(integer, units, level)), level)).toBe(units * 1000);
  });
  fc.assert(property, { ...seeded, numRuns: 200 });
  expect(() => packed(quantity, 7500, 1)).toThrow('cannot be packed');
});

test('every quantity survives packing, JSON and its text', () => {
  const packing = codec(quantity);
  const property = fc.property(thousandths, (size) => {
    const out = new ByteWriter(1);
    packing.write(out, size);
    expect(packing.read(new ByteReader(out.view()))).toBe(size);
    expect(parseJson(quantity, JSON.parse(JSON.stringify(toJson(quantity, size))))).toBe(size);
    const [whole, decimals = ''] = formatQuantity(size).split('.');
    expect(Number(whole + decimals.padEnd(3, '0'))).toBe(size);
  });
  fc.assert(property, seeded);
});

test('a product rounds up and a quotient down, as big integers do', () => {
  const property = fc.property(fc.nat(1e9), fc.integer({ min: 1, max: 1e9 }), (size, each) => {
    expect(multiply(size, each)).toBe(Number((BigInt(size) * BigInt(each) + 999n) / 1000n));
    expect(wholeTimes(size, each)).toBe(Number(BigInt(size) / BigInt(each)) * 1000);
  });
  fc.assert(property, seeded);
});

const decimalOf = (scale) => ({ type: 'bytes', logicalType: 'decimal', precision: 9, scale });

test.each([
  ['long', 7, 7000],
  ['double', 7.5, 7500],
  ['float', 0.1, 100],
  ['float', 16_777_215, 16_777_215_000],
  [decimalOf(4), Buffer.from([0x04, 0xd8]), 124],
  [
    decimalOf(4),
    Buffer.from([0x04, 0xd9]),
    'quantity must be a number with at most three decimals, not the number 0.1241',
  ],
])('the Avro %j %j reads as %j', (type, value, expected) => {
  const schema = { type: 'record', name: 'Row', fields: [{ name: 'quantity', type }] };
  const read = avroReader(schema)(Type.forSchema(schema).toBuffer({ quantity: value }));
  expect(outcomeOf(() => parseJson(row, read).quantity)).toBe(expected);
});

test('the published schema reads what was written with a long', () => {
  const writer = Type.forSchema(avroSchema(record('Row', { quantity: integer })));
  const reader = Type.forSchema(avroSchema(row));
  expect(reader.fromBuffer(writer.toBuffer({ quantity: 7 }), reader.createResolver(writer)).quantity).toBe(7);
});
