import { z } from 'zod';
import { misconfigured } from '../../runtime/errors';
import { formatTime } from '../../runtime/wire/time';
import {
  asEvents,
  deletion,
  type Ignored,
  id,
  movementOf,
  type OrderReport,
  type Shop,
  type ShopEvent,
  unusedTopic,
} from '../shop';
import {
  fulfilment,
  isRestocked,
  type Refund,
  type RefundLine,
  refund,
  refundedLines,
  returnsOf,
  shipmentOf,
} from './movements';
import { orderState } from './order-state';
import { fetchReverseOrder, restockedReturns } from './restocked-returns';

const DISPOSE = 'reverse_fulfillment_orders/dispose';

/**
 * The `orders/` topics carry the whole order, and become states. The others carry one part of it, and become events
 * that the next state repeats. Those count once: a state overrides earlier cancellations, and of two accounts of what
 * has shipped or come back the larger stands.
 */
export const shopify: Shop = {
  name: 'Shopify',
  signatureHeader: 'X-Shopify-Hmac-Sha256',
  topicHeader: 'X-Shopify-Topic',
  reportsCancellations: true,

  async complete({ topic, payload }, variable): Promise<unknown> {
    if (topic !== DISPOSE) return payload;
    const [url, clientId, clientSecret] = ['URL', 'CLIENT_ID', 'SECRET'].map(variable);
    if (!url || !clientId || !clientSecret) {
      throw misconfigured(
        `${DISPOSE} needs the channel's STOCKLINE_SHOPIFY_URL_ and STOCKLINE_SHOPIFY_CLIENT_ID_ variables`,
      );
    }
    const { id: number } = z.object({ id }).parse(payload);
    return fetchReverseOrder({ url, clientId, clientSecret }, `gid://shopify/ReverseFulfillmentOrder/${number}`);
  },

  translate({ topic, payload, receivedAt }): OrderReport | Ignored {
    // `orders/edited` names no SKUs, and `orders/updated` follows it with the whole order.
    if (/^orders\/(create|updated|paid|cancelled|(partially_)?fulfilled)$/.test(topic)) return orderState(payload);
    switch (topic) {
      case 'orders/delete':
        return deletion(payload, receivedAt);
      case 'refunds/create': {
        const made = refund.extend({ order_id: id }).parse(payload);
        return { orderId: made.order_id, events: refundEvents(made) };
      }
      case 'fulfillments/create':
      case 'fulfillments/update': {
        const made = fulfilment.extend({ order_id: id }).parse(payload);
        return {
          orderId: made.order_id,
          events: made.status === 'success' ? asEvents('shipped', shipmentOf(made)) : [],
        };
      }
      case DISPOSE:
        return restockedReturns(payload);
      default:
        return unusedTopic(topic);
    }
  },
};

function refundEvents(made: Refund): ShopEvent[] {
  const details = { reference: `refund-${made.id}`, occurredAt: formatTime(made.created_at) };
  const cancelled = movementOf(refundedLines(made.refund_line_items.filter(isUnshipped)), details);
  // What a return restocks is reported by its dispositions, and two events for the same units would add up.
  const returned = made.return ? [] : returnsOf(made);
  return [...asEvents('cancelled', cancelled), ...asEvents('returned', returned)];
}

function isUnshipped(line: RefundLine): boolean {
  if (isRestocked(line)) return false;
  if (line.restock_type === 'cancel' || !line.line_item.fulfillment_status) return true;
  // While part of the line is still to ship, the refund may be for the part that has, so the rest stays reserved.
  return line.line_item.fulfillable_quantity === 0;
}
