import { z } from 'zod';
import { type Outgoing, prepareEvent } from '../../../client/topics/send';
import type { Shop } from '../../../connectors/shop';
import { resolveChannel } from '../../../domain/settings/names';
import { hasCode, messageOf } from '../../../runtime/errors';
import { variableName } from '../../../runtime/hosting/variables';
import { orderEvents } from '../../../schemas/topics/inbound';
import { readJsonWithLongIds } from '../json-body';
import { ignoredLines } from '../metrics';
import { Refusal } from '../refusal';
import type { Call, Gateway } from '../route';
import { downgrade } from './downgrade';
import { isSigned } from './secrets';

/** How much of an unreadable delivery its dead letter keeps. It fits in a record however it is escaped. */
const KEPT_BYTES = 150_000;

type Signed = Readonly<{
  shop: Shop;
  channel: string;
  topic: string;
  body: Buffer;
  variable(name: string): string | undefined;
}>;
type Translated = Readonly<{ events: readonly Outgoing[]; ignored: readonly string[] }>;

/** Answers one webhook delivery, once its events are in the log. */
export async function receive(shop: Shop, { gateway, request, body }: Call): Promise<unknown> {
  const header = (name: string): string => String(request.headers[name.toLowerCase()] ?? '');
  const channel = resolveChannel(gateway.settings(), Object(request.params).channel)?.name;
  const variable = (name: string): string | undefined =>
    channel && gateway.variables[variableName(shop.name, name, channel)];
  // The URL is not signed, so with one secret for all channels a delivery could be replayed into another of them.
  // During a rotation a shop may sign with either.
  const secrets = ['SECRET', 'PREVIOUS_SECRET'].flatMap((name) => variable(name) || []);
  const secretName = variableName(shop.name, 'SECRET', channel ?? '<channel>');
  if (!channel || secrets.length === 0) {
    throw new Refusal(404, `a webhook needs a channel that is in the settings, and its ${secretName}`);
  }
  if (shop.isPing?.(body)) return { accepted: 0, ignored: ['this is a ping'] };
  if (!secrets.some((secret) => isSigned(body, secret, header(shop.signatureHeader)))) {
    throw new Refusal(401, `${shop.signatureHeader} is not this body's signature under ${secretName}`);
  }

  const signed = { shop, channel, topic: header(shop.topicHeader), body, variable };
  const { events, ignored } = await translate(gateway, signed).catch((error) => setAside(gateway, signed, error));
  await gateway.intake.send(events, body.length, 'webhook');
  return { accepted: events.filter(({ fault }) => fault === null).length, ignored };
}

async function translate(gateway: Gateway, { shop, channel, topic, body, variable }: Signed): Promise<Translated> {
  const delivery = { topic, payload: readJsonWithLongIds(body), receivedAt: gateway.clock.now() };
  const report = shop.translate(
    shop.complete ? { ...delivery, payload: await shop.complete(delivery, variable) } : delivery,
  );
  if ('ignored' in report) return { events: [], ignored: [report.ignored] };

  const { orderId, linesWithoutSku = [] } = report;
  if (linesWithoutSku.length > 0) {
    ignoredLines.inc({ channel }, linesWithoutSku.length);
    gateway.logger.warn({ channel, orderId, lines: linesWithoutSku }, 'left out order lines that have no SKU');
  }
  const events = gateway.formatLevel() >= 2 ? report.events : report.events.flatMap((event) => downgrade(event, shop));
  return {
    // A shop cannot mend an event, so a bad one goes on to the dead letters, where a person sees it.
    events: events.map((event) => prepareEvent({ topic: orderEvents.name, value: { ...event, channel, orderId } })),
    ignored: linesWithoutSku.map((id) => `line ${id} has no SKU`),
  };
}

/**
 * Nobody reads the answer that a shop gets, and a shop turns off a webhook that keeps failing. So a signed delivery
 * that cannot be used is accepted, and sent on in a record that will be dead-lettered.
 */
function setAside({ logger }: Gateway, { channel, topic, body }: Signed, error: unknown): Translated {
  const reason = error instanceof z.ZodError ? z.prettifyError(error).slice(0, 1000) : messageOf(error);
  logger.error({ channel, topic, reason }, 'cannot use a signed delivery');
  // The shop sends this one again, and it may work then.
  if (hasCode(error, 'unavailable')) throw error;
  const value = { type: 'unusable delivery', reason, channel, topic, body: body.toString('utf8', 0, KEPT_BYTES) };
  return { events: [prepareEvent({ topic: orderEvents.name, value })], ignored: [`it is dead-lettered: ${reason}`] };
}
