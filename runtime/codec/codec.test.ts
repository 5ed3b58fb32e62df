import avro from 'avsc';
import fc from 'fast-check';
import { ByteReader, ByteWriter } from './bytes';
import { codec } from './codec';
import { bytes, decimal, flag, integer, list, oneOf, optional, record, text, variants } from './shape';

const whole = fc.oneof(fc.integer(), fc.integer({ min: -(2 ** 52) + 1, max: 2 ** 52 - 1 }));
const words = fc.oneof(fc.string({ maxLength: 80, size: 'max' }), fc.string({ unit: 'grapheme' }));

function pack(shape, value) {
  const out = new ByteWriter(1);
  codec(shape).write(out, value);
  return out.view();
}

test('numbers and text are packed exactly as Avro encodes them', () => {
  const shape = record('Pair', { n: integer, s: text });
  const type = avro.Type.forSchema({
    type: 'record',
    name: 'Pair',
    fields: [
      { name: 'n', type: 'long' },
      { name: 's', type: 'string' },
    ],
  });
  fc.assert(
    fc.property(fc.record({ n: whole, s: words }), (value) => {
      expect(pack(shape, value)).toEqual(type.toBuffer(value));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('every kind of shape comes back as it went in', () => {
  const shape = list(
    variants({
      plain: { n: integer, s: optional(text), on: flag },
      nested: { rows: list(record('Row', { kind: oneOf('a', 'b'), share: decimal, blob: bytes })) },
    }),
  );
  const row = fc.record({
    kind: fc.constantFrom('a', 'b'),
    share: fc.double(),
    blob: fc.uint8Array().map((array) => Buffer.from(array)),
  });
  const value = fc.oneof(
    fc.record({ type: fc.constant('plain'), n: whole, s: fc.option(words), on: fc.boolean() }),
    fc.record({ type: fc.constant('nested'), rows: fc.array(row) }),
  );
  fc.assert(
    fc.property(fc.array(value), (values) => {
      expect(codec(shape).read(new ByteReader(pack(shape, values)))).toEqual(values);
    }),
    { seed: 2 },
  );
});

test.each([0.5, Number.NaN, Infinity, 2 ** 52, undefined])('%s is never stored as some other number', (value) => {
  expect(() => pack(integer, value)).toThrow('cannot be packed');
});
