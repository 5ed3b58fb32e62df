import fc from 'fast-check';
import { MAX_LATENCY_MS } from '../../schemas/values';
import { addDelay, delayOf, p99Of, recentPart, worthAnnouncing } from './latency';

const MINUTE = 60_000;

function windowOf(...runs) {
  const window = [];
  for (const [minute, count, delayMs] of runs)
    for (let i = 0; i < count; i++) addDelay(window, delayMs, minute * MINUTE);
  return recentPart(window);
}

test('the P99 is never below the exact one, and at most a tenth above it', () => {
  const delays = fc.array(fc.nat(MAX_LATENCY_MS), { minLength: 1, maxLength: 500, size: 'max' });
  const close = fc.property(delays, (all) => {
    const exact = all.toSorted((a, b) => a - b)[Math.ceil((all.length * 99) / 100) - 1];
    const found = p99Of(windowOf(...all.map((delayMs, i) => [i / 50, 1, delayMs])));
    expect(found).toBeGreaterThanOrEqual(exact);
    expect(found).toBeLessThanOrEqual(exact * 1.1 + 10);
  });
  fc.assert(close, { seed: 4 });
});

test('a slow spell is forgotten after half an hour of traffic, but not after a few lucky acks', () => {
  const slow = [0, 100, 90_000];
  expect(p99Of(windowOf(slow, [20, 100, 2000]))).toBe(90_000);
  expect(p99Of(windowOf(slow, [35, 100, 2000]))).toBe(2000);
  expect(p99Of(windowOf(slow, [35, 3, 2000]))).toBe(90_000);
  expect(p99Of(windowOf(slow, [400, 3, 2000]))).toBe(2000);
});

const had = { version: 4, error: null };
test.each([
  ['an ordinary ack', {}, had, 5000],
  ['a failure', { error: 'no' }, had, null],
  ['a declared initial load', { initial: true }, had, null],
  ['a first change', { version: 1 }, undefined, null],
  ['a first change that is declared live', { version: 1, initial: false }, undefined, 5000],
  ['an old change of a SKU that was never acked', { appliedAt: 16 * MINUTE }, undefined, null],
  ['a fresh change of a SKU that was never acked', {}, undefined, 5000],
  ['a version that was already taken', { version: 4, appliedAt: 9 * MINUTE }, had, null],
  ['a version that had failed', { version: 4 }, { ...had, error: 'no' }, 5000],
  ['an outage', { appliedAt: 600 * MINUTE }, had, MAX_LATENCY_MS],
  ['a clock that is behind', { appliedAt: -1000 }, had, 0],
])('the delay of %s', (_name, fields, previous, delayMs) => {
  const ack = { version: 5, causedAt: 0, appliedAt: 5000, error: null, initial: null, ...fields };
  expect(delayOf(ack, previous)).toBe(delayMs);
});

function announcements(p99s) {
  let announced = { ms: 0, at: 0 };
  return p99s.filter((ms, second) => {
    if (!worthAnnouncing(ms, announced, second * 1000)) return false;
    announced = { ms, at: second * 1000 };
    return true;
  });
}

test('an hour of wobble is announced once, and an hour of wild swings a few times', () => {
  const hour = (low, high) => Array.from({ length: 3600 }, (_, second) => (second % 2 ? low : high));
  expect(announcements(hour(45_000, 60_000))).toEqual([60_000]);
  expect(announcements(hour(1000, 600_000)).length).toBeLessThanOrEqual(12);
});
