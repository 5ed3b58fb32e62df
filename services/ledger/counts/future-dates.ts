import { MINUTE_MS } from '../../../schemas/values';
import type { Position } from '../stock/position';

/** The clocks that date arrivals may be this far ahead of the ledger's without any of them being wrong. */
const CLOCK_SKEW_MS = 3 * MINUTE_MS;
/** Most events are reported within this time, and those that are on their way must come after the new date. */
const REPORT_DELAY_MS = 15 * MINUTE_MS;

export function isFuture(at: number, now: number): boolean {
  return at > now + CLOCK_SKEW_MS;
}

/**
 * Nothing is booked at a time after its arrival, so a position has a date in the future only if a clock was fast and has
 * been put right. Such a count would seem to hold every later loss, and to be newer than every recount. Its true time
 * is not known, so this moves it to before the event at `eventAt`, but not to before what is rightly dated.
 */
export function redateFuture(position: Position, now: number, eventAt: number): void {
  const { newest, updatedAt, countTimes, movements } = position;
  if (!isFuture(Math.max(newest?.at ?? 0, updatedAt ?? 0), now)) return;
  const rightlyDated = [...countTimes, ...movements.map(({ at }) => at)].filter((at) => !isFuture(at, now));
  const date = Math.max(Math.min(eventAt, now - REPORT_DELAY_MS) - 1, ...rightlyDated);
  const redated = (at: number): number => (isFuture(at, now) ? date : at);
  for (const event of newest ? [newest, ...movements] : movements) {
    // The stated time stays as it was, because a repeat is known by it.
    event.aheadMs += event.at - redated(event.at);
    event.at = redated(event.at);
  }
  for (const fall of [position.doubt, ...position.unexplained]) if (fall) fall.at = redated(fall.at);
  position.differences = position.differences.filter(({ at }) => !isFuture(at, now));
  position.countTimes = countTimes.map(redated);
  position.updatedAt = updatedAt === null ? null : redated(updatedAt);
}
