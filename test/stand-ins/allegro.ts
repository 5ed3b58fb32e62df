import { z } from 'zod';
import { allegro } from '../../connectors/allegro/allegro';
import type { HttpRequest } from '../../connectors/marketplace/transport';
import type { Shop, ShopListing, ShopOrder } from '../../sandbox/stand-in/shop';
import type { Reply, StandIn } from '../../sandbox/stand-in/stand-in';

const LOGIN = { CLIENT_ID: 'allegro-client-id', CLIENT_SECRET: 'allegro-client-secret' };
const USER_AGENT = 'Example/1.0 (+https://example.com)';
const MEDIA_TYPE = 'application/vnd.allegro.public.v1+json';
const CALLS = { perSecond: 150, burst: 300 };
const PATCHES = { perSecond: 2500 / 60, burst: 50 };

/** A test may read and change these. `endedBy` has the offers that have ended, and `refunds` the requests for them. */
export const allegroAccount = () => ({ endedBy: new Map<string, string>(), refunds: [], pendingPolls: 2 });
type Account = ReturnType<typeof allegroAccount>;

// Allegro's schema may not be copied, so the requests' shapes are written out from it.
const patch = z.strictObject({
  stock: z.strictObject({ available: z.int().min(0).max(99_999) }),
  publication: z.strictObject({ status: z.literal('ACTIVE') }).optional(),
});
const refund = z.strictObject({
  payment: z.strictObject({ id: z.string() }),
  order: z.strictObject({ id: z.string() }),
  commandId: z.guid(),
  reason: z.literal('PRODUCT_NOT_AVAILABLE'),
  lineItems: z.array(z.strictObject({ id: z.string(), type: z.literal('QUANTITY'), quantity: z.int().min(1) })),
  delivery: z.strictObject({ value: z.strictObject({ amount: z.string(), currency: z.string() }) }).optional(),
});
const formSearch = z.strictObject({
  'updatedAt.gte': z.iso.datetime().transform(Date.parse),
  sort: z.literal('updatedAt'),
  limit: z.coerce.number().max(100),
  offset: z.coerce.number().max(9900),
});

export function allegroStandInOf(accountOf: () => Account): StandIn {
  return {
    marketplace: allegro,
    traits: {
      kinds: ['auction', 'fulfilled'],
      sharedSkus: true,
      blankSkus: true,
      deductsWhen: 'placed',
      restocksOnCancel: true,
      mergesOrders: true,
      rejects: 'lines',
    },
    settings: (url) => ({ url, loginUrl: url, userAgent: USER_AGENT }),
    secrets: (shop) => ({ ...LOGIN, REFRESH_TOKEN: shop.gate.issueRefreshToken() }),
    serve(shop) {
      const account = accountOf();
      return (request) => answer(shop, account, request);
    },
  };
}
export const allegroStandIn = allegroStandInOf(allegroAccount);

const failure = (status: number, userMessage: string): Reply => ({
  status,
  headers: { 'trace-id': 'abc123' },
  json: { errors: [{ code: 'ERROR', message: null, userMessage }] },
});

function answer(shop: Shop, account: Account, request: HttpRequest): Reply {
  const { method, url, headers, body } = request;
  if (headers['user-agent'] !== USER_AGENT) throw new Error('the user agent is not the registered one');
  if (url.pathname.startsWith('/auth/')) return logIn(shop, account, request);
  if (headers.accept !== MEDIA_TYPE || (body && headers['content-type'] !== MEDIA_TYPE)) throw new Error('wrong type');
  if (!shop.gate.accepts(headers.authorization.replace('Bearer ', ''))) return { status: 401 };
  if (shop.gate.admit('calls', CALLS) || (method === 'PATCH' && shop.gate.admit('patches', PATCHES))) {
    return failure(429, 'Too many requests');
  }
  const [, path, id] = /^(.*?)(\d*)$/.exec(url.pathname);
  switch (`${method} ${path}`) {
    case 'GET /me':
      return { json: { login: 'the-seller' } };
    case 'GET /sale/offers':
      return searchOffers(shop, account, url.searchParams);
    case 'GET /sale/product-offers/':
      return { json: { publication: { endedBy: endedBy(account, shop.listings.get(id)) } } };
    case 'PATCH /sale/product-offers/':
      return change(shop, account, shop.listings.get(id), patch.parse(JSON.parse(body)));
    case 'GET /order/checkout-forms':
      return searchForms(shop, formSearch.parse(Object.fromEntries(url.searchParams)));
    case 'GET /order/checkout-forms/':
      return shop.orders.has(id) ? { json: formOf(shop.orders.get(id)) } : failure(404, 'Not found');
    case 'GET /payments/refunds':
      return {
        json: { refunds: account.refunds.filter((each) => each.order.id === url.searchParams.get('order.id')) },
      };
    case 'POST /payments/refunds':
      return makeRefund(shop, account, refund.parse(JSON.parse(body)));
  }
  throw new Error('there is no such route');
}

