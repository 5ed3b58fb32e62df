import { hasCode, type StocklineError } from '../errors';
import { type Clock, sleep } from './clock';

/** Doubles from a tenth of a second to five seconds. */
export function backoffMs(failures: number): number {
  return Math.min(50 * 2 ** failures, 5000);
}

/** Tries again for as long as the failure is `unavailable`, or until the signal aborts. */
export async function onceAvailable<T>(
  clock: Clock,
  attempt: () => Promise<T>,
  { signal, onOutage }: Readonly<{ signal?: AbortSignal; onOutage?(error: StocklineError): void }>,
): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      signal?.throwIfAborted();
      return await attempt();
    } catch (error) {
      if (!hasCode(error, 'unavailable')) throw error;
      onOutage?.(error);
      await sleep(clock, backoffMs(failures), signal);
    }
  }
}
