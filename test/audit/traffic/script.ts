import type { Event } from '../../../client/topics/send';
import type { Random } from '../random';

export const MINUTE_MS = 60_000;
export const WAREHOUSES = ['east', 'west'];

/** One kind of traffic. A `common` one grows with the seller's size, and `level` is the format level that it needs. */
export type Story = { weight: number; common?: boolean; level?: number; tell(script: Script): void };

/** The batch that is being written, and what is to follow it in later ones. */
export class Script {
  now = 0;
  batch: Event[] = [];
  sequels: (() => void)[] = [];
  private serial = 0;

  constructor(
    readonly random: Random,
    private readonly skus: number,
  ) {}

  add(topic: string, value: object): void {
    this.batch.push({ topic, value });
  }

  increment(sku: string, warehouse: string, delta: number, at: number, kind?: string): void {
    this.add('stock.increments', { eventId: this.id('i'), sku, warehouse, delta, kind, occurredAt: iso(at) });
  }

  count(sku: string, warehouse: string, quantity: number, at: number): void {
    this.add('stock.snapshots', { sku, warehouse, quantity, countedAt: iso(at) });
  }

  orderEvent(type: string, fields: object, at = this.now): void {
    this.add('orders.events', { type, occurredAt: iso(at), ...fields });
  }

  /** Writes more in some later batch, by when this one has been acknowledged. */
  later(sequel: () => void): void {
    this.sequels.push(sequel);
  }

  /** The margin is wider than any service's clock is wrong. */
  wellBefore(deadline: number, sequel: () => void): void {
    this.later(() => this.now < deadline - 5 * MINUTE_MS && sequel());
  }

  /** A few SKUs get much of the traffic. */
  sku(): string {
    return `sku-${Math.floor(this.random.next() ** 2 * this.skus)}`;
  }

  lately(): number {
    return this.now - this.random.between(0, 3000);
  }

  id(kind: string): string {
    return `${kind}-${++this.serial}`;
  }
}

export function iso(time: number): string {
  return new Date(time).toISOString();
}
