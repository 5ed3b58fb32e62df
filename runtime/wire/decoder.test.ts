import { Type, types } from 'avsc';
import fc from 'fast-check';
import { framed, logged, outcomeOf, recordOf, topicOf } from '../../test/support/wire';
import {
  decimal,
  flag,
  identifier,
  integer,
  list,
  oneOf,
  optional,
  record,
  text,
  time,
  tolerant,
} from '../codec/shape';
import { faultRecord } from '../log/log-record';
import { Records } from '../log/record-batch';
import { avroSchema, parseJson, toJson } from '.';
import { avroEncoder } from './avro-encoder';
import { avroReader } from './avro-reader';
import { InputDecoder } from './decoder';
import { jsonEncoder } from './json-encoder';

const AT = Date.UTC(2026, 2, 1, 9, 30, 0, 123);
const bigLong = types.LongType.__with({
  fromBuffer: (bytes) => bytes.readBigInt64LE(),
  toBuffer: (value) => Buffer.from(BigInt64Array.of(BigInt(value)).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value) => typeof value === 'bigint' || Number.isInteger(value),
  compare: () => 0,
});

function decoderOf(shape, schema) {
  const meanings = [{ text: '', readAvro: avroReader(schema) }];
  return new InputDecoder(topicOf(shape), { get: () => meanings, load: async () => {} });
}

const recordType = (fields, name = 'com.acme.Theirs') => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
});

function decodeBytes(fields, written, body) {
  const decoder = decoderOf(record('Ours', fields), recordType(written));
  return outcomeOf(() => decoder.decode(recordOf(framed(1, body))));
}

function decodeWritten(fields, written, value) {
  const typeHook = (schema) => (schema === 'long' || schema.type === 'long' ? bigLong : undefined);
  const type = Type.forSchema(recordType(written), { typeHook, registry: { long: bigLong } });
  return decodeBytes(fields, written, type.toBuffer(value));
}

const logical = (type, logicalType, more = {}) => ({ type, logicalType, ...more });
const debezium = (type, name) => ({ type, 'connect.name': `io.debezium.time.${name}` });
const localTime = (name) => `x must be a timestamp, not ${name}, a local time whose zone is unknown`;

