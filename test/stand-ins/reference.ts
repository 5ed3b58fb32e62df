import { z } from 'zod';
import type { HttpRequest } from '../../connectors/marketplace/transport';
import type { Shop, ShopOrder } from '../../sandbox/stand-in/shop';
import type { Reply, StandIn } from '../../sandbox/stand-in/stand-in';
import { reference } from './reference-marketplace';

const CLIENT_SECRET = 'reference-client-secret';
/** What the seller would be shown after giving consent. */
export const CONSENT_CODE = '4242';
const TOKEN_SECONDS = 3600;
const ROTATION_GRACE_MS = 60_000;
const PAGE_SIZE = 200;
const CALLS = { perSecond: 50, burst: 50 };
const UPDATES = { perSecond: 10, burst: 10 };

const quantities = z.array(z.strictObject({ id: z.string(), quantity: z.int().min(0) })).max(50);
const refund = z.strictObject({ id: z.string(), orderId: z.string(), lineId: z.string(), quantity: z.int().min(1) });

export const referenceStandIn: StandIn = {
  marketplace: reference,
  traits: {
    kinds: ['untracked', 'auction', 'fulfilled'],
    sharedSkus: true,
    blankSkus: true,
    deductsWhen: 'placed',
    restocksOnCancel: true,
    mergesOrders: true,
    rejects: 'lines',
  },
  settings: (url) => ({ url }),
  secrets: (shop) => ({ CLIENT_SECRET, REFRESH_TOKEN: shop.gate.issueRefreshToken() }),
  serve: (shop) => (request) => answer(shop, request),
};

function answer(shop: Shop, { method, url, headers, body }: HttpRequest): Reply {
  const route = `${method} ${url.pathname}`;
  if (route === 'POST /token') return grant(shop, new URLSearchParams(body ?? ''));
  // It quotes the token, as some real APIs do.
  if (!shop.gate.accepts(headers.authorization?.slice('Bearer '.length))) {
    return { status: 401, body: `${headers.authorization} has expired` };
  }
  const wait = shop.gate.admit('calls', CALLS) || (route === 'POST /quantities' && shop.gate.admit('updates', UPDATES));
  if (wait) return { status: 429, headers: { 'retry-after': String(Math.ceil(wait)) } };
  if (route === 'GET /account') return { json: { account: 'The reference shop' } };
  if (route === 'GET /listings') return listings(shop, url.searchParams);
  if (route === 'GET /orders') return orders(shop, url.searchParams);
  if (route === 'POST /quantities') return setQuantities(shop, quantities.parse(JSON.parse(body ?? '')));
  if (route === 'POST /refunds') return makeRefund(shop, refund.parse(JSON.parse(body ?? '')));
  throw new Error('there is no such route');
}

function grant({ gate }: Shop, form: URLSearchParams): Reply {
  const entitled = form.get('code') === CONSENT_CODE || gate.redeem(form.get('refresh_token'), ROTATION_GRACE_MS);
  if (form.get('client_secret') !== CLIENT_SECRET || !entitled) {
    return { status: 400, json: { error: 'invalid_grant', error_description: `not accepted: ${form}` } };
  }
  const tokens = { access_token: gate.issueAccessToken(TOKEN_SECONDS), refresh_token: gate.issueRefreshToken() };
  return { json: { ...tokens, expires_in: TOKEN_SECONDS } };
}

function listings(shop: Shop, query: URLSearchParams): Reply {
  if (!query.has('id')) return { json: pageOf(shop, shop.listings.values(), query) };
  return { json: { items: query.getAll('id').flatMap((id) => shop.listings.get(id) ?? []) } };
}

function orders(shop: Shop, query: URLSearchParams): Reply {
  const isWanted = ({ status, updatedAt }: ShopOrder): boolean =>
    query.has('open') ? status === 'pending' || status === 'paid' : updatedAt >= Number(query.get('since'));
  const { items, next } = pageOf(shop, [...shop.orders.values()].filter(isWanted), query);
  const withOwnLines = items.map((order) => ({
    ...order,
    lines: order.lines.flatMap(({ listing, ...line }) =>
      ['untracked', 'fulfilled'].includes(listing.kind) ? [] : [line],
    ),
  }));
  return { json: { items: withOwnLines, next } };
}

function pageOf<T extends { id: string }>(
  shop: Shop,
  all: Iterable<T>,
  query: URLSearchParams,
): { items: T[]; next?: string } {
  const items: T[] = [];
  const after = Number(query.get('after'));
  for (const item of all) {
    if (items.length === Math.min(PAGE_SIZE, shop.pageSize)) return { items, next: items.at(-1)?.id };
    if (Number(item.id) > after) items.push(item);
  }
  return { items };
}

function setQuantities(shop: Shop, rows: z.infer<typeof quantities>): Reply {
  const errors = rows.flatMap(({ id, quantity }) => {
    const listing = shop.listings.get(id);
    if (!listing || listing.refusal) return [{ id, reason: listing?.refusal ?? 'there is no such listing' }];
    shop.setQuantity(listing, quantity);
    return [];
  });
  return { json: { errors } };
}

function makeRefund(shop: Shop, { id, orderId, lineId, quantity }: z.infer<typeof refund>): Reply {
  const order = shop.orders.get(orderId);
  const line = order?.lines.find((each) => each.id === lineId);
  if (order?.status === 'cancelled' || shop.refunds.some(({ reference }) => reference === id)) return {};
  if (!order || !line || order.status === 'shipped') return { status: 409, body: 'the order is not open' };
  shop.refund(order, line, quantity, id);
  return {};
}
