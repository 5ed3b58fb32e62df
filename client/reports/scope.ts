import { instantIn, parseWallClock } from '../../domain/local-time';
import type { Settings } from '../../domain/settings';
import { StocklineError } from '../../runtime/errors';
import { formatOptionalTime, formatTime } from '../../runtime/wire/time';
import type { Heading, ReportName } from '../../schemas/queries/report-views';
import type { Period } from '../../schemas/queries/reports';
import { DAY_MS } from '../../schemas/values';

export const USUAL_DAYS = 30;
export const MAX_DAYS = 3650;

/** What a person asks for. `closeAfter` is in days, and so is `days`, for which reordered stock should last. */
export type ReportOptions = Readonly<{
  month?: string;
  from?: number;
  to?: number;
  closeAfter?: number;
  prefix?: string;
  warehouse?: string;
  days?: number;
}>;

export type Scope = Readonly<{ period: Period; prefix: string; warehouse: string | null; days: number }>;

/** With no period, reordering goes by the last 30 days, and the other reports by this month. */
export function scopeOf(name: ReportName, options: ReportOptions, settings: Settings, now: number): Scope {
  const { timeZone } = settings;
  const { month, closeAfter, prefix = '', warehouse, days = USUAL_DAYS } = options;
  if (month !== undefined && (options.from ?? options.to) !== undefined) throw usage('give a month, or from and to');
  if (options.to !== undefined && options.from === undefined) throw usage('a period that has an end needs a start');
  if ((warehouse ?? closeAfter) !== undefined && (name === 'oversold' || name === 'reorder'))
    throw usage('only the stock and shrinkage reports take a warehouse, or close after some days');
  if (options.days !== undefined && name !== 'reorder') throw usage('only the reorder report takes days');
  if (days < 1 || Math.max(days, closeAfter ?? 0) > MAX_DAYS) throw usage(`give 1 to ${MAX_DAYS} days`);
  const recent = name === 'reorder' && month === undefined ? { from: now - USUAL_DAYS * DAY_MS, to: now + 1 } : null;
  const { from, to } =
    options.from === undefined
      ? (recent ?? monthIn(timeZone, month ?? monthAt(timeZone, now)))
      : { from: options.from, to: options.to ?? Math.max(now, options.from) + 1 };
  if (to <= from) throw usage('the period ends before it starts');
  const closeAfterMs = closeAfter === undefined ? null : closeAfter * DAY_MS;
  return {
    period: { from, to, closeAfterMs },
    prefix,
    warehouse: warehouse === undefined ? null : (settings.warehousesByName.get(warehouse) ?? warehouse),
    days,
  };
}

export function headingOf({ period: { from, to, closeAfterMs } }: Scope, count: number): Heading {
  const finalAt = formatOptionalTime(closeAfterMs === null ? null : to + closeAfterMs);
  return { from: formatTime(from), to: formatTime(to), finalAt, count };
}

function monthAt(timeZone: string, instant: number): string {
  // Sweden writes dates as ISO 8601 does.
  return new Date(instant).toLocaleDateString('sv', { timeZone }).slice(0, 7);
}

function monthIn(timeZone: string, month: string): Pick<Period, 'from' | 'to'> {
  const first = parseWallClock(`${month}-01`);
  if (first === null) throw usage('give the month as 2026-03');
  const next = new Date(first).setUTCMonth(new Date(first).getUTCMonth() + 1);
  return { from: instantIn(timeZone, first), to: instantIn(timeZone, next) };
}

function usage(message: string): StocklineError {
  return new StocklineError('usage', message);
}
