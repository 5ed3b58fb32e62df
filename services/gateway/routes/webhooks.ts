import { shopify } from '../../../connectors/shopify/order-webhooks';
import { woocommerce } from '../../../connectors/woocommerce/order-webhooks';
import { delivered } from '../answers';
import { MAX_BODY_BYTES } from '../limits';
import type { Route } from '../route';
import { receive } from '../webhooks/receive';

export const webhookRoutes: readonly Route[] = [shopify, woocommerce].map((shop) => ({
  method: 'POST',
  path: `/v1/webhooks/${shop.name.toLowerCase()}/{channel}`,
  id: `receive${shop.name}`,
  summary: `Turn a signed ${shop.name} delivery into order events.`,
  access: 'open',
  headers: { [shop.signatureHeader]: "The body's HMAC-SHA256 in base64.", [shop.topicHeader]: 'What happened.' },
  body: { type: 'object' },
  maxBodyBytes: MAX_BODY_BYTES,
  status: 200,
  answer: delivered,
  handle: (call) => receive(shop, call),
}));
