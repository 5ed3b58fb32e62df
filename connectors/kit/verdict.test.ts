import { checkResponse, setbackOf, Throttled } from './verdict';

const NOW = Date.parse('2026-03-02T10:00:00Z');

test.each([
  ['120', 120_000],
  [1.5, 1500],
  ['Mon, 02 Mar 2026 10:00:30 GMT', 30_000],
  ['Mon, 02 Mar 2026 09:00:00 GMT', 0],
  ['soon', 0],
  ['-5', 0],
  [null, 0],
  ['99999999999', 86_400_000],
])('Retry-After %p means a wait of %p ms', (retryAfter, ms) => {
  expect(setbackOf(new Throttled(retryAfter), NOW).retryAfterMs).toBe(ms);
});

test.each([
  [429, {}, 'throttled'],
  [503, { 'retry-after': '3' }, 'throttled'],
  [503, {}, 'failed'],
  [422, {}, 'refused'],
  [413, {}, 'refused'],
  [401, {}, 'failed'],
  [302, {}, 'failed'],
])('HTTP %p with %p is %s', async (status, headers, kind) => {
  const error = await checkResponse(new Response('', { status, headers })).catch((thrown) => thrown);
  expect(setbackOf(error, NOW).kind).toBe(kind);
});

test('an error with no message still has a reason', () => {
  expect(setbackOf(new Error(), NOW).reason).toBe('no reason given');
});
