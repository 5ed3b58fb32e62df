import type { Event } from '../../client/topics/send';
import type { Random } from './random';

const MINUTE_MS = 60_000;
const WAREHOUSES = ['east', 'west'];
const CHANNELS = ['web', 'amazon'];
const BIDDERS = ['ann', 'bo', 'cy'];
/** The depot is counted only by complete snapshots, which choose among this many SKUs. */
const DEPOT_SKUS = 6;
const REMEMBERED_EVENTS = 500;

/** Under `rebase` the right balances do not depend on the order of arrival, so the auditor can work them out. */
export function settingsWith({ minUnits = 0, outlet = false }) {
  return {
    channels: { web: {}, amazon: {}, ...(outlet && { outlet: {} }) },
    warehouses: { east: {}, west: {}, depot: {} },
    buffer: { minUnits, percent: 0, syncCover: 0 },
    staleCounts: 'rebase',
  };
}

/**
 * A seller's mixed input, with too little stock for the orders, and with repeats. Each batch must be acknowledged
 * before the next is asked for, and its orders must not overtake its stock, because later events build on earlier ones.
 */
export class Traffic {
  private serial = 0;
  private now = 0;
  private lastSnapshotAt = 0;
  private batch: Event[] = [];
  private sequels: (() => void)[] = [];
  private readonly recent: Event[] = [];
  private readonly mix: (() => void)[];

  constructor(
    private readonly random: Random,
    private readonly skus: number,
  ) {
    // Auctions have one partition and snapshots are broadcast, so a large seller has few of them for its size.
    const common = skus > 100 ? 40 : 1;
    const weights: [number, () => void][] = [
      [8 * common, () => this.increment(this.sku(), random.pick([-2, -1, 1, 2, 3, 5]))],
      [4 * common, () => this.count(this.sku(), random.between(0, 9))],
      [6 * common, () => this.order()],
      [common, () => this.catalogue()],
      [3 * common, () => this.repeat()],
      [2, () => this.orderBehindItsStock()],
      [2, () => this.hold()],
      [2, () => this.lot()],
      [1, () => this.auction('deposit', { eventId: this.id('d'), ...this.money(), currency: 'EUR' })],
      [1, () => this.snapshot()],
      [1, () => this.add('stock.increments', { eventId: this.id('bad'), delta: 'many' })],
    ];
    this.mix = weights.flatMap(([weight, make]) => Array(weight).fill(make));
  }

  /** At least `size` events, with whatever follows from the earlier ones. */
  next(size: number, now: number): Event[] {
    this.now = now;
    this.batch = [];
    for (const sequel of this.sequels.splice(0)) {
      if (this.random.chance(0.5)) sequel();
      else this.sequels.push(sequel);
    }
    while (this.batch.length < size) this.random.pick(this.mix)();
    this.recent.push(...this.batch);
    this.recent.splice(0, this.recent.length - REMEMBERED_EVENTS);
    return this.batch;
  }

  private increment(sku: string, delta: number, at = this.lately()): void {
    const warehouse = this.random.pick(WAREHOUSES);
    this.add('stock.increments', { eventId: this.id('i'), sku, warehouse, delta, occurredAt: iso(at) });
  }

  private count(sku: string, quantity: number, at = this.lately()): void {
    // Two counts of one moment must agree, or the later to arrive would win. So the moment names the quantity.
    const countedAt = iso(at - (at % 10) - 10 + quantity);
    this.add('stock.snapshots', { sku, warehouse: this.random.pick(WAREHOUSES), quantity, countedAt });
  }

  private snapshot(): void {
    if (this.now <= this.lastSnapshotAt) return;
    this.lastSnapshotAt = this.now;
    const scope = { snapshotId: this.id('s'), warehouse: 'depot', countedAt: iso(this.now) };
    // The first SKU is always named, because a snapshot that zeroes everything waits for an operator.
    const named = Array.from({ length: DEPOT_SKUS }, (_, n) => n).filter((n) => n === 0 || this.random.chance(0.5));
    for (const n of named) {
      this.add('stock.snapshots', { ...scope, sku: `sku-${n}`, quantity: this.random.between(1, 3) });
    }
    this.add('stock.snapshot-ends', { ...scope, rows: named.length });
  }

