import type { Context } from '../../domain/service';
import { sum } from '../../domain/sum';
import { flag, type Infer, integer, list, record } from '../../runtime/codec/shape';
import { type Rows, rowKey, table } from '../../runtime/table';
import type { OrderHealth, OrderPageRequest } from '../../schemas/queries/orders';
import { HOUR_MS } from '../../schemas/values';
import { type Order, openUnits, orderShape } from './order';

/** Orders that are open or have a deadline. Closed ones are kept apart, so that listing these never reads those. */
export const activeTable = table('active_order', orderShape, { dueAt: (order) => order.dueAt });
export const closedTable = table('closed_order', orderShape, { expiresAt: (order) => order.keepUntil });
export const strandedTable = table('stranded_order', flag);

const hourShape = record('OrderHour', { hour: integer, lines: integer, conflicts: integer });
const countsShape = record('OrderCounts', { open: integer, stranded: integer, hours: list(hourShape) });
export const countsTable = table('order_counts', countsShape);
export const COUNTS_KEY = 'counts';
const RECENT_HOURS = 24;

export const TABLES = [activeTable, closedTable, strandedTable, countsTable];

export function indexKey(channel: string, orderId: string): string {
  return rowKey(channel, orderId);
}

export function noCounts(): Infer<typeof countsShape> {
  return { open: 0, stranded: 0, hours: [] };
}

/** Which table holds an order, and which counts and lists include it. */
export type IndexEntry = Readonly<{ table: 'active' | 'closed' | null; open: boolean; stranded: boolean }>;
export const NOT_INDEXED: IndexEntry = { table: null, open: false, stranded: false };

export function indexEntryOf(order: Order): IndexEntry {
  return {
    table: order.keepUntil === null ? 'active' : 'closed',
    open: openUnits(order) > 0,
    stranded: order.stranded,
  };
}

/** One partition's orders, and the running counts of them. */
export class OrderIndex {
  private readonly active: Rows<Order>;
  private readonly closed: Rows<Order>;
  private readonly stranded: Rows<boolean>;
  private readonly counts: Infer<typeof countsShape>;

  constructor(private readonly context: Context) {
    this.active = context.rows(activeTable);
    this.closed = context.rows(closedTable);
    this.stranded = context.rows(strandedTable);
    this.counts = this.storedCounts();
  }

  get(key: string): Order | undefined {
    return this.active.get(key) ?? this.closed.get(key);
  }

  put(key: string, order: Order, before: IndexEntry): void {
    const after = indexEntryOf(order);
    if (before.table !== null && before.table !== after.table) this[before.table].delete(key);
    (after.table === 'active' ? this.active : this.closed).put(key, order);
    if (after.stranded && !before.stranded) this.stranded.put(key, true);
    if (before.stranded && !after.stranded) this.stranded.delete(key);
    this.counts.open += Number(after.open) - Number(before.open);
    this.counts.stranded += Number(after.stranded) - Number(before.stranded);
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
    return { open: counts.open, stranded: counts.stranded, lines, conflicts };
  }

  page({ only, after, limit }: OrderPageRequest): { orders: Order[]; next: string | null } {
    const keys = (only === 'open' ? this.active : this.stranded).scan({ after, limit }).map(([key]) => key);
    const orders = keys.flatMap((key) => this.active.get(key) ?? []).filter((order) => openUnits(order) > 0);
    return { orders, next: keys.at(limit - 1) ?? null };
  }

  private storedCounts(): Infer<typeof countsShape> {
    return this.context.rows(countsTable).get(COUNTS_KEY) ?? noCounts();
  }

  private recentHours(counts: Infer<typeof countsShape>): Infer<typeof hourShape>[] {
    return counts.hours.filter(({ hour }) => (hour + RECENT_HOURS) * HOUR_MS > this.context.now);
  }
}
