import type { Context } from '../../domain/service';
import { ledgerLive } from '../../schemas/messages/ledger';
import type { OrdersMessageOf } from '../../schemas/messages/orders';
import { AUCTION_CHANNEL } from '../../schemas/values';
import type { Desk } from './desk';

export type LotMessage = OrdersMessageOf<'lotSold' | 'lotPaid' | 'lotDefaulted' | 'handedBack'>;

/** Keeps the order that a sold lot makes for its winner. The order may already have events that overtook the sale. */
export function onLotMessage(context: Context, desk: Desk, message: LotMessage): void {
  const { orderId } = message;
  const draft = desk.open(AUCTION_CHANNEL, orderId);
  const { order } = draft;
  const tellLedger = (type: 'adoptHold' | 'handBack', holdId: string): void => {
    for (const { sku } of order.lines) context.send(ledgerLive, sku, { type, holdId, sku, orderId });
  };

  if (message.type === 'lotSold') {
    if (order.lot) return;
    order.lot = { holdId: message.holdId, defaulted: false, handingBack: 0 };
    order.buyer = message.buyer;
    order.lines = message.assets.map(({ sku, quantity }) => {
      return { lineId: sku, sku, steps: [{ quantity, at: message.occurredAt }], claims: [], rejectedAfter: 0 };
    });
    tellLedger('adoptHold', message.holdId);
  } else if (!order.lot) return;
  else if (message.type === 'lotPaid') order.paid = true;
  else if (message.type === 'handedBack') order.lot.handingBack--;
  else if (!order.lot.defaulted) {
    order.lot = { ...order.lot, defaulted: true, handingBack: order.lines.length };
    tellLedger('handBack', order.lot.holdId);
  }
  desk.save(draft, context.loggedAt);
}