  private catalogue(): void {
    const channels = this.now % 3 === 0 ? ['web'] : null;
    this.add('catalog.skus', { sku: this.sku(), channels, updatedAt: iso(this.now) });
  }

  private order(): void {
    const { random } = this;
    const order = { channel: random.pick(CHANNELS), orderId: this.id('o') };
    const skus = [...new Set([this.sku(), ...(random.chance(0.3) ? [this.sku()] : [])])];
    const lines = skus.map((sku) => ({ sku, quantity: random.between(1, 3) }));
    this.orderEvent('placed', { ...order, lines });
    if (random.chance(0.4)) return;
    const ending = random.pick(['cancelled', 'shipped']);
    const parcel = { ...order, lines, reference: 'first', warehouse: random.pick(WAREHOUSES) };
    this.sequels.push(() => this.orderEvent(ending, parcel));
  }

  /** Its stock is in the log before it, so it must be reserved however far behind the increments service is. */
  private orderBehindItsStock(): void {
    const sku = this.id('new');
    this.count(sku, 0, this.now - MINUTE_MS);
    const order = { channel: 'web', orderId: this.id('covered'), lines: [{ sku, quantity: 2 }] };
    this.sequels.push(() => {
      this.increment(sku, 2);
      this.orderEvent('placed', order);
    });
  }

  private hold(): void {
    const order = { channel: 'web', orderId: this.id('h') };
    const lines = [{ sku: this.sku(), quantity: 1 }];
    if (this.random.chance(0.5)) this.orderEvent('placed', { ...order, lines, expiresAt: iso(this.now + 500) });
    else {
      const expiresAt = this.now + 30 * MINUTE_MS;
      this.orderEvent('placed', { ...order, lines, expiresAt: iso(expiresAt) });
      this.wellBefore(expiresAt, () => this.orderEvent('paid', order));
    }
  }

  private lot(): void {
    const { random } = this;
    const lotId = this.id('lot');
    const swept = random.chance(0.3);
    const endsAt = this.now + (swept ? 500 : 30 * MINUTE_MS);
    const assets = [...new Set([this.sku(), this.sku()])].map((sku) => ({ sku, quantity: 1 }));
    this.auction('listed', { lotId, seller: 'sam', assets, currency: 'EUR', startPrice: 100, endsAt: iso(endsAt) });
    const bid = () => this.auction('bid', { eventId: this.id('b'), lotId, ...this.money() });
    for (let bids = random.between(0, 2); bids > 0; bids--) bid();
    if (swept) return;
    this.wellBefore(endsAt, () => {
      bid();
      this.auction('close', { lotId });
    });
  }

  private repeat(): void {
    if (this.recent.length > 0) this.batch.push(this.random.pick(this.recent));
  }

  /** The margin is wider than any service's clock is wrong. */
  private wellBefore(deadline: number, sequel: () => void): void {
    this.sequels.push(() => this.now < deadline - 5 * MINUTE_MS && sequel());
  }

  private money() {
    return { bidder: this.random.pick(BIDDERS), amount: this.random.between(100, 9999) };
  }

  private orderEvent(type: string, fields: object): void {
    this.add('orders.events', { type, occurredAt: iso(this.now), ...fields });
  }

  private auction(type: string, fields: object): void {
    this.add('auction.events', { type, occurredAt: iso(this.now), ...fields });
  }

  private add(topic: string, value: object): void {
    this.batch.push({ topic, value });
  }

  /** A few SKUs get much of the traffic. */
  private sku(): string {
    return `sku-${Math.floor(this.random.next() ** 2 * this.skus)}`;
  }

  private lately(): number {
    return this.now - this.random.between(0, 3000);
  }

  private id(kind: string): string {
    return `${kind}-${++this.serial}`;
  }
}

function iso(time: number): string {
  return new Date(time).toISOString();
}
