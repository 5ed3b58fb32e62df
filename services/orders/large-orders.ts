/** Lets an event of a large order cost the lines of its own SKUs, and not the whole order. */
import type { OrdersMessageOf } from '../../schemas/messages/orders';
import type { Line, Order, Update } from './order';
import { type Part, wholeOf } from './progress/progress';
import { hasExpired, placedAt } from './status';

/** Below this many lines, working out the whole order is as quick. */
const LARGE_ORDER_LINES = 50;

export function isLarge(order: Order): boolean {
  return order.lines.length >= LARGE_ORDER_LINES;
}

/** The SKUs to which an event's effect is confined as long as `sharedTerms` stays the same, or null if it is not. */
export function skusAffected(order: Order, event: OrdersMessageOf<'event'>): ReadonlySet<string> | null {
  const { kind, lines } = event;
  if (!isLarge(order) || lines.length === 0 || kind === 'state' || kind === 'amended') return null;
  // A lot's report, a group and the deadline of an announced return each take in every line.
  const announced = event.trusted || order.updates.some(({ trusted }) => trusted);
  if (order.lot || order.groupSince !== null || announced) return null;
  // Kits share their parts with other lines.
  if (order.definitions.length > 0) return null;
  const skus = skusById(order.lines);
  const swapped = skus.size < order.lines.length;
  // An id that is not a line yet may change what earlier updates mean.
  const unknownIds = lines.some(({ lineId }) => lineId !== null && !skus.has(lineId));
  if (swapped || unknownIds) return null;
  return new Set(
    lines.flatMap(({ lineId, sku }) => skus.get(lineId ?? sku) ?? []).concat(lines.flatMap(({ sku }) => sku ?? [])),
  );
}

/** What all of an order's lines depend on. */
export function sharedTerms(order: Order): string {
  const { keepUntil, accepted, groupSince, replaces, warehouse } = order;
  return JSON.stringify([keepUntil, accepted, groupSince, replaces, warehouse, placedAt(order), hasExpired(order)]);
}

export function partOf(order: Order, skus: ReadonlySet<string> | null): Part {
  const whole = wholeOf(order);
  if (skus === null) return whole;
  const skuOf = skusById(order.lines);
  const isAbout = ({ lineId, sku, quantity }: Update): boolean =>
    quantity === null || skus.has(skuOf.get(lineId) ?? sku ?? '');
  const lines = whole.lines.filter(({ sku }) => skus.has(sku));
  return { lines, updates: whole.updates.filter(isAbout), movements: whole.movements.filter(isAbout) };
}

function skusById(lines: readonly Line[]): Map<string | null, string> {
  const skus = new Map<string | null, string>();
  for (const { lineId, sku } of lines) skus.set(lineId, sku);
  return skus;
}
