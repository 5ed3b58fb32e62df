import type { Clock } from '../../runtime/time/clock';
import { Gate } from './gate';

const FIRST_ID = 1000;

export type ListingKind = 'stocked' | 'untracked' | 'auction' | 'fulfilled';

/** How marketplaces differ, as far as a shop and its tests must know. */
export type Traits = Readonly<{
  /** The kinds of listing that it has, besides `stocked`. */
  kinds: readonly Exclude<ListingKind, 'stocked'>[];
  /** Whether a SKU can be on several listings, and whether a listing can have none. */
  sharedSkus: boolean;
  blankSkus: boolean;
  /** When an order lowers its listings. */
  deductsWhen: 'placed' | 'paid';
  restocksOnCancel: boolean;
  /** Whether unpaid orders that are paid together become a new one. */
  mergesOrders: boolean;
  /** What the connector can cancel or refund of a paid order. It asks a person about the rest. */
  rejects: 'lines' | 'whole orders' | 'nothing';
}>;

/** Ids are whole numbers that rise, as text. Times are by the shop's clock. */
export type ShopListing = {
  readonly id: string;
  readonly createdAt: number;
  sku: string | null;
  title: string;
  kind: ListingKind;
  quantity: number;
  sold: number;
  updatedAt: number;
  /** While it is set, the API refuses to change the listing and gives this reason, inside a 200 if that is its way. */
  refusal: string | null;
};

export type ShopLine = {
  readonly id: string;
  readonly listing: ShopListing;
  readonly sku: string | null;
  readonly quantity: number;
  refunded: number;
};

export type ShopOrder = {
  readonly id: string;
  readonly placedAt: number;
  readonly lines: readonly ShopLine[];
  /** The orders that it merged, which are no longer in `orders`. */
  readonly replaces: readonly string[];
  status: 'pending' | 'paid' | 'shipped' | 'cancelled';
  updatedAt: number;
  paidAt: number | null;
  shippedAt: number | null;
  cancelledAt: number | null;
};

/** Units that were cancelled or refunded through the API. A repeat is recorded again, so that a test sees it. */
export type Refund = Readonly<{ orderId: string; lineId: string; quantity: number; reference: string; at: number }>;

/** A seller's account on a marketplace, in memory. Tests play the buyers and the seller; a stand-in is its API. */
export class Shop {
  readonly listings = new Map<string, ShopListing>();
  readonly orders = new Map<string, ShopOrder>();
  readonly refunds: Refund[] = [];
  /** Requests that the real API would not take, or that would do harm. Every test expects none. */
  readonly violations: string[] = [];
  readonly gate: Gate;
  /** How many quantities have been set through the API. */
  writes = 0;
  /** How far the shop's clock is ahead. */
  skewMs = 0;
  /** A stand-in gives pages no longer than this, where its API's clients can tell a short page from the last. */
  pageSize = Infinity;
  /** Called before the API sets a quantity. */
  onWrite: (listing: ShopListing, quantity: number) => void = () => {};
  /** Called after every change to an order, for a stand-in that keeps a journal of them. */
  onOrder: (order: ShopOrder) => void = () => {};
  private lastId = FIRST_ID;

  constructor(
    readonly traits: Traits,
    readonly clock: Clock,
  ) {
    this.gate = new Gate(clock);
  }

  now(): number {
    return this.clock.now() + this.skewMs;
  }

  list(sku: string | null, quantity: number, kind: ListingKind = 'stocked'): ShopListing {
    const [id, now] = [this.newId(), this.now()];
    const title = `Product ${id}`;
    const listing = { id, sku, title, kind, quantity, sold: 0, createdAt: now, updatedAt: now, refusal: null };
    this.listings.set(id, listing);
    return listing;
  }

  /** For a stand-in: a page of listings, found without passing over those before it. */
  listingsAfter(id: number, size: number, isWanted: (listing: ShopListing) => boolean = () => true): ShopListing[] {
    const page: ShopListing[] = [];
    for (let next = Math.max(id, FIRST_ID) + 1; next <= this.lastId && page.length < size; next++) {
      const listing = this.listings.get(String(next));
      if (listing && isWanted(listing)) page.push(listing);
    }
    return page;
  }

