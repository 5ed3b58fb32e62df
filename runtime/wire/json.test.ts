import Ajv from 'ajv/dist/2020';
import fc from 'fast-check';
import { outcomeOf } from '../../test/support/wire';
import { ByteWriter } from '../codec/bytes';
import {
  bytes,
  decimal,
  flag,
  identifier,
  integerIn,
  list,
  oneOf,
  optional,
  record,
  text,
  time,
  tolerant,
  variants,
} from '../codec/shape';
import { jsonSchema, parseJson, toJson } from '.';
import { writeJson } from './json-encoder';

const line = record('Line', { sku: identifier, quantity: integerIn(-5, 5) });
const order = record('Order', {
  id: identifier,
  at: time,
  kind: optional(oneOf('placed', 'paid')),
  note: optional(text),
  share: optional(decimal),
  urgent: optional(flag),
  lines: optional(list(line, 2)),
});
const least = { id: '0077', at: '2026-03-01T10:30:00+01:00' };
const parsed = {
  id: '0077',
  at: Date.UTC(2026, 2, 1, 9, 30),
  kind: null,
  note: null,
  share: null,
  urgent: null,
  lines: null,
};

test('absent optional fields become null, and unknown fields are dropped', () => {
  const given = JSON.parse('{"__proto__": {"note": "x"}, "colour": [1], "kind": null}');
  expect(parseJson(order, { ...given, ...least })).toStrictEqual(parsed);
});

test.each(['__proto__', 'a/b', '<script>', ' padded ', 'Größe 📦'])('the identifier %j is kept exactly', (id) => {
  expect(parseJson(order, { ...least, id }).id).toBe(id);
});

test.each([
  [{ id: undefined }, 'id is missing'],
  [{ id: null }, 'id is missing'],
  [{ id: 77 }, 'id must be a string, not the number 77'],
  [{ id: '' }, 'id is blank'],
  [{ id: ' \u00a0' }, 'id is blank'],
  [{ id: 'a\u0000b' }, 'id has a control character: "a\\u0000b"'],
  [{ id: 'a\n' }, 'id has a control character: "a\\n"'],
  [{ id: 'a\ud800' }, 'id must be well-formed Unicode, not "a\\ud800"'],
  [{ id: 'x'.repeat(257) }, 'id has 257 characters, and the limit is 256'],
  [{ note: '\udc00' }, 'note must be well-formed Unicode, not "\\udc00"'],
  [{ at: 1772357400 }, expect.stringMatching(/^at must be a real time with an offset.*not the number 1772357400$/)],
  [{ at: '2026-03-01T09:30:00' }, expect.stringContaining('at must be a real time with an offset')],
  [{ at: '1969-12-31T00:00:00Z' }, 'at must be in the years 1970 to 9999, not "1969-12-31T00:00:00Z"'],
  [{ kind: 'PAID' }, 'kind must be one of placed, paid, not "PAID"'],
  [{ share: '5' }, 'share must be a number, not "5"'],
  [{ urgent: 1 }, 'urgent must be true or false, not the number 1'],
  [{ lines: {} }, 'lines must be a list, not an object'],
  [{ lines: [1, 2, 3] }, 'lines has 3 items, and the limit is 2'],
  [{ lines: [[]] }, 'lines[0] must be an object, not a list'],
  [{ lines: [{ sku: 'a', quantity: 6 }] }, 'lines[0].quantity must be from -5 to 5, not the number 6'],
  [
    {
      lines: [
        { sku: 'a', quantity: 1 },
        { sku: 'b', quantity: 0.5 },
      ],
    },
    'lines[1].quantity must be a whole number, not the number 0.5',
  ],
])('case %#: the cause names the field and its fault', (change, cause) => {
  expect(outcomeOf(() => parseJson(order, { ...least, ...change }))).toEqual(cause);
});

test('a value that is not an object is refused as a whole', () => {
  expect(outcomeOf(() => parseJson(order, 'text'))).toBe('the value must be an object, not "text"');
});

test('a tolerant item fails alone', () => {
  const lines = list(tolerant(line));
  const value = parseJson(lines, [{ sku: 'a' }, { sku: 'b', quantity: -0 }]);
  expect(value).toEqual([{ fault: 'quantity is missing' }, { sku: 'b', quantity: 0 }]);
  expect(toJson(lines, value)).toEqual(value);
});

test('the JSON form of a value parses back to it, and fits the JSON Schema', () => {
  const value = {
    ...parsed,
    kind: 'paid',
    note: 'a\nb',
    share: 2.5,
    urgent: false,
    lines: [{ sku: 'a', quantity: -5 }],
  };
  const json = toJson(order, value);
  expect(json).toEqual({ ...value, at: '2026-03-01T09:30:00.000Z' });
  expect(parseJson(order, json)).toEqual(value);
  const fits = new Ajv({ formats: { 'date-time': true } }).compile(jsonSchema(order));
  const candidates = [
    json,
    least,
    { at: least.at },
    { ...least, kind: 'lost' },
    { ...least, lines: [{ sku: 'a', quantity: 6 }] },
  ];
  expect(candidates.map((candidate) => fits(candidate))).toEqual([true, true, false, false, false]);
});

test('packed values have a JSON form too', () => {
  const message = variants({ ping: {}, blob: { at: time, data: bytes } });
  expect(toJson(list(message), [{ type: 'ping' }, { type: 'blob', at: 0, data: Buffer.from('hi') }])).toEqual([
    { type: 'ping' },
    { type: 'blob', at: '1970-01-01T00:00:00.000Z', data: 'aGk=' },
  ]);
});

test('output has the bytes that JSON.stringify gives', () => {
  const texts = fc.string({
    unit: fc.constantFrom('a', '"', '\\', '\n', '\x1f', '\x7f', '\x80', 'é', '\ud83d', '\ude00'),
  });
  const values = fc.oneof(fc.jsonValue(), fc.dictionary(texts, fc.oneof(texts, fc.double(), fc.constant(undefined))));
  const check = fc.property(values, (value) => {
    const out = new ByteWriter(1);
    writeJson(out, value);
    expect(out.view()).toEqual(Buffer.from(JSON.stringify(value)));
  });
  fc.assert(check, { seed: 1, numRuns: 500 });
});
