const numbers = new Intl.NumberFormat('en', { maximumFractionDigits: 3 });
const rates = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const percents = new Intl.NumberFormat('en', { style: 'percent', maximumFractionDigits: 2 });
let zone = 'UTC';
let times = timeFormats(zone);

export const NONE = '–';

export function number(value: number): string {
  return numbers.format(value || 0).replace('-', '−');
}

export function signed(value: number): string {
  return `${value > 0 ? '+' : ''}${number(value)}`;
}

export function counted(value: number, noun: string): string {
  return `${number(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** For what is measured, and so has no exact decimals. */
export function roughly(value: number): string {
  return rates.format(value);
}

export function percent(fraction: number): string {
  return percents.format(fraction);
}

export function seconds(value: number): string {
  return `${roughly(value)} s`;
}

function timeFormats(timeZone: string): Record<'day' | 'date' | 'clock' | 'full', Intl.DateTimeFormat> {
  const format = (options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
    new Intl.DateTimeFormat('en-GB', { timeZone, ...options });
  return {
    day: format({}),
    date: format({ dateStyle: 'medium' }),
    clock: format({ timeStyle: 'medium' }),
    full: format({ dateStyle: 'medium', timeStyle: 'short' }),
  };
}

export function setTimeZone(timeZone: string): void {
  if (timeZone === zone) return;
  zone = timeZone;
  times = timeFormats(timeZone);
}

/** In the seller's time zone. Today's times need no date. */
export function time(at: string | number | null): string {
  if (at === null) return NONE;
  const date = new Date(at);
  return (times.day.format(date) === times.day.format() ? times.clock : times.full).format(date);
}

/** With its date even if that is today, as the ends of a period need. */
export function fullTime(at: string): string {
  return times.full.format(new Date(at));
}

/** What was given as a plain date is kept as the start of that day, and is shown as that date again. */
export function dueTime(at: string | null): string {
  if (at === null) return NONE;
  const date = new Date(at);
  return (times.clock.format(date) === '00:00:00' ? times.date : times.full).format(date);
}

/** The services end some of their notes with a deadline in UTC, which may fall on another of the seller's days. */
export function withDueTime(note: string): string {
  return note.replace(/(?<=\b(?:due|due at|until) )\d{4}-\d\d-\d\dT[\d:.]+Z$/, dueTime);
}

export function money(
  minorUnits: number,
  { currency, decimals }: Readonly<{ currency: string; decimals: number }>,
): string {
  return `${(minorUnits / 10 ** decimals).toLocaleString('en', { minimumFractionDigits: decimals })} ${currency}`;
}

export function words(code: string): string {
  return code.toLowerCase().replaceAll('_', ' ');
}

export function place({ warehouse, channel }: Readonly<{ warehouse: string; channel: string | null }>): string {
  return channel === null ? warehouse : `${warehouse}, for ${channel}`;
}

export function timeZone(): string {
  return zone;
}

/** The seller's day, as in 2026-03-01. */
export function day(at: string | number): string {
  return times.day.format(new Date(at)).split('/').reverse().join('-');
}

/** What the seller's clock shows, as in 2026-03-01T09:30:00. */
export function localTime(at: number): string {
  return `${day(at)}T${times.clock.format(new Date(at))}`;
}
