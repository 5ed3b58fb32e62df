import { ONE_UNIT } from '../../../runtime/codec/quantity';
import type { Write } from '../../../runtime/log/log';
import { partitionFor } from '../../../runtime/log/partitioner';
import { Records } from '../../../runtime/log/record-batch';
import type { Topic } from '../../../runtime/topic';
import type { Wire } from '../../../runtime/wire/wire';
import { catalogSkus, orderEvents, stockIncrements, stockSnapshots } from '../../../schemas/topics/inbound';
import { randomOf } from '../buffer-market';
import { type Shelf, skuName } from './shelf';

/** Events that are encoded already, so that sending them takes next to nothing from the cores under test. */
export type Load = { events: number; appends: Write[][] };
/** Chooses the SKU of the event with this index. */
export type Pick = (index: number) => number;

export const INPUT_TOPICS = [stockSnapshots, stockIncrements, orderEvents, catalogSkus];

const APPEND_EVENTS = 20_000;
/** A route leads from an order's partition to a SKU's. Random orders miss one in 20,000 routes at this rate. */
const MARKERS_PER_ROUTE = 10;
const HEX = Array.from({ length: 2 ** 16 }, (_, number) => number.toString(16).padStart(4, '0'));
const NO_ORDER_DETAILS = { reference: null, warehouse: null, buyer: null, accepted: null, expiresAt: null };

/** Makes seeded input, the same for either side, and tells the shelf what to expect of it. */
export class Input {
  /** Added to the time that events state. */
  clockShiftMs = 0;
  private readonly random = randomOf(1);
  private readonly encoders = new Map();
  private unshipped: string[] = [];
  private unshippedLines = 0;

  constructor(
    private readonly shelf: Shelf,
    private readonly partitions: number,
    private readonly spare: { first: number; count: number },
  ) {}

  async open(wire: Wire): Promise<void> {
    for (const topic of INPUT_TOPICS) this.encoders.set(topic, await wire.encoder(topic));
  }

  evenly(skus: number, first = 0): Pick {
    return () => first + Math.floor(this.random() * skus);
  }

  /** Zipf's law: the SKU of rank n gets 1/n of the first one's events. */
  skewed(skus: number): Pick {
    return () => Math.floor(skus ** this.random()) - 1;
  }

  /** Counts SKUs in order, from `first`, and finds `gain` more units than were expected. */
  counts(skus: number, gain: (index: number) => number, first = 0): Load {
    return this.encode(stockSnapshots, skus, (index, countedAt) => {
      const sku = first + index;
      this.shelf.expect(sku, gain(index));
      const quantity = this.shelf.expected[sku] * ONE_UNIT;
      return { sku: skuName(sku), warehouse: 'w1', channel: null, quantity, countedAt, snapshotId: null };
    });
  }

  /** A count that changes one position in twenty, the last among them. */
  nightlyCount(skus: number): Load {
    return this.counts(skus, (index) => Number((skus - 1 - index) % 20 === 0));
  }

  increments(events: number, pick: Pick): Load {
    return this.encode(stockIncrements, events, (index, occurredAt) => {
      const sku = pick(index);
      this.shelf.expect(sku, 1);
      const eventId = this.uuid();
      return {
        eventId,
        sku: skuName(sku),
        warehouse: 'w1',
        channel: null,
        delta: ONE_UNIT,
        occurredAt,
        kind: null,
        reason: null,
      };
    });
  }

  /** Orders with one unit on each line. The SKUs must have the stock. */
  orders(events: number, pick: Pick, lineCount = (_index: number) => 1): Load {
    this.unshipped = [];
    this.unshippedLines = 0;
    return this.encode(orderEvents, events, (index, occurredAt) => {
      const skus = new Set<number>();
      // Two lines of one SKU with no ids would be added up, and get one outcome.
      while (skus.size < lineCount(index)) skus.add(pick(index));
      for (const sku of skus) this.shelf.expectOrderLine(sku);
      this.unshippedLines += skus.size;
      this.unshipped.push(this.uuid());
      const lines = [...skus].map((sku) => ({ lineId: null, sku: skuName(sku), quantity: ONE_UNIT }));
      return orderEvent('placed', this.unshipped[index], occurredAt, lines);
    });
  }

  /** Orders of one to three lines. Each line counts as an event. */
  baskets(lines: number, pick: Pick): Load {
    const { appends } = this.orders(Math.ceil(lines / 2), pick, (index) => 1 + (index % 3));
    return { events: this.unshippedLines, appends };
  }

  /** Defines kits in order, from `first`, with one unit of each part. A part that is picked twice counts once. */
  kits(kits: number, first: number, partsOf: (index: number) => number[]): Load {
    return this.encode(catalogSkus, kits, (index) => {
      const parts = [...new Set(partsOf(index))];
      this.shelf.expect(first + index, Math.min(...parts.map((sku) => this.shelf.expected[sku])));
      const components = parts.map((sku) => ({ sku: skuName(sku), quantity: ONE_UNIT }));
      return { sku: skuName(first + index), components };
    });
  }

  /** Gives SKUs product names, in order. */
  names(skus: number, nameOf: (sku: number) => string): Load {
    return this.encode(catalogSkus, skus, (sku) => ({ sku: skuName(sku), name: nameOf(sku) }));
  }

  /** Ships what the last call of `orders` placed, which changes no channel's figure. */
  shipments(): Load {
    return this.encode(orderEvents, this.unshipped.length, (index, occurredAt) =>
      orderEvent('shipped', this.unshipped[index], occurredAt, null),
    );
  }

  /** The same, counted in lines. A few orders follow them by every route, to show when they have been booked. */
  timedShipments(): Load {
    const [events, { appends }] = [this.unshippedLines, this.shipments()];
    const markers = this.orders(
      MARKERS_PER_ROUTE * this.partitions ** 2,
      this.evenly(this.spare.count, this.spare.first),
    );
    return { events, appends: [...appends, ...markers.appends] };
  }

  private encode<T>(topic: Topic<T>, events: number, make: (index: number, now: number) => T): Load {
    const encoder = this.encoders.get(topic);
    const appends: Write[][] = [];
    for (let first = 0; first < events; first += APPEND_EVENTS) {
      const writes: Write[] = [];
      for (let index = first; index < Math.min(first + APPEND_EVENTS, events); index++) {
        const value = make(index, Date.now() + this.clockShiftMs);
        const partition = partitionFor(topic.key(value), this.partitions);
        writes[partition] ??= { topic: topic.name, partition, records: new Records() };
        encoder.add(writes[partition].records, value);
      }
      appends.push(writes.filter(Boolean));
    }
    return { events, appends };
  }

  private uuid(): string {
    const hex = () => HEX[Math.floor(this.random() * HEX.length)];
    return `${hex()}${hex()}-${hex()}-${hex()}-${hex()}-${hex()}${hex()}${hex()}`;
  }
}

function orderEvent(type: string, orderId: string, occurredAt: number, lines: object[] | null) {
  return { type, channel: 'c0', orderId, occurredAt, lines, restock: null, carrier: null, ...NO_ORDER_DETAILS };
}
