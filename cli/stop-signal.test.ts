import { stopSignal } from './stop-signal';

afterEach(() => {
  jest.useRealTimers();
  jest.restoreAllMocks();
});

test('a stop that takes over 20 seconds is forced, but only once the process is safe to end', async () => {
  jest.useFakeTimers();
  const steps = [];
  const on = jest.spyOn(process, 'on').mockReturnValue(process);
  jest.spyOn(process, 'exit').mockImplementation((code) => steps.push(`exit ${code}`));
  const signal = stopSignal(async () => {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    steps.push('safe');
  });
  const [, terminate] = on.mock.calls.find(([name]) => name === 'SIGTERM');

  terminate();
  await jest.advanceTimersByTimeAsync(20_999);
  expect([signal.aborted, steps]).toEqual([true, []]);
  await jest.advanceTimersByTimeAsync(1);
  expect(steps).toEqual(['safe', 'exit 1']);
});