describe("another writer's schema", () => {
  test('fields match by name, in any order, and unknown ones of every type are passed over', () => {
    const unknown = {
      a: 'boolean',
      b: 'float',
      c: 'double',
      d: 'bytes',
      e: { type: 'fixed', name: 'Three', size: 3 },
      f: { type: 'map', values: { type: 'array', items: ['null', 'string'] } },
      g: recordType({ nanos: logical('long', 'timestamp-nanos'), next: ['null', 'Chain'] }, 'Chain'),
      h: { type: 'enum', name: 'Suit', symbols: ['x', 'y'] },
    };
    const value = {
      ...{ a: true, b: 1.5, c: 2.5, d: Buffer.from('dd'), e: Buffer.from('eee'), f: { k: [null, 'v'] }, h: 'y' },
      g: { nanos: 2n ** 62n, next: { nanos: 1n, next: null } },
    };
    const ours = { sku: identifier, delta: integer, reason: optional(text) };
    expect(
      decodeWritten(ours, { delta: 'int', ...unknown, sku: 'string' }, { ...value, delta: -3, sku: 'Größe' }),
    ).toEqual({
      sku: 'Größe',
      delta: -3,
      reason: null,
    });
  });

  test.each([
    [
      'an enum',
      oneOf('restock', 'return'),
      { type: 'enum', name: 'K', symbols: ['other', 'return'] },
      'return',
      'return',
    ],
    ['a uuid', identifier, logical('string', 'uuid'), 'a-b', 'a-b'],
    ['a union with null last', identifier, ['string', 'null'], 'a', 'a'],
    ['a whole double', integer, 'double', 4, 4],
    ['a large negative long', integer, 'long', -(2 ** 52) + 1, -(2 ** 52) + 1],
    ['a whole decimal', integer, logical('bytes', 'decimal', { precision: 9, scale: 2 }), Buffer.of(0xfe, 0x0c), -5],
    [
      'a fixed decimal',
      decimal,
      logical('fixed', 'decimal', { name: 'D', size: 1, precision: 2, scale: 1 }),
      Buffer.of(25),
      2.5,
    ],
    ['microseconds', time, logical('long', 'timestamp-micros'), AT * 1000 + 999, AT],
    ['optional microseconds', optional(time), ['null', logical('long', 'timestamp-micros')], AT * 1000, AT],
    ['nanoseconds', time, logical('long', 'timestamp-nanos'), BigInt(AT) * 1_000_000n + 999_999n, AT],
    ['bare milliseconds', time, 'long', AT, AT],
    ["Debezium's time with an offset", time, debezium('string', 'ZonedTimestamp'), '2026-03-01T09:30:00.123Z', AT],
    ['a replacement character that was sent as one', text, 'string', 'a\ufffd', 'a\ufffd'],
    ['a time as text', time, 'string', '2026-03-01T10:30:00.123+01:00', AT],
  ])('%s is converted', (_, shape, type, written, read) => {
    expect(decodeWritten({ x: shape }, { x: type }, { x: written })).toEqual({ x: read });
  });

  test.each([
    [identifier, 'long', 77, 'x must be a string, not the number 77'],
    [identifier, 'bytes', Buffer.from('a'), 'x must be a string, not bytes'],
    [identifier, ['null', 'string'], null, 'x is missing'],
    [integer, 'double', 0.5, 'x must be a whole number, not the number 0.5'],
    [integer, 'long', -(2n ** 52n) - 1n, expect.stringMatching(/^x must be from .* not the number -4503599627370497$/)],
    [
      integer,
      logical('bytes', 'decimal', { precision: 2, scale: 1 }),
      Buffer.of(25),
      'x must be a whole number, not the number 2.5',
    ],
    [decimal, 'double', Number.NaN, 'x must be a number, not the number NaN'],
    [time, 'long', 1772357400, 'x must be a timestamp, or large enough to be milliseconds, not the number 1772357400'],
    [time, 'long', AT * 1000, `x must be in the years 1970 to 9999, not the number ${AT * 1000}`],
    [time, logical('long', 'local-timestamp-millis'), AT, localTime('local-timestamp-millis')],
    ...[
      ['Timestamp', 'long', AT],
      ['MicroTimestamp', 'long', AT * 1000],
      ['NanoTimestamp', 'long', BigInt(AT) * 1_000_000n],
      ['IsoTimestamp', 'string', '2026-03-01T09:30:00Z'],
    ].map(([name, type, value]) => [
      time,
      ['null', debezium(type, name)],
      value,
      localTime(`io.debezium.time.${name}`),
    ]),
    [
      time,
      debezium('long', 'NanoTime'),
      AT,
      'x must be a timestamp, not a value of the type io.debezium.time.NanoTime',
    ],
    [integer, logical('long', 'timestamp-millis'), 5, 'x must be a whole number, not the timestamp 5'],
    [time, logical('int', 'date'), 20_000, 'x must be a timestamp, not a value of the type date'],
    [record('Inner', {}), { type: 'map', values: 'int' }, {}, 'x must be an object, not an Avro map'],
  ])('case %#: a value that would need a guess is refused', (shape, type, written, cause) => {
    expect(decodeWritten({ x: shape }, { x: type }, { x: written })).toEqual(cause);
  });

  test('a required field that the writer lacks is missing', () => {
    expect(decodeWritten({ sku: identifier }, { SKU: 'string' }, { SKU: 'a' })).toBe('sku is missing');
  });

  test('a bad tolerant item leaves the items and fields after it readable', () => {
    const ours = { lines: list(tolerant(record('Line', { sku: identifier }))), after: integer };
    const theirs = { lines: { type: 'array', items: recordType({ sku: 'string' }, 'L') }, after: 'int' };
    expect(decodeWritten(ours, theirs, { lines: [{ sku: '' }, { sku: 'b' }], after: 7 })).toEqual({
      lines: [{ fault: 'sku is blank' }, { sku: 'b' }],
      after: 7,
    });
  });

  test('a union of like types gives the bare value', () => {
    const written = { x: ['int', 'long', 'double'], y: [recordType({}, 'A'), recordType({ n: 'int' }, 'B')] };
    const fields = { x: integer, y: record('Y', { n: integer }) };
    expect(decodeBytes(fields, written, [2, 14, 2, 6])).toEqual({ x: 7, y: { n: 3 } });
  });

  test('names may have hyphens and leading digits, as Java writes them', () => {
    const place = { ...recordType({ 'bin-no': 'int', n: 'int' }, 'Place'), namespace: 'shop-db.1st' };
    const written = { a: place, x: 'shop-db.1st.Place' };
    expect(decodeBytes({ x: record('X', { n: integer }) }, written, [2, 4, 6, 8])).toEqual({ x: { n: 4 } });
  });

  test('an array may come in several blocks, with or without their sizes', () => {
    const body = [3, 4, 2, 4, 2, 6, 0];
    expect(decodeBytes({ x: list(integer) }, { x: { type: 'array', items: 'int' } }, body)).toEqual({ x: [1, 2, 3] });
  });
});

