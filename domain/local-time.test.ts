import { instantIn, parseGivenTime, parseWallClock } from './local-time';

test.each([
  ['UTC', '2026-07-01', '2026-07-01T00:00:00.000Z'],
  ['Europe/London', '2026-07-01', '2026-07-01T00:00:00.000+01:00'],
  ['Asia/Kolkata', '2026-07-01 09:30', '2026-07-01T09:30:00.000+05:30'],
  ['America/New_York', '2026-03-08T12:00', '2026-03-08T12:00:00.000-04:00'],
  ['America/New_York', '2026-03-08T02:30', '2026-03-08T03:30:00.000-04:00'],
  ['America/New_York', '2026-11-01T01:30', '2026-11-01T01:30:00.000-04:00'],
  ['America/Santiago', '2026-09-06', '2026-09-06T01:00:00.000-03:00'],
])('in %s, %s is %s', (zone, text, expected) => {
  expect(instantIn(zone, parseWallClock(text))).toBe(Date.parse(expected));
});

test('a day that does not exist is no date', () => {
  expect(['2026-02-30', '2026-03', 'yesterday'].map(parseWallClock)).toEqual([null, null, null]);
});

test.each([
  ['2026-03-29', 'start', '2026-03-29T00:00:00.000Z'],
  ['2026-03-29', 'last', '2026-03-29T22:59:59.999Z'],
  ['2026-10-25', 'start', '2026-10-24T23:00:00.000Z'],
  ['2026-10-25', 'end', '2026-10-26T00:00:00.000Z'],
  ['2026-07-01T09:30', 'end', '2026-07-01T08:30:00.000Z'],
])('in London, the %s given as a %s is %s', (text, edge, instant) => {
  expect(new Date(parseGivenTime(text, edge).in('Europe/London')).toISOString()).toBe(instant);
});
