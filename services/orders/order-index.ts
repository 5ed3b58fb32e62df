import type { Context } from '../../domain/service';
import { sum } from '../../domain/sum';
import { added, flag, type Infer, integer, list, record, time } from '../../runtime/codec/shape';
import { type Rows, rowKey, table } from '../../runtime/table';
import type { OrderHealth, OrderPageRequest } from '../../schemas/queries/orders';
import { HOUR_MS } from '../../schemas/values';
import { type Order, orderShape, type ReservationRequest } from './order';
import { openUnits, someRequest } from './status';
import { isUnmatched } from './unmatched';

/** Orders that are open or have a deadline. Closed ones are kept apart, so that listing these never reads those. */
export const activeTable = table('active_order', orderShape, { dueAt: (order) => order.dueAt });
export const closedTable = table('closed_order', orderShape, { expiresAt: (order) => order.keepUntil, closes: true });
export const strandedTable = table('stranded_order', flag);
export const doubtedTable = table('doubted_order', flag);

const hourShape = record('OrderHour', { hour: integer, lines: integer, conflicts: integer });
const countsShape = record('OrderCounts', {
  open: integer,
  stranded: integer,
  hours: list(hourShape),
  doubted: added(2, integer, 0),
  unmatched: added(2, record('UnmatchedAlerts', { since: time, count: integer }), { since: 0, count: 0 }),
});
export const countsTable = table('order_counts', countsShape);
export const COUNTS_KEY = 'counts';
const RECENT_HOURS = 24;

export const TABLES = [activeTable, closedTable, strandedTable, countsTable, doubtedTable];

export function indexKey(channel: string, orderId: string): string {
  return rowKey(channel, orderId);
}

export function noCounts(): Infer<typeof countsShape> {
  return { open: 0, stranded: 0, hours: [], doubted: 0, unmatched: { since: 0, count: 0 } };
}

/** Which table holds an order, and which counts and lists include it. */
export type IndexEntry = Readonly<{
  table: 'active' | 'closed' | null;
  open: boolean;
  stranded: boolean;
  doubted: boolean;
}>;
export const NOT_INDEXED: IndexEntry = { table: null, open: false, stranded: false, doubted: false };

export function indexEntryOf(order: Order): IndexEntry {
  return {
    table: order.keepUntil === null ? 'active' : 'closed',
    open: openUnits(order) > 0,
    stranded: order.stranded,
    doubted: someRequest(order, ({ state }) => state === 'doubted'),
  };
}

/** One partition's orders, and the running counts of them. */
export class OrderIndex {
  private readonly active: Rows<Order>;
  private readonly closed: Rows<Order>;
  private readonly stranded: Rows<boolean>;
  private readonly doubted: Rows<boolean>;
  private readonly counts: Infer<typeof countsShape>;

  constructor(private readonly context: Context) {
    this.active = context.rows(activeTable);
    this.closed = context.rows(closedTable);
    this.stranded = context.rows(strandedTable);
    this.doubted = context.rows(doubtedTable);
    this.counts = this.storedCounts();
  }

  get(key: string): Order | undefined {
    return this.active.get(key) ?? this.closed.get(key);
  }

  put(key: string, order: Order, before: IndexEntry): void {
    const after = indexEntryOf(order);
    if (before.table !== null && before.table !== after.table) this[before.table].delete(key);
    (after.table === 'active' ? this.active : this.closed).put(key, order);
    this.counts.open += Number(after.open) - Number(before.open);
    if (after.stranded !== before.stranded) this.list('stranded', key, after.stranded);
    if (after.doubted !== before.doubted) this.list('doubted', key, after.doubted);
  }

  /** Counts an `unmatched_order` alert, and returns how many there have been in the hour since the first. */
  countUnmatched(): number {
    const { now } = this.context;
    if (this.counts.unmatched.since + HOUR_MS <= now) this.counts.unmatched = { since: now, count: 0 };
    return ++this.counts.unmatched.count;
  }

  /** Ends a batch, in which so many lines were answered and so many of those were short. */
  finish(lines: number, conflicts: number): void {
    const hour = Math.floor(this.context.now / HOUR_MS);
    const current = this.counts.hours.find((each) => each.hour === hour) ?? { hour, lines: 0, conflicts: 0 };
    current.lines += lines;
    current.conflicts += conflicts;
    this.counts.hours = [...this.recentHours(this.counts).filter((each) => each !== current), current];
    this.context.rows(countsTable).put(COUNTS_KEY, this.counts);
  }

  health(): OrderHealth {
    const counts = this.storedCounts();
    const hours = this.recentHours(counts);
    const [lines, conflicts] = [sum(hours, (each) => each.lines), sum(hours, (each) => each.conflicts)];
    return { open: counts.open, stranded: counts.stranded, doubted: counts.doubted, lines, conflicts };
  }

  page({ only, after, limit }: OrderPageRequest): { orders: Order[]; next: string | null } {
    const rows = only === 'stranded' || only === 'doubted' ? this[only] : this.active;
    const keys = rows.scan({ after, limit }).map(([key]) => key);
    const listed = (request: ReservationRequest): boolean =>
      request.open > 0 && (only !== 'unmatched' || isUnmatched(request));
    const orders = keys.flatMap((key) => this.active.get(key) ?? []).filter((order) => someRequest(order, listed));
    return { orders, next: keys.at(limit - 1) ?? null };
  }

  private list(name: 'stranded' | 'doubted', key: string, listed: boolean): void {
    if (listed) this[name].put(key, true);
    else this[name].delete(key);
    this.counts[name] += listed ? 1 : -1;
  }

  private storedCounts(): Infer<typeof countsShape> {
    return this.context.rows(countsTable).get(COUNTS_KEY) ?? noCounts();
  }

  private recentHours(counts: Infer<typeof countsShape>): Infer<typeof hourShape>[] {
    return counts.hours.filter(({ hour }) => (hour + RECENT_HOURS) * HOUR_MS > this.context.now);
  }
}