function logIn({ gate }: Shop, account: Account, { url, headers, body }: HttpRequest): Reply {
  if (headers.authorization !== `Basic ${btoa(`${LOGIN.CLIENT_ID}:${LOGIN.CLIENT_SECRET}`)}`) return { status: 401 };
  if (url.pathname === '/auth/oauth/device') {
    const verification_uri_complete = `${url.origin}/confirm?code=abc`;
    return { json: { device_code: 'device', verification_uri_complete, interval: '5', expires_in: '3600' } };
  }
  const form = new URLSearchParams(body);
  if (form.get('device_code') === 'device') {
    if (account.pendingPolls-- > 0) return { status: 400, json: { error: 'authorization_pending' } };
  } else if (!gate.redeem(form.get('refresh_token'), 60_000)) return { status: 400, json: { error: 'invalid_grant' } };
  const expires_in = 12 * 3600;
  return {
    json: { access_token: gate.issueAccessToken(expires_in), refresh_token: gate.issueRefreshToken(), expires_in },
  };
}

function endedBy(account: Account, { id, quantity }: ShopListing): string | undefined {
  if (quantity === 0 && !account.endedBy.has(id)) account.endedBy.set(id, 'EMPTY_STOCK');
  return account.endedBy.get(id);
}

function searchOffers(shop: Shop, account: Account, query: URLSearchParams): Reply {
  const [offset, limit] = [Number(query.get('offset')), z.coerce.number().max(1000).parse(query.get('limit'))];
  const ids = query.getAll('offer.id');
  const all = ids.length > 0 ? ids.flatMap((id) => shop.listings.get(id) ?? []) : [...shop.listings.values()];
  const offers = all.slice(offset, offset + Math.min(limit, shop.pageSize)).map((listing) => ({
    id: listing.id,
    name: listing.title,
    external: listing.sku === null ? null : { id: listing.sku },
    sellingMode: { format: listing.kind === 'auction' ? 'AUCTION' : 'BUY_NOW' },
    stock: { available: listing.quantity, sold: listing.sold },
    publication: endedBy(account, listing)
      ? { status: 'ENDED', endedAt: new Date(listing.updatedAt).toISOString() }
      : { status: 'ACTIVE', endedAt: null },
    isFulfillment: listing.kind === 'fulfilled',
  }));
  return { json: { offers, count: offers.length, totalCount: all.length } };
}

/** Allegro does not say how a pushed zero is recorded, so the stand-in takes the harder case, `USER`. */
function change(shop: Shop, account: Account, listing: ShopListing, body: z.infer<typeof patch>): Reply {
  if (!listing) return failure(404, 'Not found');
  if (listing.refusal) return failure(422, listing.refusal);
  const { available } = body.stock;
  if (available + listing.sold > 99_999) return failure(422, 'The quantity is too large');
  if (body.publication) account.endedBy.delete(listing.id);
  else if (!endedBy(account, listing) && available === 0) account.endedBy.set(listing.id, 'USER');
  shop.setQuantity(listing, available);
  return { json: { id: listing.id } };
}

function searchForms(shop: Shop, { 'updatedAt.gte': from, limit, offset }: z.infer<typeof formSearch>): Reply {
  const all = [...shop.orders.values()].filter(({ updatedAt }) => updatedAt >= from);
  all.sort((a, b) => a.updatedAt - b.updatedAt);
  const checkoutForms = all.slice(offset, offset + Math.min(limit, shop.pageSize)).map(formOf);
  return { json: { checkoutForms, count: checkoutForms.length, totalCount: all.length } };
}

function formOf({ id, status, updatedAt, paidAt, lines }: ShopOrder) {
  return {
    id,
    status: { pending: 'BOUGHT', cancelled: 'CANCELLED' }[status] ?? 'READY_FOR_PROCESSING',
    updatedAt: new Date(updatedAt).toISOString(),
    buyer: { email: `buyer-${id}@example.com` },
    payment: paidAt === null ? null : { id: `payment-${id}`, type: 'ONLINE' },
    delivery: { cost: { amount: '9.99', currency: 'PLN' } },
    fulfillment: {
      status: status === 'shipped' ? 'SENT' : 'NEW',
      provider: { id: lines[0].listing.kind === 'fulfilled' ? 'ALLEGRO' : 'SELLER' },
    },
    lineItems: lines.map(({ id, quantity, sku }) => ({ id, quantity, offer: { external: sku && { id: sku } } })),
  };
}

/** A repeated command id is refunded again, since Allegro does not promise otherwise. */
function makeRefund(shop: Shop, account: Account, request: z.infer<typeof refund>): Reply {
  const order = shop.orders.get(request.order.id);
  if (!order?.paidAt || request.payment.id !== `payment-${order.id}`) return failure(422, 'There is no such payment');
  for (const { id, quantity } of request.lineItems) {
    const line = order.lines.find((each) => each.id === id);
    shop.refund(order, line, quantity, request.commandId);
  }
  account.refunds.push({ ...request, status: 'IN_PROGRESS' });
  return { json: account.refunds.at(-1) };
}
