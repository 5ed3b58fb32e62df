import { type Infer, identifier, list, time, variants } from '../../runtime/shape';
import { packedTopic } from '../../runtime/topic';
import { lotAsset } from '../inbound';

/** The key of an order's messages is `channel/orderId`; an auction's order is `auction/<lot id>`. */
const message = variants({
  /** Makes the winner's order out of the units that the hold already reserves. Its outcomes wait for `lotPaid`. */
  lotSold: { orderId: identifier, holdId: identifier, buyer: identifier, assets: list(lotAsset), occurredAt: time },
  lotPaid: { orderId: identifier },
  /**
   * Ends the order, and hands what it still reserves back to the hold, where it stays reserved until the auctions
   * service releases or sells it. The reply is `orderProgress` with `closed` set.
   */
  lotDefaulted: { orderId: identifier },
});
export type OrdersMessage = Infer<typeof message>;

export const ordersInbox = packedTopic('orders.inbox', message, {
  doc: "Order events and the ledger's answers, keyed by order.",
  reader: 'orders',
});
