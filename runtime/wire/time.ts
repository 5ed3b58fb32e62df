/** The last moment of the year 9999, after which ISO 8601 needs more than four digits. */
export const LATEST_TIME = 253_402_300_799_999;

const ISO_TIME =
  /^(\d{4})-(\d\d)-(\d\d)[Tt ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d{1,12}))?)?(?:[Zz]|([+-])(\d\d)(?::?(\d\d))?)$/;
const PLAIN_UTC = /^2\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{3})?Z$/;

/**
 * Epoch milliseconds, or null unless the text is a real ISO 8601 time with an offset. `Date.parse` will not do: it
 * reads a time with no offset in this machine's zone, and takes 30 February for a day in March.
 */
export function parseTime(text: string): number | null {
  // Nearly every producer writes this form. No day up to the 28th can be misread.
  if (PLAIN_UTC.test(text)) return Date.parse(text);
  const match = ISO_TIME.exec(text);
  if (!match) return null;
  const part = (index: number): number => Number(match[index] ?? 0);
  const [year, month, day, hour, minute, second] = [part(1), part(2), part(3), part(4), part(5), part(6)];
  if (year < 1969 || month < 1 || month > 12 || day < 1 || hour > 23 || minute > 59 || second > 60) return null;
  if (part(9) > 23 || part(10) > 59 || (day > 28 && Date.UTC(year, month - 1, day) >= Date.UTC(year, month)))
    return null;
  const offsetMinutes = (match[8] === '-' ? -1 : 1) * (part(9) * 60 + part(10));
  const millis = Number(`${match[7] ?? ''}000`.slice(0, 3));
  return Date.UTC(year, month - 1, day, hour, minute - offsetMinutes, second, millis);
}

let lastTime = Number.NaN;
let lastText = '';

/** Remembers its last answer, because the records of one batch mostly share a time. */
export function formatTime(time: number): string {
  if (time !== lastTime) [lastText, lastTime] = [new Date(time).toISOString(), time];
  return lastText;
}

export function formatOptionalTime(time: number | null): string | null {
  return time === null ? null : formatTime(time);
}
