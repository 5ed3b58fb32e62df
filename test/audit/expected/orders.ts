import { Lists } from '../collections';

/** What one order wants of one SKU in the end. */
export type Line = {
  /** `channel/orderId`. */
  order: string;
  sku: string;
  placedAt: number;
  /** The units that are still open. They are reserved unless the line was rejected. */
  held: number;
  shipped: { warehouse: string; at: number; units: number }[];
  /** Whether any of it has shipped, even if that was taken back. */
  everShipped: boolean;
  /** The channel has promised it, and may have edited it since. */
  accepted: boolean;
  /** It is a hold that ran out. Only a refund tells its marketplace that it was rejected. */
  expired: boolean;
};

type OrderEvent = {
  type: string;
  occurredAt: string;
  lines?: { sku: string; quantity: number }[];
  warehouse?: string;
  expiresAt?: string;
  accepted?: boolean;
  shipments?: Pick<OrderEvent, 'occurredAt' | 'warehouse' | 'lines'>[];
};

export class ExpectedOrders {
  private readonly events = new Lists<OrderEvent>();

  add(event): void {
    this.events.add(`${event.channel}/${event.orderId}`, event);
  }

  /** One for each SKU that an order has ever named. */
  *lines(now: number): Generator<Line> {
    for (const [order, events] of this.events) {
      events.sort((a, b) => a.occurredAt.localeCompare(b.occurredAt));
      const [{ occurredAt, accepted = false }] = events;
      const { lines, shipments } = events.findLast(({ type }) => type === 'state') ?? stateOf(events, now);
      const expired = hasExpired(events, now);
      const everyShipment = events.flatMap((event) => (event.type === 'shipped' ? event : (event.shipments ?? [])));
      for (const sku of new Set(events.flatMap(({ lines = [] }) => lines.map((line) => line.sku)))) {
        const unitsIn = (some: OrderEvent['lines']) => some.find((line) => line.sku === sku)?.quantity ?? 0;
        const shipped = (shipments ?? [])
          .map((each) => ({ warehouse: each.warehouse, at: Date.parse(each.occurredAt), units: unitsIn(each.lines) }))
          .filter(({ units }) => units > 0);
        const held = shipped.reduce((left, { units }) => left - units, unitsIn(lines));
        const everShipped = everyShipment.some((each) => unitsIn(each.lines) > 0);
        yield { order, sku, placedAt: Date.parse(occurredAt), held, shipped, everShipped, accepted, expired };
      }
    }
  }
}

/** The state that a shop would report after these events. In the traffic they ship or cancel an order whole. */
function stateOf(events: OrderEvent[], now: number): Pick<OrderEvent, 'lines' | 'shipments'> {
  const [placed, cancelled, shipped] = ['placed', 'cancelled', 'shipped'].map((wanted) =>
    events.find(({ type }) => type === wanted),
  );
  return { lines: cancelled || hasExpired(events, now) ? [] : placed.lines, shipments: shipped ? [shipped] : [] };
}

function hasExpired(events: OrderEvent[], now: number): boolean {
  return !events.some(({ type }) => type === 'paid') && events.some(({ expiresAt }) => Date.parse(expiresAt) <= now);
}
