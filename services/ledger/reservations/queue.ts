import type { Context } from '../../../domain/service';
import {
  added,
  flag,
  type Infer,
  identifier,
  integer,
  list,
  optional,
  quantity,
  record,
  time,
} from '../../../runtime/codec/shape';
import { type Rows, rowKey, scanAll, type Table, table } from '../../../runtime/table';
import { MINUTE_MS } from '../../../schemas/values';

/** The longest that a request stays parked. */
export const TIMEOUT_MS = 15 * MINUTE_MS;

/** An order, or a lot with its hold's id in `orderId`. */
const holderFields = { sku: identifier, channel: identifier, orderId: identifier };

const queuedShape = record('QueuedRequest', {
  ...holderFields,
  /** A lot has one request for each SKU, with no id. */
  request: optional(integer),
  units: quantity,
  occurredAt: time,
  parkedAt: time,
  turn: integer,
  groupSince: added(2, optional(time), null),
  /** An order has a group for each of its kits, and this tells them apart. */
  group: added(2, integer, 0),
  /** It is short until an undecided group gives up its units, so its timer has nothing to do until then. */
  blocked: added(2, flag, false),
  gaveWay: added(2, flag, false),
});
export type Queued = Infer<typeof queuedShape>;
export type Holder = Pick<Queued, keyof typeof holderFields>;
export type Request = Holder & Pick<Queued, 'request' | 'units' | 'occurredAt' | 'groupSince' | 'group'>;

/** What the undecided groups of one order or lot have been granted of one SKU. */
const tentativeShape = record('Tentative', {
  ...holderFields,
  groupSince: time,
  grants: list(record('Grant', { group: integer, units: quantity })),
  turn: integer,
});
export type Tentative = Infer<typeof tentativeShape>;

/** A parked request is due at once. What it waits for is the input that its timer names. */
export const parkedTable = table('parked', queuedShape, {
  dueAt: ({ parkedAt, blocked }) => parkedAt + (blocked ? TIMEOUT_MS : 0),
});
export const doubtedTable = table('doubted', queuedShape);
export const tentativeTable = table('tentative', tentativeShape);
export const QUEUE_TABLES: readonly Table<unknown>[] = [parkedTable, doubtedTable, tentativeTable];

export function holderKey({ sku, channel, orderId }: Holder): string {
  return rowKey(sku, channel, orderId);
}

export function requestKey(request: Holder & Pick<Queued, 'request'>): string {
  return rowKey(holderKey(request), String(request.request));
}

const PAGE = 10_000;

/** A table's rows for each SKU, oldest first. They are also kept in memory, as every delivery must look through them. */
export class Queue<T extends Readonly<{ sku: string; turn: number }>> {
  private readonly rows: Rows<T>;
  private readonly bySku = new Map<string, Map<string, T>>();
  private nextTurn = 0;

  constructor(context: Context, stored: Table<T>) {
    this.rows = context.rows(stored);
    for (const [key, row] of [...scanAll(this.rows, '', PAGE)].sort((a, b) => a[1].turn - b[1].turn)) {
      this.remember(key, row);
      this.nextTurn = row.turn + 1;
    }
  }

  takeTurn(): number {
    return this.nextTurn++;
  }

  get(sku: string, key: string): T | undefined {
    return this.bySku.get(sku)?.get(key);
  }

  /** A row that is there already keeps its place. */
  put(key: string, row: T): void {
    this.remember(key, row);
    this.rows.put(key, row);
  }

  delete(sku: string, key: string): void {
    const queue = this.bySku.get(sku);
    if (!queue?.delete(key)) return;
    if (queue.size === 0) this.bySku.delete(sku);
    this.rows.delete(key);
  }

  /** A row may be deleted along the way. */
  of(sku: string): Iterable<T> {
    return this.bySku.get(sku)?.values() ?? [];
  }

  /** Removes a SKU's rows, and returns them. */
  take(sku: string): T[] {
    const queue = this.bySku.get(sku) ?? new Map<string, T>();
    for (const key of queue.keys()) this.rows.delete(key);
    this.bySku.delete(sku);
    return [...queue.values()];
  }

  count(sku: string): number {
    return this.bySku.get(sku)?.size ?? 0;
  }

  private remember(key: string, row: T): void {
    this.bySku.set(row.sku, (this.bySku.get(row.sku) ?? new Map<string, T>()).set(key, row));
  }
}
