import { formatTime } from '../runtime/wire/time';
import { MINUTE_MS } from '../schemas/values';

const MAX_AHEAD_MINUTES = 15;

/** The dead-letter cause for a time too far after its record's arrival to be a clock's error, or null if it is not. */
export function tooFarAhead(statedAt: number, loggedAt: number): string | null {
  if (statedAt <= loggedAt + MAX_AHEAD_MINUTES * MINUTE_MS) return null;
  const [stated, logged] = [statedAt, loggedAt].map(formatTime);
  return `the time ${stated} is more than ${MAX_AHEAD_MINUTES} minutes after the record arrived, at ${logged}`;
}
