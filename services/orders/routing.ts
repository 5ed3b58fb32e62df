/**
 * Brings an order's shared stock into one warehouse, if one can fill it. The ledger reserves each SKU at once, and says
 * which warehouses could hold it. Where there is no choice, as with one warehouse, nothing waits and nothing is sent.
 */
import type { Effect } from './effect';
import { eachPartRequest, partRequestsOf } from './kits';
import type { Order, PartRequest, ReservationRequest } from './order';
import { isUndecided } from './request-states';
import { someRequest } from './status';

/** Whether a granted request may yet move, so that its first outcome has to wait. */
export function awaitsRouting(order: Order, request: ReservationRequest): boolean {
  return request.open > 0 && (order.routing > 0 || hasChoice(request));
}

/** Once every request is decided, asks the ledger to move what is not in the first warehouse that can fill them all. */
export function route(order: Order): Effect[] {
  if (!someRequest(order, hasChoice) || someRequest(order, isUndecided)) return [];
  let candidates: readonly string[] | null = null;
  eachPartRequest(order, (asked, _sku, units) => {
    const able = units > 0 ? ableWarehouses(asked) : null;
    if (able) candidates = candidates?.filter((warehouse) => able.includes(warehouse)) ?? able;
    asked.warehouses = null;
  });
  return moveTo(order, candidates?.[0] ?? null);
}

/** Asks the ledger to move the order's shared stock to a warehouse, SKU by SKU. */
export function moveTo(order: Order, warehouse: string | null): Effect[] {
  if (warehouse === null) return [];
  const skus = new Set<string>();
  eachPartRequest(order, ({ from }, sku, units) => {
    if (units > 0 && from.some((source) => !source.own && source.warehouse !== warehouse)) skus.add(sku);
  });
  order.routing += skus.size;
  const { channel, orderId } = order;
  return [...skus].map((sku) => ({
    type: 'toLedger',
    sku,
    message: { type: 'route', channel, orderId, sku, warehouse },
  }));
}

function hasChoice(request: ReservationRequest): boolean {
  return partRequestsOf(request).some(({ warehouses }) => warehouses !== null && warehouses.length > 0);
}

/** The warehouses that could fill a request, best first. Null if the channel's own stock fills it. */
function ableWarehouses({ state, from, warehouses }: PartRequest): readonly string[] | null {
  if (state !== 'reserved') return [];
  const used = [...new Set(from.filter(({ own }) => !own).map(({ warehouse }) => warehouse))];
  if (used.length === 0) return null;
  return warehouses ?? (used.length === 1 ? used : []);
}
