import { MAX_QUEUED_CALLS } from './limits';
import { Semaphore } from './semaphore';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('jobs take turns in order, and one that fails gives up its turn', async () => {
  const semaphore = new Semaphore(2, 1000);
  const ends = [];
  const outcomes = Promise.allSettled(
    [0, 1, 2, 3].map(() => semaphore.run(() => new Promise((resolve, reject) => ends.push({ resolve, reject })))),
  );
  const started = [];
  for (const [index, end] of ['reject', 'resolve', 'resolve', 'resolve'].entries()) {
    await jest.advanceTimersByTimeAsync(1);
    started.push(ends.length);
    ends[index][end](index);
  }
  expect(started).toEqual([2, 3, 4, 4]);
  expect((await outcomes).map(({ value }) => value)).toEqual([undefined, 1, 2, 3]);
});

test('the queue is bounded in length and in time', async () => {
  const semaphore = new Semaphore(1, 1000);
  const refused = [];
  const run = () => semaphore.run(() => new Promise(() => {})).catch(({ status }) => refused.push(status));
  for (let call = 0; call < MAX_QUEUED_CALLS + 2; call++) void run();
  await jest.advanceTimersByTimeAsync(999);
  expect(refused).toEqual([429]);
  await jest.advanceTimersByTimeAsync(1);
  expect(refused).toHaveLength(MAX_QUEUED_CALLS + 1);
});
