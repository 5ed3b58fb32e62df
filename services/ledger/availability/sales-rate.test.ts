import { HOUR_MS, MINUTE_MS } from '../../../schemas/values';
import { reviewed, SALES_REVIEW_MS, withSale } from './sales-rate';

/** Sells one unit at each of the times, reviews as the ledger does, and returns the rate in use after each minute. */
function rates(saleTimes, minutes) {
  const sold = new Set(saleTimes);
  const seen = [];
  let sales = null;
  for (let now = 0; now <= minutes * MINUTE_MS; now += 1000) {
    if (sold.has(now)) sales = withSale(sales, 1, now, now);
    if (sales && now % SALES_REVIEW_MS === 0) sales = reviewed(sales, now);
    if (now % MINUTE_MS === 0) seen.push(sales?.perHour ?? 0);
  }
  return seen;
}

const every = (gapMs, untilMs) => Array.from({ length: untilMs / gapMs }, (_, index) => index * gapMs);

test('steady sales give one rate, just above the true one, that never moves', () => {
  const settled = new Set(rates(every(10_000, 3 * HOUR_MS), 179).slice(30));
  expect(settled.size).toBe(1);
  expect([...settled][0]).toBeGreaterThanOrEqual(360);
  expect([...settled][0]).toBeLessThan(360 * 1.15);
});

test('a rush is mostly seen within five minutes', () => {
  expect(rates(every(1000, HOUR_MS), 5).at(-1)).toBeGreaterThan(3600 * 0.6);
});

test('once sales stop the rate only falls, in few steps, to nothing', () => {
  const after = rates(every(10_000, HOUR_MS), 10 * 60).slice(60);
  expect(after).toEqual(after.toSorted((a, b) => b - a));
  expect(new Set(after).size).toBeLessThan(25);
  expect(after.at(-1)).toBe(0);
});

test('a backlog of old orders is no rush', () => {
  expect(withSale(null, 1000, 0, 24 * HOUR_MS)).toBeNull();
});

test('a clock that jumps back does not inflate the rate', () => {
  const sales = withSale(null, 1, HOUR_MS, HOUR_MS);
  expect(withSale(sales, 1, 0, 0).perHour).toBeCloseTo(2 * sales.perHour);
});
