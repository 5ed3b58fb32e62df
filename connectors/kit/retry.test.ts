import { retryDelayMs } from './retry';

test('connectors that fail at different moments wait for different times, up to a quarter less than the delay', () => {
  const delays = Array.from({ length: 50 }, (_, at) => retryDelayMs(20, at));
  expect(new Set(delays).size).toBeGreaterThan(40);
  expect(delays.filter((ms) => ms < 22_500 || ms > 30_000)).toEqual([]);
});
