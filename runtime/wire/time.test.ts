import fc from 'fast-check';
import { formatTime, LATEST_TIME, parseTime } from './time';

test.each([
  ['2026-03-01T09:30:00Z', '2026-03-01T09:30:00.000Z'],
  ['2026-03-01t09:30z', '2026-03-01T09:30:00.000Z'],
  ['2026-03-01 09:30:00.5+01', '2026-03-01T08:30:00.500Z'],
  ['2026-03-01T00:15:00,123456789+0545', '2026-02-28T18:30:00.123Z'],
  ['2024-02-29T23:59:59-03:30', '2024-03-01T03:29:59.000Z'],
])('%s is %s', (text, utc) => {
  expect(parseTime(text)).toBe(Date.parse(utc));
});

test.each([
  '2026-03-01T09:30:00',
  '2026-03-01',
  '01/03/2026 09:30Z',
  '2026-02-29T00:00:00Z',
  '2026-04-31T00:00:00Z',
  '2026-13-01T00:00:00Z',
  '2026-03-00T00:00:00Z',
  '2026-03-01T24:00:00Z',
  '2026-03-01T09:60:00Z',
  '2026-03-01T09:30:00+25:00',
  '0026-03-01T09:30:00Z',
  '2026-03-01T09:30:00Z\n',
])('%j is not a time', (text) => {
  expect(parseTime(text)).toBeNull();
});

test('every time that is written is read back', () => {
  const roundTrips = (time) => parseTime(formatTime(time)) === time;
  fc.assert(fc.property(fc.integer({ min: 0, max: LATEST_TIME }), roundTrips), { seed: 1 });
});