  /** A buyer orders. Null if a listing shows too few. */
  sell(wanted: readonly (readonly [ShopListing, number])[], status: 'pending' | 'paid' = 'paid'): ShopOrder | null {
    if (wanted.some(([listing, quantity]) => listing.kind !== 'untracked' && listing.quantity < quantity)) return null;
    const lines = wanted.map(([listing, quantity]) => ({
      id: this.newId(),
      listing,
      sku: listing.sku,
      quantity,
      refunded: 0,
    }));
    const order = this.place(lines, []);
    if (this.traits.deductsWhen === 'placed') this.deduct(order, 1);
    if (status === 'paid') this.pay(order);
    return order;
  }

  pay(order: ShopOrder): void {
    if (this.traits.deductsWhen === 'paid') this.deduct(order, 1);
    this.change(order, { status: 'paid', paidAt: this.now() });
  }

  /** Pays for several unpaid orders at once. The new order has their lines, with the same ids. */
  merge(orders: readonly ShopOrder[]): ShopOrder {
    const ids = orders.map(({ id }) => id);
    for (const id of ids) this.orders.delete(id);
    const merged = this.place(
      orders.flatMap(({ lines }) => lines),
      ids,
    );
    this.pay(merged);
    return merged;
  }

  ship(order: ShopOrder): void {
    this.change(order, { status: 'shipped', shippedAt: this.now() });
  }

  /** A buyer cancels, or the seller does by hand. */
  cancel(order: ShopOrder, restock = this.traits.restocksOnCancel): void {
    if (restock && (order.status !== 'pending' || this.traits.deductsWhen === 'placed')) this.deduct(order, -1);
    this.change(order, { status: 'cancelled', cancelledAt: this.now() });
  }

  /** The seller types a quantity. */
  edit(listing: ShopListing, quantity: number): void {
    Object.assign(listing, { quantity, updatedAt: this.now() });
  }

  /** For a stand-in: the API sets a quantity. */
  setQuantity(listing: ShopListing, quantity: number): void {
    if (listing.kind !== 'stocked') this.violations.push(`the ${listing.kind} listing ${listing.id} was set`);
    this.onWrite(listing, quantity);
    this.writes++;
    this.edit(listing, quantity);
  }

  /** For a stand-in: the API refunds some units of a line, and restocks none. */
  refund(order: ShopOrder, line: ShopLine, quantity: number, reference = ''): void {
    this.refunds.push({ orderId: order.id, lineId: line.id, quantity, reference, at: this.now() });
    line.refunded += quantity;
    this.change(order, {});
  }

  /** For a stand-in: the API cancels a whole order. */
  cancelThroughApi(order: ShopOrder, restock = this.traits.restocksOnCancel): void {
    for (const { id: lineId, quantity, refunded } of order.lines) {
      const refund = { orderId: order.id, lineId, quantity: quantity - refunded, reference: '', at: this.now() };
      if (refund.quantity > 0) this.refunds.push(refund);
    }
    this.cancel(order, restock);
  }

  newId(): string {
    return String(++this.lastId);
  }

  private place(lines: readonly ShopLine[], replaces: readonly string[]): ShopOrder {
    const times = { placedAt: this.now(), updatedAt: 0, paidAt: null, shippedAt: null, cancelledAt: null };
    const order: ShopOrder = { id: this.newId(), lines, replaces, status: 'pending', ...times };
    this.orders.set(order.id, order);
    this.change(order, {});
    return order;
  }

  private change(order: ShopOrder, change: Partial<ShopOrder>): void {
    Object.assign(order, change, { updatedAt: Math.max(this.now(), order.updatedAt + 1) });
    this.onOrder(order);
  }

  private deduct({ lines }: ShopOrder, sign: 1 | -1): void {
    for (const { listing, quantity, refunded } of lines) {
      listing.sold += sign * (quantity - refunded);
      if (listing.kind !== 'untracked') this.edit(listing, listing.quantity - sign * (quantity - refunded));
    }
  }
}
