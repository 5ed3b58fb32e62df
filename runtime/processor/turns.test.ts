import { getEventListeners } from 'node:events';
import { Turns } from './turns';

test('a turn leaves no listener on its signal, whether its work succeeds or fails', async () => {
  const [turns, { signal }] = [new Turns(), new AbortController()];
  const results = await Promise.allSettled([
    turns.take(() => Promise.reject('down'), signal),
    turns.take(async () => 'done', signal),
  ]);
  expect([results, getEventListeners(signal, 'abort')]).toEqual([
    [
      { status: 'rejected', reason: 'down' },
      { status: 'fulfilled', value: 'done' },
    ],
    [],
  ]);
});

test('an abort ends the wait for a turn at once', async () => {
  const [turns, abort] = [new Turns(), new AbortController()];
  void turns.take(() => new Promise(() => {}), new AbortController().signal);
  const waiting = turns.take(async () => 'done', abort.signal);
  abort.abort('stopped');
  await expect(waiting).rejects.toBe('stopped');
});
