import { Lists, Sums } from '../collections';
import { asParts } from '../traffic/kit-orders';
import { firstName } from '../traffic/renames';
import { ExpectedDeliveries } from './deliveries';
import { ExpectedOrders } from './orders';
import { type Happening, replay, type Shelf } from './shelf';

export type Lot = { assets: { sku: string; quantity: number }[]; endsAt: number; closed: boolean; best: Bid | null };
type Entry = {
  updatedAt: string;
  channels?: string[] | null;
  components?: Lot['assets'];
  sameAs?: string;
  tracked?: boolean;
};
type Bid = { bidder: string; amount: number };

/** What the acknowledged input calls for, worked out in the plainest way. It imports nothing from the product. */
export class Expectations {
  readonly orders = new ExpectedOrders();
  readonly deliveries = new ExpectedDeliveries();
  readonly increments = new Set<string>();
  readonly lots = new Map<string, Lot>();
  readonly deposits = new Sums();
  readonly catalogue = new Map<string, Entry>();
  /** The ids of records that must be dead letters, and of those that may have been before an operator retried them. */
  readonly unusable = new Set<string>();
  readonly retried = new Set<string>();
  /** The SKUs that have had a count or an increment. */
  readonly reported = new Set<string>();
  /** The counts and increments, by `sku/warehouse`. */
  private readonly feeds = new Lists<Happening>();
  private readonly depotCounts = new Set<number>();
  private readonly seen = new Set<string>();

  add({ topic, value }): void {
    if (topic === 'stock.snapshots') {
      this.deliveries.count(value);
      this.report(value, { type: 'count', at: Date.parse(value.countedAt), units: value.quantity });
    } else if (topic === 'stock.increments') this.increment(value);
    else if (topic === 'orders.events') this.orders.add(withFirstNames(value));
    else if (topic === 'stock.deliveries') this.delivery(value);
    else if (topic === 'auction.events') this.auction(value);
    else if (topic === 'stock.snapshot-ends') this.depotCounts.add(Date.parse(value.countedAt));
    else if (value.sameAs === value.sku) this.unusable.add(value.eventId);
    else if (value.updatedAt > (this.catalogue.get(value.sku)?.updatedAt ?? '')) this.catalogue.set(value.sku, value);
  }

  /** By `sku/warehouse`. A rejected line holds nothing, so no pick is for it. */
  shelves(
    warehouses: Record<string, { counts?: string }>,
    now: number,
    rejected: (key: string) => boolean,
  ): Map<string, Shelf> {
    const [shipments, open] = [new Lists<Happening>(), new Lists<{ placedAt: number; units: number }>()];
    for (const { order, sku, placedAt, held, shipped } of this.orders.lines(now)) {
      if (!rejected(`${order} ${sku}`)) open.add(sku, { placedAt, units: held });
      for (const { warehouse, at, units } of shipped) {
        shipments.add(`${sku}/${warehouse}`, { type: 'shipment', at, units, placedAt });
      }
    }
    const shelves = new Map<string, Shelf>();
    for (const key of new Set([...this.feeds.keys(), ...shipments.keys()])) {
      const [sku, warehouse] = key.split('/');
      const happenings = [...this.feeds.of(key), ...shipments.of(key)];
      // A complete snapshot counts what it leaves out as zero.
      for (const at of warehouse === 'depot' ? this.depotCounts : []) {
        if (!happenings.some((count) => count.at === at)) happenings.push({ type: 'count', at, units: 0 });
      }
      shelves.set(key, replay(happenings, open.of(sku), warehouses[warehouse].counts === 'net'));
    }
    return shelves;
  }

  private increment(value): void {
    const { eventId, delta, kind, occurredAt } = value;
    if (typeof delta !== 'number') this.unusable.add(eventId);
    else if (!this.increments.has(eventId)) {
      this.increments.add(eventId);
      this.report(value, { type: kind === 'pick' ? 'pick' : 'increment', at: Date.parse(occurredAt), units: delta });
    }
  }

  private delivery(value): void {
    const at = Date.parse(value.occurredAt);
    for (const { units, ...place } of this.deliveries.add(value)) this.report(place, { type: 'increment', at, units });
  }

  private report({ sku, warehouse }, happening: Happening): void {
    this.reported.add(firstName(sku));
    this.feeds.add(`${firstName(sku)}/${warehouse}`, happening);
  }

  private auction({ type, eventId, lotId, assets, endsAt, bidder, amount }): void {
    const key = eventId ?? `${type} ${lotId}`;
    if (this.seen.has(key)) return;
    this.seen.add(key);
    const lot = this.lots.get(lotId);
    if (type === 'listed') this.lots.set(lotId, { assets, endsAt: Date.parse(endsAt), closed: false, best: null });
    else if (type === 'deposit') this.deposits.add(bidder, amount);
    else if (type === 'close') lot.closed = true;
    else if (amount > (lot.best?.amount ?? 0)) lot.best = { bidder, amount };
  }
}

function withFirstNames(event) {
  return {
    ...event,
    lines: event.lines?.flatMap(asParts).map((line) => ({ ...line, sku: line.sku && firstName(line.sku) })),
  };
}
