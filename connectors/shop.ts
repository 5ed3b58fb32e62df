/** What the translations of shops' orders have in common. Each is a pure function from a shop's JSON to order events. */
import { z } from 'zod';
import { formatTime, parseTime } from '../runtime/wire/time';
import type { OrderEvent } from '../schemas/topics/inbound';

/** With no SKU, a line keeps the one that it had. */
export type Line = Readonly<{ lineId: string; sku: string | null; quantity: number }>;

/** A shipment or a return. Its reference comes from the order and never from the delivery, so repeats count once. */
export type Movement = Readonly<{
  reference: string;
  occurredAt: string;
  warehouse?: string | null;
  lines: readonly Line[];
}>;

/** An event of `orders.events` as JSON, without its channel and order id. */
export type ShopEvent = Partial<Movement> &
  Readonly<{
    type: OrderEvent['type'];
    occurredAt: string;
    shipments?: readonly Movement[];
    returns?: readonly Movement[];
    paid?: boolean;
    buyer?: string | null;
    orderNumber?: string | null;
  }>;

/** What a shop has said about one order. */
export type OrderReport = Readonly<{
  orderId: string;
  events: readonly ShopEvent[];
  /** The ids of the lines that were left out, because they have no SKU. */
  linesWithoutSku?: readonly string[];
}>;

/** Why a delivery says nothing about stock. */
export type Ignored = Readonly<{ ignored: string }>;

export type Delivery = Readonly<{ topic: string; payload: unknown; receivedAt: number }>;

export type Shop = Readonly<{
  name: string;
  signatureHeader: string;
  topicHeader: string;
  /** Whether units that leave an order are also reported in deliveries of their own, as `cancelled` events. */
  reportsCancellations: boolean;
  /** Recognises a check of the address, which comes with no signature. */
  isPing?(body: Buffer): boolean;
  /**
   * Asks the shop for what a delivery leaves out, and gives the payload to translate. `variable('URL')` is the
   * channel's `STOCKLINE_<SHOP>_URL_<CHANNEL>`.
   */
  complete?(delivery: Delivery, variable: (name: string) => string | undefined): Promise<unknown>;
  /** Throws a `ZodError` if the payload is not what its topic promises. */
  translate(delivery: Delivery): OrderReport | Ignored;
}>;

export const id = z.union([z.int(), z.string().min(1)]).transform(String);

/** Trimmed, as the SKUs in the same shop's stock file are. Null if it is blank. */
export const name = z
  .string()
  .nullish()
  .transform((text) => text?.trim() || null);

/** In epoch milliseconds. */
export const time = z.string().transform(parseTime).pipe(z.number('must be ISO 8601 with an offset'));

/** One line for each id, of those that have any units. */
export function linesOf(given: readonly Line[]): Line[] {
  const lines = new Map<string, Line>();
  for (const { lineId, sku, quantity } of given) {
    if (quantity > 0) lines.set(lineId, { lineId, sku, quantity: quantity + (lines.get(lineId)?.quantity ?? 0) });
  }
  return [...lines.values()];
}

/** No movement at all if it has no units, because one without lines would cover the whole order. */
export function movementOf(given: readonly Line[], details: Omit<Movement, 'lines'>): Movement[] {
  const lines = linesOf(given);
  return lines.length > 0 ? [{ ...details, lines }] : [];
}

export function unusedTopic(topic: string): Ignored {
  return { ignored: `the topic ${JSON.stringify(topic)} is not used` };
}

export function asEvents(type: ShopEvent['type'], movements: readonly Movement[] = []): ShopEvent[] {
  return movements.map((movement) => ({ type, ...movement }));
}

/** A deletion comes with nothing but the order's id. It releases what is open, and leaves what has shipped. */
export function deletion(payload: unknown, receivedAt: number): OrderReport {
  const orderId = z.object({ id }).parse(payload).id;
  return { orderId, events: [{ type: 'cancelled', occurredAt: formatTime(receivedAt) }] };
}
