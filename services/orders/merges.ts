/**
 * An order that `replaces` others names them in its demands, and the ledger moves their units to it as it grants its
 * requests. The others are told twice: at once, so that they reject nothing meanwhile, and again when this order's
 * requests are decided. Only then do they release what is left, so the units are never free in between.
 */
import type { OrdersMessageOf } from '../../schemas/messages/orders';
import type { Effect } from './effect';
import { entrySize, grow, type Recorded } from './facts/size';
import { eachPartRequest } from './kits';
import type { Order, PartRequest } from './order';
import { askAgain, isUndecided } from './request-states';
import { someRequest } from './status';

/** The orders whose units this one may still take over. */
export function takingOver({ replaces }: Order): string[] {
  return replaces.filter(({ takenOver }) => !takenOver).map(({ orderId }) => orderId);
}

export function beginMerges(
  order: Order,
  orderIds: readonly string[],
  at: number,
  result: Recorded,
  effects: Effect[],
): void {
  const known = order.replaces.length;
  for (const orderId of orderIds) {
    if (order.replaces.some((merge) => merge.orderId === orderId) || !grow(order, entrySize(orderId), result)) continue;
    const merge = { orderId, at, takenOver: false };
    order.replaces.push(merge);
    effects.push(tell(order, merge));
  }
  if (order.replaces.length === known) return;
  // A request that the ledger has already found short may be covered by what the merged orders hold.
  askAgainWhere(order, isUndecided);
}

/**
 * What a merged order reserved before a rename is booked under the old name, where this order's demand does not find
 * it. So a short request waits once more while the merged orders let go, and the ledger hands it their units at once.
 */
export function releaseMergedIfShort(order: Order, effects: Effect[]): void {
  const isShort = ({ state }: PartRequest): boolean => state === 'short';
  if (order.replaces.every(({ takenOver }) => takenOver) || !someRequest(order, isShort)) return;
  askAgainWhere(order, isShort);
  release(order, effects);
}

function askAgainWhere(order: Order, test: (part: PartRequest) => boolean): void {
  eachPartRequest(order, (part, _sku, _units, request) => {
    if (test(part)) askAgain(order, request, part);
  });
}

export function completeMerges(order: Order, effects: Effect[]): void {
  if (order.replaces.length > 0 && !someRequest(order, isUndecided)) release(order, effects);
}

function release(order: Order, effects: Effect[]): void {
  for (const merge of order.replaces.filter(({ takenOver }) => !takenOver)) {
    merge.takenOver = true;
    effects.push(tell(order, merge));
  }
}

export function recordReplacement(order: Order, { by, occurredAt, takenOver }: OrdersMessageOf<'replaced'>): void {
  if (!order.replacedBy?.takenOver) order.replacedBy = { orderId: by, at: occurredAt, takenOver };
}

function tell({ channel, orderId: by }: Order, { orderId, at, takenOver }: Order['replaces'][number]): Effect {
  return { type: 'toOrder', message: { type: 'replaced', channel, orderId, by, occurredAt: at, takenOver } };
}
