import { parseTime } from '../runtime/wire/time';
import { DAY_MS } from '../schemas/values';

const DATE_ALONE = /^\d{4}-\d\d-\d\d$/;
const OFFSET = /GMT([+-]\d\d:\d\d)/;

/** A date, or a date and time with no offset, as if it were in UTC. A date alone is the start of its day. */
export function parseWallClock(text: string): number | null {
  return parseTime(`${text}${DATE_ALONE.test(text) ? 'T00:00' : ''}Z`);
}

/** What a person's time marks. A plain date is a whole day: its `start`, its `last` moment, or the `end` just after that. */
export type Edge = 'start' | 'last' | 'end';

/** A time that was given with no offset. It is an instant once the seller's time zone is known. */
export class LocalTime {
  constructor(
    private readonly wallClock: number,
    private readonly lessMs = 0,
  ) {}

  in(timeZone: string): number {
    return instantIn(timeZone, this.wallClock) - this.lessMs;
  }
}

/** Null unless the text is a real date or time. */
export function parseGivenTime(text: string, edge: Edge): number | LocalTime | null {
  const wallClock = parseWallClock(text);
  if (wallClock === null) return parseTime(text);
  if (edge === 'start' || !DATE_ALONE.test(text)) return new LocalTime(wallClock);
  return new LocalTime(wallClock + DAY_MS, edge === 'last' ? 1 : 0);
}

/** When a zone's clocks show a time: the first of two if they go back, and by the earlier offset if they skip it. */
export function instantIn(timeZone: string, wallClock: number): number {
  const offsets = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  const offsetMs = (instant: number): number =>
    -Date.parse(`1970-01-01T00:00${OFFSET.exec(offsets.format(instant))?.[1] ?? 'Z'}`);
  const shows = (instant: number): boolean => instant + offsetMs(instant) === wallClock;
  const before = wallClock - offsetMs(wallClock - DAY_MS);
  const after = wallClock - offsetMs(wallClock + DAY_MS);
  return shows(before) || !shows(after) ? before : after;
}
