import { describe, Refused, Throttled } from '../kit/verdict';
import type { Change, Untaken } from './marketplace';

/**
 * Pushes a batch to a marketplace that takes one listing in a request. It throws `Throttled` only if every request
 * was throttled, because that tells the engine that nothing has changed.
 */
export async function pushEach(
  changes: readonly Change[],
  pushOne: (change: Change) => Promise<readonly Untaken[]>,
): Promise<Untaken[]> {
  const errors: unknown[] = [];
  const untaken = await Promise.all(
    changes.map((change) =>
      pushOne(change).catch((error: unknown): Untaken[] => {
        errors.push(error);
        // A stale listing is read before the next try, since it may sell during the wait.
        const kind = error instanceof Refused ? 'refused' : 'stale';
        return [{ id: change.listing.id, kind, reason: describe(error) }];
      }),
    ),
  );
  for (const error of errors) if (!(error instanceof Refused || error instanceof Throttled)) throw error;
  const throttles = errors.filter((error) => error instanceof Throttled);
  if (throttles.length > 0 && throttles.length === changes.length) throw throttles[0];
  return untaken.flat();
}
