export type Line = { sku: string; quantity: number; ending: string | null; placedAt: number; expiresAt: number };
export type Lot = { assets: { sku: string; quantity: number }[]; endsAt: number; closed: boolean; best: Bid | null };
type Bid = { bidder: string; amount: number };
type Shelf = { countedAt: number; quantity: number; movements: [at: number, units: number][] };

/** What the acknowledged input calls for, worked out in the plainest way. It imports nothing from the product. */
export class Expectations {
  /** By `sku/warehouse`. */
  private readonly shelves = new Map<string, Shelf>();
  private readonly seen = new Set<string>();
  private depotCountedAt = -Infinity;
  /** The units of each increment, by its id. */
  readonly increments = new Map<string, number>();
  /** By `channel/orderId`. */
  readonly orders = new Map<string, Line[]>();
  readonly lots = new Map<string, Lot>();
  readonly deposits = new Map<string, number>();
  readonly catalogue = new Map<string, { updatedAt: string; channels: string[] | null }>();
  readonly unusable = new Set<string>();
  /** The SKUs that have had a count or an increment. */
  readonly reported = new Set<string>();

  add({ topic, value }): void {
    if (topic.startsWith('stock.')) this.reported.add(value.sku);
    if (topic === 'stock.snapshots') this.count(value);
    else if (topic === 'stock.increments') this.increment(value);
    else if (topic === 'orders.events') this.order(value);
    else if (topic === 'auction.events') this.auction(value);
    else if (topic === 'stock.snapshot-ends') {
      this.depotCountedAt = Math.max(this.depotCountedAt, Date.parse(value.countedAt));
    } else if (value.updatedAt > (this.catalogue.get(value.sku)?.updatedAt ?? '')) this.catalogue.set(value.sku, value);
  }

  /** Each position holds its newest count plus the movements after that. */
  onHand(): Map<string, number> {
    const levels = new Map<string, number>();
    for (const [position, { countedAt, quantity, movements }] of this.shelves) {
      const leftOut = position.endsWith('/depot') && countedAt < this.depotCountedAt;
      const moved = movements.reduce((sum, [at, units]) => sum + (at > countedAt ? units : 0), 0);
      levels.set(position, leftOut ? 0 : quantity + moved);
    }
    return levels;
  }

  private count({ sku, warehouse, quantity, countedAt }): void {
    const shelf = this.shelf(sku, warehouse);
    if (Date.parse(countedAt) > shelf.countedAt) Object.assign(shelf, { quantity, countedAt: Date.parse(countedAt) });
  }

  private increment({ eventId, sku, warehouse, delta, occurredAt }): void {
    if (typeof delta !== 'number') this.unusable.add(eventId);
    else if (!this.increments.has(eventId)) {
      this.increments.set(eventId, delta);
      this.shelf(sku, warehouse).movements.push([Date.parse(occurredAt), delta]);
    }
  }

  private order({ type, channel, orderId, lines, warehouse, occurredAt, expiresAt }): void {
    const key = `${channel}/${orderId}`;
    if (type === 'placed' && !this.orders.has(key)) {
      const terms = { ending: null, placedAt: Date.parse(occurredAt), expiresAt: Date.parse(expiresAt) };
      this.orders.set(
        key,
        lines.map((line) => ({ ...line, ...terms })),
      );
    }
    if (type === 'placed') return;
    for (const line of this.orders.get(key).filter(({ ending }) => ending === null)) {
      line.ending = type;
      if (type === 'shipped') this.shelf(line.sku, warehouse).movements.push([Date.parse(occurredAt), -line.quantity]);
    }
  }

  private auction({ type, eventId, lotId, assets, endsAt, bidder, amount }): void {
    const key = eventId ?? `${type} ${lotId}`;
    if (this.seen.has(key)) return;
    this.seen.add(key);
    const lot = this.lots.get(lotId);
    if (type === 'listed') this.lots.set(lotId, { assets, endsAt: Date.parse(endsAt), closed: false, best: null });
    else if (type === 'deposit') this.deposits.set(bidder, (this.deposits.get(bidder) ?? 0) + amount);
    else if (type === 'close') lot.closed = true;
    else if (amount > (lot.best?.amount ?? 0)) lot.best = { bidder, amount };
  }

  private shelf(sku: string, warehouse: string): Shelf {
    const key = `${sku}/${warehouse}`;
    if (!this.shelves.has(key)) this.shelves.set(key, { countedAt: -Infinity, quantity: 0, movements: [] });
    return this.shelves.get(key);
  }
}