describe('hostile bytes', () => {
  const HUGE = [0x80, 0x80, 0x80, 0x80, 0x08];
  const doubling = (depth) =>
    depth === 0 ? recordType({}, 'R0') : recordType({ a: doubling(depth - 1), b: `R${depth - 1}` }, `R${depth}`);

  test.each([
    ['a list of 2^30 items', { x: { type: 'array', items: 'null' } }, HUGE, 'declares more items'],
    ['an unknown map of 2^30 items', { y: { type: 'map', values: 'null' } }, HUGE, 'declares more items'],
    ['2^40 empty records', { y: doubling(40) }, [], 'declares more items'],
    ['deep nesting', { y: ['null', 'Theirs'] }, Array(5000).fill(2), 'nested more than 64 deep'],
    ['a huge string', { s: 'string' }, HUGE, 'ends before its schema does'],
    ['a negative length', { s: 'string' }, [1], 'ends before its schema does'],
    ['a cut string', { s: 'string' }, [4, 97], 'ends before its schema does'],
    ['an endless number', { y: 'long' }, Array(20).fill(0xff), 'a number with no end'],
    ['a branch that is not there', { s: ['null', 'string'] }, [4], 'invalid union index: 2'],
    ['trailing bytes', { s: 'string' }, [2, 97, 0], 'more bytes than its schema describes'],
    ['broken UTF-8', { s: 'string' }, [2, 0xff], 's must be a string, not bytes that are not UTF-8'],
  ])('%s is refused', (_, written, body, cause) => {
    const fields = { x: optional(list(optional(integer))), s: optional(text) };
    expect(decodeBytes(fields, written, body)).toEqual(expect.stringContaining(cause));
  });

  test.each([
    ['no value', recordOf(null), 'the record has no value'],
    [
      'an oversized value',
      recordOf(`"${'x'.repeat(1_000_000)}"`),
      'the value has 1000002 bytes, and the limit is 1000000',
    ],
    ['a cut header', recordOf(Buffer.of(0, 0, 1)), 'neither Avro with a schema id nor JSON'],
    ['JSON that is not UTF-8', recordOf(Buffer.from('"é"', 'latin1')), 'neither Avro with a schema id nor JSON'],
    ['deep JSON', recordOf('['.repeat(400_000) + ']'.repeat(400_000)), 'the value must be a string, not a list'],
    ['an unreadable batch', faultRecord(Buffer.from('"fine"'), 0, 0, 'its checksum is wrong'), 'its checksum is wrong'],
  ])('%s is refused', (_, given, cause) => {
    expect(outcomeOf(() => decoderOf(text, 'string').decode(given))).toEqual(expect.stringContaining(cause));
  });
});

describe('seeded fuzzing', () => {
  const part = record('Part', { sku: identifier, quantity: integer });
  const shape = record('Thing', {
    note: text,
    at: time,
    kind: optional(oneOf('a', 'b')),
    share: decimal,
    urgent: optional(flag),
    parts: list(part),
    main: optional(part),
  });
  const parts = fc.record({
    sku: fc.stringMatching(/^[!-~]{1,70}$/),
    quantity: fc.integer({ min: -(2 ** 52) + 1, max: 2 ** 52 - 1 }),
  });
  const things = fc.record({
    note: fc.string({ unit: 'binary', maxLength: 300 }),
    at: fc.integer({ min: 0, max: 4e12 }),
    kind: fc.constantFrom(null, 'a', 'b'),
    share: fc.integer().map((hundredths) => hundredths / 100),
    urgent: fc.constantFrom(null, true, false),
    parts: fc.array(parts, { maxLength: 4 }),
    main: fc.option(parts),
  });
  const topic = topicOf(shape);
  const decoder = decoderOf(shape, avroSchema(shape));
  const encoders = [avroEncoder(topic, 70_000), jsonEncoder(topic)];
  const encode = (encoder, thing) => {
    const records = new Records();
    encoder.add(records, thing);
    return logged(records)[0];
  };

  test('both formats carry every value', () => {
    const check = (thing) => {
      expect(encoders.map((encoder) => decoder.decode(encode(encoder, thing)))).toEqual([thing, thing]);
    };
    fc.assert(fc.property(things, check), { seed: 2, numRuns: 300 });
  });

  test('damaged bytes give a valid value or a cause, and nothing else', () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.array(fc.nat(255), { maxLength: 3 })), {
      minLength: 1,
      maxLength: 3,
    });
    const outcomes = new Set();
    const check = (thing, encoder, damage) => {
      const bytes = [...encode(encoder, thing).value];
      for (const [at, removed, added] of damage) bytes.splice(at % bytes.length, removed, ...added);
      const outcome = outcomeOf(() => decoder.decode(recordOf(Buffer.from(bytes))));
      outcomes.add(typeof outcome);
      if (typeof outcome !== 'string') expect(parseJson(shape, toJson(shape, outcome))).toEqual(outcome);
    };
    fc.assert(fc.property(things, fc.constantFrom(...encoders), edits, check), { seed: 3, numRuns: 3000 });
    expect([...outcomes].sort()).toEqual(['object', 'string']);
  });
});
