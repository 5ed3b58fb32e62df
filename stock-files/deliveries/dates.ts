import { instantIn, parseWallClock } from '../../domain/local-time';
import { parseTime } from '../../runtime/wire/time';
import { badFile, quoted } from '../rows';
import { DATE_CELL } from '../xlsx/number-formats';

export const DATE_ORDERS = ['dmy', 'mdy'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** A date's instant if the day comes first, and if the month does. They differ only for the likes of 03/04/2026. */
export type DateReading = Readonly<Record<DateOrder, number>>;

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const TIME_OF_DAY = /[ T,]+(\d\d?):(\d\d)(?::\d\d(?:\.\d+)?)? ?([ap]m)?$/i;
const THREE_PARTS = /^(\w+)[-/., 年]+(\w+)[-/., 月]+(\d+)日?$/;

/** Reads a file's dates in the seller's time zone, and learns their order from those that can be read in only one way. */
export class DateReader {
  private readonly proven = new Set<DateOrder>();
  private readonly known = new Map<string, DateReading | null>();
  private doubt: string | null = null;

  constructor(
    private readonly timeZone: string,
    private readonly stated: DateOrder | undefined,
  ) {}

  /** Null if the text is no date. */
  read(text: string, line: number): DateReading | null {
    if (!this.known.has(text)) this.known.set(text, this.parse(text, line));
    return this.known.get(text) ?? null;
  }

  /** Which reading holds, now that the whole file has been read. It throws if that matters and the file leaves it open. */
  order(): DateOrder {
    const [order = 'dmy'] = this.proven;
    if (this.doubt === null || this.proven.size === 1) return order;
    throw badFile(
      `the date ${this.doubt} is ambiguous; add --dates dmy if the day comes first, or --dates mdy if the month does`,
    );
  }

  private parse(text: string, line: number): DateReading | null {
    const exact = parseTime(text);
    if (exact !== null) return { dmy: exact, mdy: exact };
    const plain = text.slice(0, 100).replace(`${DATE_CELL} `, '').normalize('NFKC');
    const [dmy = null, mdy = null] = DATE_ORDERS.map((order) => {
      const wallClock = wallClockOf(plain, this.stated ?? order);
      return wallClock === null ? null : instantIn(this.timeZone, wallClock);
    });
    const either = dmy ?? mdy;
    if (either === null) return null;
    if (dmy === null || mdy === null) this.proven.add(dmy === null ? 'mdy' : 'dmy');
    else if (dmy !== mdy) this.doubt ??= `${quoted(text)} on line ${line}`;
    return { dmy: either, mdy: mdy ?? either };
  }
}

function wallClockOf(text: string, order: DateOrder): number | null {
  const [, hour = '0', minute = '0', half] = TIME_OF_DAY.exec(text) ?? [];
  const [, first = '', second = '', third = ''] = THREE_PARTS.exec(text.replace(TIME_OF_DAY, '')) ?? [];
  const monthFirst = monthOf(first) > 0 || (order === 'mdy' && monthOf(second) === 0);
  const [year, month, day] = /^\d{4}$/.test(first)
    ? [first, second, third]
    : [third.length === 2 ? `20${third}` : third, monthFirst ? first : second, monthFirst ? second : first];
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  const two = (part: string | number): string => String(part).padStart(2, '0');
  return parseWallClock(`${year}-${two(monthOf(month) || month)}-${two(day)}T${two(hours)}:${two(minute)}`);
}

/** From 1, or 0 if the word is no month's name. */
function monthOf(word: string): number {
  return word.length < 3 ? 0 : MONTHS.findIndex((month) => month.startsWith(word.toLowerCase())) + 1;
}
