import { fromUnits, inUnits } from '../../runtime/codec/quantity';

/** The order that a sold lot makes for its winner. It may already have events that overtook the sale. */
import type { OrdersMessageOf } from '../../schemas/messages/orders';
import type { Effect } from './effect';
import { newLine, type Order } from './order';
import type { Progress } from './progress/progress';

type LotMessage = OrdersMessageOf<'lotSold' | 'lotPaid' | 'lotDefaulted' | 'handedBack'>;

/** Returns whether the message applies to the order. */
export function recordLotMessage(order: Order, message: LotMessage, effects: Effect[]): boolean {
  const { orderId } = order;
  const tellLedger = (type: 'adoptHold' | 'handBack', holdId: string): void => {
    for (const { sku } of order.lines) effects.push({ type: 'toLedger', sku, message: { type, holdId, sku, orderId } });
  };
  if (message.type === 'lotSold') {
    if (order.lot) return false;
    order.lot = { holdId: message.holdId, defaulted: false, handingBack: 0 };
    order.buyer = message.buyer;
    order.lines = message.assets.map(({ sku, quantity }) =>
      newLine(sku, sku, [{ quantity: fromUnits(quantity), at: message.occurredAt }]),
    );
    tellLedger('adoptHold', message.holdId);
  } else if (!order.lot) return false;
  else if (message.type === 'lotPaid') order.paid = true;
  else if (message.type === 'handedBack') order.lot.handingBack--;
  else if (!order.lot.defaulted) {
    order.lot = { ...order.lot, defaulted: true, handingBack: order.lines.length };
    tellLedger('handBack', order.lot.holdId);
  }
  return true;
}

/**
 * Tells the auctions service what has left and what was cancelled. After a default it says nothing until the ledger has
 * the units back under the hold, because the reply may be to release them or to sell them again.
 */
export function reportToLot({ lot, orderId, updates }: Order, progress: Progress, effects: Effect[]): void {
  if (!lot || lot.handingBack > 0 || (!lot.defaulted && updates.length === 0)) return;
  const lines = progress.lines
    .filter(({ ordered }) => ordered > 0)
    .map(({ line, ordered, shipped, cancelled }) => ({
      sku: line.sku,
      ...inUnits({ shipped: Math.min(shipped, ordered), cancelled }),
    }));
  effects.push({ type: 'toAuctions', message: { type: 'orderProgress', orderId, lines, closed: lot.defaulted } });
}
