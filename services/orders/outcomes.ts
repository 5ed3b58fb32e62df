import { orderKey } from '../../schemas/messages/orders';
import type { Effect } from './effect';
import { isUnpaidLot, type Order, openUnits, someRequest } from './order';
import { isUndecided, type ShortagePolicy } from './requests';

/** Tells the channel each outcome that is decided and not yet published. */
export function announceOutcomes(order: Order, policy: ShortagePolicy, effects: Effect[]): void {
  const { channel, orderId } = order;
  // Under `cancel-order`, no line is promised while another may still take the whole order down.
  if (isUnpaidLot(order) || (policy === 'cancel-order' && someRequest(order, isUndecided))) return;
  for (const { lineId, sku, requests } of order.lines) {
    for (const request of requests) {
      const { state: outcome, quantity } = request;
      if (request.published || outcome === 'asked' || outcome === 'short') continue;
      request.published = true;
      effects.push({ type: 'outcome', outcome: { channel, orderId, lineId, sku, quantity, outcome } });
      if (outcome !== 'unmatched') continue;
      const message = `order ${orderKey(channel, orderId)} reserves ${quantity} of ${sku}, which has never been counted`;
      effects.push({ type: 'alert', kind: 'unmatched_order', message, sku });
    }
  }
}

/** Reports that so many lines were rejected for want of stock. The first time, it apologises for all rejected lines. */
export function shortageOf(order: Order, short: number): Effect {
  if (order.apologised) return { type: 'shortage', lines: short, apology: null };
  order.apologised = true;
  const { channel, orderId, buyer } = order;
  const lines = order.lines.flatMap(({ lineId, sku, requests }) =>
    requests.filter(({ state }) => state === 'rejected').map(({ quantity }) => ({ lineId, sku, quantity })),
  );
  const wholeOrder = openUnits(order) === 0 && !order.updates.some(({ kind }) => kind === 'shipped');
  return { type: 'shortage', lines: short, apology: { channel, orderId, buyer: buyer ?? '', wholeOrder, lines } };
}
