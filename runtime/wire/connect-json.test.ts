import { framed, outcomeOf, recordOf, topicOf } from '../../test/support/wire';
import { integer, list, optional, record, time } from '../codec/shape';
import { InputDecoder } from './decoder';

const AT = Date.UTC(2026, 2, 1, 9, 30);
const CONNECT = 'org.apache.kafka.connect.data';
const topic = topicOf(
  record('Order', { at: optional(time), lines: optional(list(record('Line', { units: integer }))) }),
);
const decimal = { type: 'bytes', name: `${CONNECT}.Decimal`, parameters: { scale: '2' } };
const localTime = 'at must be a timestamp, not io.debezium.time.Timestamp, a local time whose zone is unknown';

function read(json, jsonSchema = null) {
  const decoder = new InputDecoder(topic, { get: () => [{ text: '', jsonSchema }], load: async () => {} });
  const body = Buffer.from(JSON.stringify(json));
  return outcomeOf(() => decoder.decode(recordOf(jsonSchema ? framed(1, body) : body)));
}

const struct = (fields) => ({
  type: 'struct',
  fields: Object.entries(fields).map(([field, type]) => ({ ...type, field })),
});

test.each([
  [`${CONNECT}.Timestamp`, AT, { at: AT, lines: null }],
  [`${CONNECT}.Timestamp`, null, { at: null, lines: null }],
  ['io.debezium.time.ZonedTimestamp', '2026-03-01T10:30:00+01:00', { at: AT, lines: null }],
  ['io.debezium.time.Timestamp', AT, localTime],
  [`${CONNECT}.Date`, 20_000, `at must be a timestamp, not a value of the type ${CONNECT}.Date`],
  [undefined, AT, expect.stringContaining('at must be a real time with an offset')],
])('a %s of %s is read alike from an envelope and with a JSON Schema', (name, at, expected) => {
  expect(read({ schema: struct({ at: { name } }), payload: { at } })).toEqual(expected);
  expect(read({ at }, { properties: { at: { oneOf: [{ type: 'null' }, { title: name }] } } })).toEqual(expected);
});

test.each([
  ['/gw=', { at: null, lines: [{ units: -5 }] }],
  [3, { at: null, lines: [{ units: 3 }] }],
  ['AQ==', 'lines[0].units must be a whole number, not the number 0.01'],
  ['12.00', 'lines[0].units must be a whole number, not "12.00"'],
])('the decimal %s, in a list', (units, expected) => {
  const schema = struct({ lines: { type: 'array', items: struct({ units: decimal }) } });
  expect(read({ schema, payload: { lines: [{ units }] } })).toEqual(expected);
});

test('an envelope may have no schema, and a value that has other members too is no envelope', () => {
  const lines = [{ units: 1 }];
  expect(read({ schema: null, payload: { lines } })).toEqual({ at: null, lines });
  expect(read({ schema: 'v1', payload: 'x', lines })).toEqual({ at: null, lines });
});
