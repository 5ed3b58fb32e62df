import { z } from 'zod';
import type { OrderEvent } from '../schemas/topics/inbound';

export type Line = Readonly<{ lineId: string; sku: string | null; quantity: number }>;

export type ShopEvent = Readonly<{
  type: OrderEvent['type'];
  occurredAt: string;
  lines?: readonly Line[];
  reference?: string;
  buyer?: string | null;
}>;

/**
 * What one delivery says about one order. References come from the order and never from the delivery, so repeats and
 * overlapping topics count once. `placed` comes last, so an order that is already over is never rejected as short.
 */
export type News = Readonly<{ orderId: string; events: readonly ShopEvent[]; linesWithoutSku: readonly string[] }>;

export type Shop = Readonly<{
  name: string;
  signatureHeader: string;
  topicHeader: string;
  /** Recognises a check of the address, which comes with no signature. */
  isPing?(body: Buffer): boolean;
  /** Null for a topic that says nothing about stock. */
  translate(topic: string, payload: unknown, now: number): News | null;
}>;

export const id = z.union([z.int(), z.string().min(1)]).transform(String);

/** Trimmed, as the SKUs in the same shop's stock file are. */
export const sku = z
  .string()
  .nullish()
  .transform((text) => text?.trim() || null);

export const item = z.object({ id, sku, quantity: z.number() });
export type Item = z.output<typeof item>;

/** One line for each id, of those that have a SKU and any units. */
export function linesOf(items: readonly Item[]): Line[] {
  const lines = new Map<string, Line>();
  for (const { id: lineId, sku, quantity } of items) {
    if (sku === null || quantity <= 0) continue;
    lines.set(lineId, { lineId, sku, quantity: quantity + (lines.get(lineId)?.quantity ?? 0) });
  }
  return [...lines.values()];
}

/** No event at all if no line is left, because one without lines would cover the whole order. */
export function about(items: readonly Item[], event: Omit<ShopEvent, 'lines'>): ShopEvent[] {
  const lines = linesOf(items);
  return lines.length > 0 ? [{ ...event, lines }] : [];
}

export function withoutSku(items: readonly Item[]): string[] {
  return items.filter((each) => each.sku === null).map((each) => each.id);
}
