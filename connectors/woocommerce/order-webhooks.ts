import { z } from 'zod';
import { deletion, type Ignored, type OrderReport, type Shop, unusedTopic } from '../shop';
import { shopError } from './api';
import { orderState } from './order-state';

/** A delivery is built when it is sent. If its order has been deleted for good by then, this is its body. */
const errorBody = shopError.extend({ id: z.undefined().optional() });

export const woocommerce: Shop = {
  name: 'WooCommerce',
  signatureHeader: 'X-WC-Webhook-Signature',
  topicHeader: 'X-WC-Webhook-Topic',
  reportsCancellations: false,
  isPing: (body) => body.length < 40 && /^webhook_id=\d+$/.test(body.toString()),
  translate({ topic, payload, receivedAt }): OrderReport | Ignored {
    const error = errorBody.safeParse(payload).data;
    if (error) return { ignored: `the body is the shop's own error, ${error.code}` };
    switch (topic) {
      case 'order.created':
      case 'order.updated':
        return orderState(payload);
      case 'order.deleted':
        return deletion(payload, receivedAt);
      case 'order.restored':
        // The deletion is dated by its arrival, which may be minutes after the restore itself.
        return orderState(payload, receivedAt + 1);
      default:
        return unusedTopic(topic);
    }
  },
};
