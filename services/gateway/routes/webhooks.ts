import { prepareEvent } from '../../../client/topics/send';
import type { News, Shop } from '../../../connectors/shop';
import { shopify } from '../../../connectors/shopify/order-webhooks';
import { woocommerce } from '../../../connectors/woocommerce/order-webhooks';
import { resolveChannel } from '../../../domain/settings/names';
import { messageOf } from '../../../runtime/errors';
import { orderEvents } from '../../../schemas/topics/inbound';
import { delivered } from '../answers';
import { readJsonWithLongIds } from '../json-body';
import { MAX_BODY_BYTES } from '../limits';
import { ignoredLines } from '../metrics';
import { Refusal } from '../refusal';
import type { Call, Route } from '../route';
import { isSigned, secretVariables } from '../webhook-secrets';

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

async function receive(shop: Shop, { gateway, request, body }: Call): Promise<unknown> {
  const header = (name: string): string => String(request.headers[name.toLowerCase()] ?? '');
  const channel = resolveChannel(gateway.settings(), Object(request.params).channel)?.name ?? '';
  const names = secretVariables(shop.name, channel || '<channel>');
  const [variable] = names;
  const secrets = names.flatMap((name) => gateway.variables[name] || []);
  if (secrets.length === 0)
    throw new Refusal(404, `a webhook needs a channel that is in the settings, and its ${variable}`);
  if (shop.isPing?.(body)) return { accepted: 0, ignored: ['this is a ping'] };
  if (!secrets.some((secret) => isSigned(body, secret, header(shop.signatureHeader)))) {
    throw new Refusal(401, `${shop.signatureHeader} is not this body's signature under ${variable}`);
  }

  const topic = header(shop.topicHeader);
  let news: News | null;
  try {
    news = shop.translate(topic, readJsonWithLongIds(body), gateway.clock.now());
  } catch (error) {
    // Nobody reads the answer that a shop gets.
    gateway.logger.error({ channel, topic, reason: messageOf(error) }, 'cannot read a signed delivery');
    throw error;
  }
  if (!news) return { accepted: 0, ignored: [`the topic ${JSON.stringify(topic)} is not used`] };
  const { orderId, events, linesWithoutSku } = news;
  // A shop cannot mend an event, so a bad one goes on to the dead letters, where a person sees it.
  const outgoing = events.map((event) =>
    prepareEvent({ topic: orderEvents.name, value: { ...event, channel, orderId } }),
  );
  await gateway.intake.send(outgoing, body.length, 'webhook');
  if (linesWithoutSku.length > 0) {
    ignoredLines.inc({ channel }, linesWithoutSku.length);
    gateway.logger.warn({ channel, orderId, lines: linesWithoutSku }, 'left out order lines that have no SKU');
  }
  return { accepted: events.length, ignored: linesWithoutSku.map((id) => `line ${id} has no SKU`) };
}
