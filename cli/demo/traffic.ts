import type { Event } from '../../client/topics/send';
import { formatTime } from '../../runtime/wire/time';
import type { Availability } from '../../schemas/topics/outbound';
import { DAY_MS } from '../../schemas/values';
import type { WebShop } from './web-shop';

export const DEMO_SETTINGS = {
  channels: { web: {}, amazon: { warehouses: ['leeds', 'lyon'] }, ebay: { buffer: { minUnits: 3 } } },
  buffer: { minUnits: 2, percent: 5, lastUnitsChannel: 'web' },
};

const CHANNELS = Object.keys(DEMO_SETTINGS.channels);
const WAREHOUSES = ['leeds', 'lyon', 'poznan'];
export const SKUS = [
  'MUG-BLUE',
  'TEAPOT',
  'LAMP-BRASS',
  'RUG-WOOL',
  'CANDLE-FIG',
  'VASE-TALL',
  'CLOCK-OAK',
  'THROW-GREY',
];
const RARE_SKU = 'CHAIR-1958';
const KIT = 'TEA-SET';
const KIT_PARTS = [
  { sku: 'TEAPOT', quantity: 1 },
  { sku: 'MUG-BLUE', quantity: 2 },
];
const AMAZON_CODE = 'AMZ-LAMP';
/** The stocked SKUs that selling one of these takes. */
const TAKES = new Map([
  [KIT, KIT_PARTS],
  [AMAZON_CODE, [{ sku: 'LAMP-BRASS', quantity: 1 }]],
]);
const AUCTION_MS = 20_000;

type Sale = Readonly<{ channel: string; orderId: string }>;

const upTo = (limit: number): number => 1 + Math.floor(Math.random() * limit);
const anyOf = (choices: readonly string[]): string => choices[upTo(choices.length) - 1] ?? '';

/** What a connector would report once its channel had taken the figure. */
export function ackOf({ channel, sku, version, causedAt }: Availability, now: number): Event {
  return { topic: 'channel.acks', value: { channel, sku, version, causedAt, appliedAt: formatTime(now) } };
}

/** A made-up seller of homeware. */
export class Traffic {
  private serial = 0;
  private readonly unshipped: Sale[] = [];
  private readonly sold = new Map<string, number>();
  private readonly shelves = SKUS.flatMap((sku) =>
    WAREHOUSES.map((warehouse) => ({ sku, warehouse, quantity: 10 + upTo(30) })),
  );

  opening(now: number): Event[] {
    const shelves = [...this.shelves, { sku: RARE_SKU, warehouse: 'lyon', quantity: 2 }];
    return [
      ...shelves.map((shelf) => ({
        topic: 'stock.snapshots',
        value: { ...shelf, countedAt: formatTime(now - DAY_MS) },
      })),
      { topic: 'catalog.skus', value: { sku: RARE_SKU, name: 'Lounge chair, 1958', lowStock: 1 } },
      { topic: 'catalog.skus', value: { sku: KIT, name: 'Teapot with two mugs', components: KIT_PARTS } },
      { topic: 'catalog.skus', value: { sku: AMAZON_CODE, sameAs: 'LAMP-BRASS', channels: ['amazon'] } },
      {
        topic: 'stock.deliveries',
        value: {
          type: 'expected',
          deliveryId: 'PO-1042',
          to: 'leeds',
          dueAt: formatTime(now + 3 * DAY_MS),
          occurredAt: formatTime(now),
          lines: [{ sku: 'RUG-WOOL', quantity: 24 }],
        },
      },
    ];
  }

  /** Leeds counts again and finds a mug missing. Poznan's file arrives empty, which is held for a person. */
  stocktake(now: number): Event[] {
    const snapshot = (warehouse: string): object => ({
      snapshotId: `${warehouse}-nightly`,
      countedAt: formatTime(now),
    });
    const rows = this.shelves.filter(({ warehouse }) => warehouse === 'leeds');
    const end = (warehouse: string, count: number): Event => ({
      topic: 'stock.snapshot-ends',
      value: { ...snapshot(warehouse), warehouse, rows: count },
    });
    return [
      ...rows.map((row, index) => ({
        topic: 'stock.snapshots',
        value: { ...row, ...snapshot('leeds'), quantity: row.quantity - Number(index === 0) },
      })),
      end('leeds', rows.length),
      end('poznan', 0),
    ];
  }

  /** One chair goes to auction, and two channels race for the other. A careless record shows the dead letters. */
  incidents(now: number): Event[] {
    const auction = (type: string, fields: object): Event => ({
      topic: 'auction.events',
      value: { type, occurredAt: formatTime(now), lotId: 'lot-1', currency: 'EUR', ...fields },
    });
    const assets = [{ sku: RARE_SKU, quantity: 1 }];
    return [
      auction('listed', { seller: 'gallery', assets, startPrice: 20_000, endsAt: formatTime(now + AUCTION_MS) }),
      auction('deposit', { eventId: 'deposit-1', bidder: 'bidder-1', amount: 50_000 }),
      auction('bid', { eventId: 'bid-1', bidder: 'bidder-1', amount: 34_000 }),
      { topic: 'stock.increments', value: { ...this.movement(now, 'TEAPOT', 1), delta: 'a few' } },
    ];
  }

  race(now: number): Event[] {
    return ['web', 'ebay'].map((channel) => this.order(now, channel, RARE_SKU, 1));
  }

  /** Lets a buyer into the stand-in shop now and then. Its connector reports the order. */
  visit(shop: WebShop): void {
    const sku = anyOf(SKUS);
    if (Math.random() < 0.25 && shop.trade(sku)) this.sold.set(sku, 1 + (this.sold.get(sku) ?? 0));
  }

  next(now: number): Event {
    const roll = Math.random();
    const sale = roll < 0.43 ? this.unshipped.shift() : undefined;
    if (sale) return { topic: 'orders.events', value: { type: 'shipped', ...sale, occurredAt: formatTime(now) } };
    if (roll < 0.48) return this.order(now, anyOf(CHANNELS), KIT, 1);
    if (roll < 0.52) return this.order(now, 'amazon', AMAZON_CODE, 1);
    if (roll < 0.85) return this.order(now, anyOf(CHANNELS), anyOf(SKUS), upTo(3));
    // A delivery replaces what has sold best, so the shelves last for as long as the demo runs.
    const [best] = [...this.sold].sort(([, a], [, b]) => b - a);
    if (!best || roll > 0.98) return { topic: 'stock.increments', value: this.movement(now, anyOf(SKUS), -1) };
    this.sold.delete(best[0]);
    return { topic: 'stock.increments', value: this.movement(now, ...best) };
  }

  private movement(now: number, sku: string, delta: number): object {
    return {
      eventId: `move-${++this.serial}`,
      sku,
      warehouse: 'leeds',
      delta,
      occurredAt: formatTime(now),
      reason: delta < 0 ? 'damaged' : null,
    };
  }

  private order(now: number, channel: string, sku: string, quantity: number): Event {
    const sale = { channel, orderId: `order-${++this.serial}` };
    if (sku !== RARE_SKU) {
      this.unshipped.push(sale);
      for (const part of TAKES.get(sku) ?? [{ sku, quantity: 1 }]) {
        this.sold.set(part.sku, quantity * part.quantity + (this.sold.get(part.sku) ?? 0));
      }
    }
    const value = {
      type: 'placed',
      ...sale,
      occurredAt: formatTime(now),
      buyer: 'buyer@example.com',
      lines: [{ sku, quantity }],
    };
    return { topic: 'orders.events', value };
  }
}
