import { describeWait, waitUntilCaughtUp } from '../../client/admin/status';
import type { LogAccess } from '../../runtime/log/log';
import { warn } from '../output';

/** A short wait says nothing, so that scripts which wait after every step stay quiet. */
const FIRST_WORD_MS = 2000;
const BETWEEN_WORDS_MS = 10_000;

/** Waits until all input has had its effects, and says now and then what it is waiting for. */
export async function waitAloud(source: LogAccess, timeoutMs: number): Promise<void> {
  let nextAt = source.clock.elapsed() + FIRST_WORD_MS;
  let said: Promise<void> = Promise.resolve();
  try {
    await waitUntilCaughtUp(source, timeoutMs, (unfinished) => {
      if (source.clock.elapsed() < nextAt) return;
      nextAt = source.clock.elapsed() + BETWEEN_WORDS_MS;
      // If the brokers cannot be asked, the wait itself fails and says so.
      said = describeWait(source, unfinished).then(
        (lines) => warn(`Waiting for ${lines.join(', ')}.`),
        () => {},
      );
    });
  } finally {
    await said;
  }
}
