/**
 * A return can restock goods with no refund, and the order does not show that. The webhook that does show it names
 * neither the order nor a SKU, so those come from the Admin API.
 */

import { z } from 'zod';
import { messageOf, unavailable } from '../../runtime/errors';
import { formatTime } from '../../runtime/wire/time';
import { asEvents, type Ignored, id, movementOf, name, type OrderReport, time } from '../shop';
import { stockLines } from './movements';

export const API_VERSION = '2026-10';
/** Shopify waits five seconds for the answer to its delivery, and then sends it again later. */
const TIMEOUT_MS = 4000;

export const RESTOCKED = `query Restocked($id: ID!, $after: String) {
  reverseFulfillmentOrder(id: $id) {
    order { legacyResourceId }
    lineItems(first: 50, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        fulfillmentLineItem { lineItem { id sku isGiftCard } }
        dispositions { id type quantity createdAt location { legacyResourceId } }
      }
    }
  }
}`;

/** The number at the end of `gid://shopify/LineItem/1`, which is the id that webhooks use. */
export const globalId = z.string().transform((text) => text.slice(text.lastIndexOf('/') + 1));
const resource = z.object({ legacyResourceId: id }).nullable();
const returnedLine = z.object({
  fulfillmentLineItem: z
    .object({ lineItem: z.object({ id: globalId, sku: name, isGiftCard: z.boolean() }) })
    .nullable(),
  dispositions: z.array(
    z.object({ id: globalId, type: z.string(), quantity: z.number(), createdAt: time, location: resource }),
  ),
});
const reverseOrder = z.object({ order: resource, lineItems: z.object({ nodes: z.array(returnedLine) }) });

const token = z.object({ access_token: z.string() });
const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
const page = z.looseObject({ lineItems: z.looseObject({ pageInfo }) }).nullable();
const answer = z.object({ data: z.object({ reverseFulfillmentOrder: page }), errors: z.undefined().optional() });

/** `url` is the shop's, such as `https://example.myshopify.com`. The id and the secret are the app's. */
export type AppLogin = Readonly<{ url: string; clientId: string; clientSecret: string }>;

/** The pages of a reverse fulfilment order. Fails with `unavailable`. */
export async function fetchReverseOrder(
  { url, clientId, clientSecret }: AppLogin,
  globalOrderId: string,
): Promise<unknown[]> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  async function post<T>(path: string, shape: z.ZodType<T>, body: string | URLSearchParams, headers = {}): Promise<T> {
    // A redirect would take the secret to an address that nobody configured.
    const response = await fetch(new URL(path, url), { method: 'POST', body, headers, signal, redirect: 'error' });
    const text = await response.text();
    const found = response.ok ? shape.safeParse(JSON.parse(text)).data : undefined;
    if (found === undefined) throw new Error(`${path} answered ${response.status}: ${text.slice(0, 200)}`);
    return found;
  }
  try {
    const login = new URLSearchParams({
      grant_type: 'client_credentials',
      client_id: clientId,
      client_secret: clientSecret,
    });
    const { access_token: accessToken } = await post('/admin/oauth/access_token', token, login);
    const headers = { 'content-type': 'application/json', 'x-shopify-access-token': accessToken };
    const pages: unknown[] = [];
    for (let after: string | null = null; ; ) {
      const body: string = JSON.stringify({ query: RESTOCKED, variables: { id: globalOrderId, after } });
      const found = (await post(`/admin/api/${API_VERSION}/graphql.json`, answer, body, headers)).data
        .reverseFulfillmentOrder;
      if (found) pages.push(found);
      if (!found?.lineItems.pageInfo.hasNextPage) return pages;
      after = found.lineItems.pageInfo.endCursor;
    }
  } catch (cause) {
    throw unavailable(`cannot ask Shopify what a return restocked: ${messageOf(cause)}`, { cause });
  }
}

/** One `returned` event for each disposition that restocks. */
export function restockedReturns(payload: unknown): OrderReport | Ignored {
  const pages = z.array(reverseOrder).parse(payload);
  const orderId = pages[0]?.order?.legacyResourceId;
  if (!orderId) return { ignored: 'the shop does not show the order of this return' };
  const movements = pages
    .flatMap(({ lineItems }) => lineItems.nodes)
    .flatMap(({ fulfillmentLineItem: shipped, dispositions }) =>
      dispositions.flatMap(({ id: disposition, type, quantity, createdAt, location }) => {
        if (!shipped || type !== 'RESTOCKED') return [];
        const { lineItem } = shipped;
        return movementOf(stockLines([{ ...lineItem, gift_card: lineItem.isGiftCard, quantity }]), {
          reference: `disposition-${disposition}`,
          occurredAt: formatTime(createdAt),
          warehouse: location?.legacyResourceId,
        });
      }),
    );
  return { orderId, events: asEvents('returned', movements) };
}
