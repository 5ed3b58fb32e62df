import type { Context } from '../../../domain/service';
import { type Infer, identifier, integer, optional, record, time } from '../../../runtime/codec/shape';
import { type Rows, rowKey, scanAll, table } from '../../../runtime/table';

/** A short claim, or with no `claim` a lot's hold, whose id is then in `orderId`. */
const parkedShape = record('Parked', {
  sku: identifier,
  channel: identifier,
  orderId: identifier,
  claim: optional(integer),
  units: integer,
  occurredAt: time,
  parkedAt: time,
  turn: integer,
});
export type Parked = Infer<typeof parkedShape>;
export type Waiter = Pick<Parked, 'sku' | 'channel' | 'orderId' | 'claim'>;

/** A parked line is due at once. What it waits for is the input that its timer names. */
export const parkedTable = table('parked', parkedShape, { dueAt: (row) => row.parkedAt });

const PAGE = 10_000;

/** The lines that wait for stock. Each SKU's queue is also kept in memory, as every delivery must look through it. */
export class Parking {
  private readonly rows: Rows<Parked>;
  private readonly queues = new Map<string, Map<string, Parked>>();
  private nextTurn = 0;

  constructor(private readonly context: Context) {
    this.rows = context.rows(parkedTable);
    const stored = [...scanAll(this.rows, PAGE)];
    for (const [key, parked] of stored.sort((a, b) => a[1].turn - b[1].turn)) {
      this.enqueue(key, parked);
      this.nextTurn = parked.turn + 1;
    }
  }

  /** A line that is parked already keeps its place, and takes the new quantity. */
  park(waiter: Waiter, units: number, occurredAt: number): void {
    const { sku, channel, orderId, claim } = waiter;
    const key = keyOf(waiter);
    const parked = this.queues.get(sku)?.get(key) ?? {
      sku,
      channel,
      orderId,
      claim,
      units,
      occurredAt,
      parkedAt: this.context.now,
      turn: this.nextTurn++,
    };
    parked.units = units;
    this.enqueue(key, parked);
    this.rows.put(key, parked);
  }

  unpark(waiter: Waiter): void {
    const key = keyOf(waiter);
    const queue = this.queues.get(waiter.sku);
    if (!queue?.delete(key)) return;
    if (queue.size === 0) this.queues.delete(waiter.sku);
    this.rows.delete(key);
  }

  /** Oldest first. A line may be unparked along the way. */
  waitingFor(sku: string): Iterable<Parked> {
    return this.queues.get(sku)?.values() ?? [];
  }

  count(sku: string): number {
    return this.queues.get(sku)?.size ?? 0;
  }

  private enqueue(key: string, parked: Parked): void {
    this.queues.set(parked.sku, (this.queues.get(parked.sku) ?? new Map<string, Parked>()).set(key, parked));
  }
}

function keyOf({ sku, channel, orderId, claim }: Waiter): string {
  return rowKey(sku, channel, orderId, String(claim));
}
