import { z } from 'zod';
import { amazon } from '../../connectors/amazon/amazon';
import type { HttpRequest } from '../../connectors/marketplace/transport';
import type { Shop, ShopListing, ShopOrder } from '../../sandbox/stand-in/shop';
import type { Reply, StandIn } from '../../sandbox/stand-in/stand-in';
import { checkExchange, checkFeed } from './amazon-models';

const LOGIN = { CLIENT_ID: 'amazon-client-id', CLIENT_SECRET: 'amazon-client-secret' };
const ITEMS = '/listings/2021-08-01/items/SELLER';
const ORDERS = '/orders/2026-01-01/orders';
const FEEDS = '/feeds/2021-06-30';
const APPLY_MS = 2000;
const FEED_MS = 120_000;
const SEARCH_LAG_MS = 120_000;
const STATUSES = { pending: 'PENDING', paid: 'UNSHIPPED', shipped: 'SHIPPED', cancelled: 'CANCELLED' };

const patch = z.object({
  productType: z.literal('PRODUCT'),
  patches: z.tuple([
    z.strictObject({
      op: z.literal('merge'),
      path: z.literal('/attributes/fulfillment_availability'),
      value: z.tuple([z.strictObject({ fulfillment_channel_code: z.literal('DEFAULT'), quantity: z.int().min(0) })]),
    }),
  ]),
});
const feed = z.object({ messages: z.array(patch.extend({ sku: z.string() })).max(25_000) });

export const amazonStandIn: StandIn = {
  marketplace: amazon,
  traits: {
    kinds: ['fulfilled'],
    sharedSkus: false,
    blankSkus: false,
    deductsWhen: 'placed',
    restocksOnCancel: true,
    mergesOrders: false,
    rejects: 'nothing',
  },
  settings: (url) => ({ url, loginUrl: url, sellerId: 'SELLER', marketplaceId: 'ATVPDKIKX0DER' }),
  secrets: (shop) => ({ ...LOGIN, REFRESH_TOKEN: shop.gate.issueRefreshToken() }),
  serve(shop) {
    const api = new Api(shop);
    return (request) => api.answer(request);
  },
};

const iso = (at: number) => new Date(at).toISOString();
const failure = (status: number, message: string): Reply => ({ status, json: { errors: [{ code: 'E', message }] } });

class Api {
  private readonly bySku = new Map<string, ShopListing>();
  /** In the order of their making. A test makes thousands at one instant, so every ten are dated a millisecond on. */
  private readonly made: { listing: ShopListing; at: number }[] = [];
  private readonly documents = new Map<string, z.infer<typeof feed>>();
  private readonly feeds = new Map<string, string>();

  constructor(private readonly shop: Shop) {}

  answer(request: HttpRequest): Reply {
    const { method, url, headers, body } = request;
    const { gate } = this.shop;
    if (url.pathname === '/auth/o2/token') {
      const form = new URLSearchParams(body);
      if (form.get('client_secret') !== LOGIN.CLIENT_SECRET || !gate.redeem(form.get('refresh_token'))) {
        return { status: 400, json: { error: 'invalid_grant' } };
      }
      return { json: { access_token: gate.issueAccessToken(3600), expires_in: 3600 } };
    }
    if (method === 'PUT') {
      if (headers['x-amz-access-token']) throw new Error('the token was sent with an upload');
      checkFeed(JSON.parse(body));
      this.documents.set(url.pathname.slice(1), feed.parse(JSON.parse(body)));
      return {};
    }
    if (!gate.accepts(headers['x-amz-access-token'])) return failure(403, 'The access token you provided has expired.');
    this.indexNewListings();
    const last = decodeURIComponent(url.pathname.split('/').at(-1));
    const query = Object.fromEntries(url.searchParams);
    const routes: [string, number, number, () => Reply][] = [
      [`GET ${ITEMS}/`, 5, 10, () => this.getListing(last)],
      [`GET ${ITEMS}`, 5, 5, () => this.searchListings(query)],
      [`PATCH ${ITEMS}/`, 5, 5, () => this.patchListing(last, patch.parse(JSON.parse(body)))],
      [`GET ${ORDERS}/`, 0.5, 30, () => ({ json: { order: orderOf(this.shop.orders.get(last)) } })],
      [`GET ${ORDERS}`, 0.0056, 20, () => this.searchOrders(query)],
      [`POST ${FEEDS}/documents`, 0.5, 15, () => this.createDocument(url.origin)],
      [`POST ${FEEDS}/feeds`, 0.0083, 5, () => this.createFeed(JSON.parse(body).inputFeedDocumentId)],
      [`GET ${FEEDS}/feeds/`, 2, 15, () => this.getFeed(last)],
    ];
    const [route, perSecond, burst, handle] = routes.find(([each]) => `${method} ${url.pathname}`.startsWith(each));
    // One more than the burst allows for requests that bunch up on their way.
    if (gate.admit(route, { perSecond, burst: burst + 1 })) return failure(429, 'You exceeded your quota.');
    const reply = handle();
    if ((reply.status ?? 200) < 300) checkExchange(request, JSON.parse(JSON.stringify(reply.json)));
    return { ...reply, headers: { 'x-amzn-ratelimit-limit': String(perSecond) } };
  }

  private indexNewListings(): void {
    for (const listing of this.shop.listingsAfter(Number(this.made.at(-1)?.listing.id ?? 0), Infinity)) {
      this.bySku.set(listing.sku, listing);
      this.made.push({ listing, at: listing.createdAt + Math.floor(this.made.length / 10) });
    }
  }

  private getListing(sku: string): Reply {
    const listing = this.bySku.get(sku);
    return listing ? { json: itemOf(listing) } : failure(404, 'The SKU was not found.');
  }

  private searchListings({
    identifiers,
    createdAfter,
    pageSize = '10',
    pageToken = '0',
  }: Record<string, string>): Reply {
    const skus = z.array(z.string()).max(20).optional().parse(identifiers?.split(','));
    const after = createdAfter ? Date.parse(createdAfter) : 0;
    let [first, end] = [0, this.made.length];
    while (first < end) {
      const middle = (first + end) >> 1;
      if (this.made[middle].at > after) end = middle;
      else first = middle + 1;
    }
    const all = skus
      ? skus.flatMap((sku) => (this.bySku.has(sku) ? [{ listing: this.bySku.get(sku), at: undefined }] : []))
      : this.made.slice(first, first + 1000);
    const { page, pagination } = this.pageOf(all, pageToken, z.int().max(20).parse(Number(pageSize)));
    return {
      json: { numberOfResults: all.length, pagination, items: page.map(({ listing, at }) => itemOf(listing, at)) },
    };
  }

  private patchListing(sku: string, { patches }: z.infer<typeof patch>): Reply {
    const listing = this.bySku.get(sku);
    const submission = { sku, submissionId: 'submission' };
    if (listing.refusal) {
      const issues = [{ code: '8541', message: listing.refusal, severity: 'ERROR', categories: [] }];
      return { json: { ...submission, status: 'INVALID', issues } };
    }
    this.shop.clock.schedule(() => this.shop.setQuantity(listing, patches[0].value[0].quantity), APPLY_MS, 'poll');
    return { json: { ...submission, status: 'ACCEPTED', issues: [] } };
  }

  /** The token is the id of the last order given, so that an order that changes between pages moves no other. */
  private searchOrders({
    lastUpdatedAfter,
    fulfillmentStatuses,
    fulfilledBy,
    paginationToken,
  }: Record<string, string>) {
    const [after, before] = [Date.parse(lastUpdatedAfter), this.shop.now() - SEARCH_LAG_MS];
    const isWanted = ({ id, status, updatedAt, placedAt, lines }: ShopOrder) =>
      Number(id) > Number(paginationToken ?? 0) &&
      updatedAt >= after &&
      placedAt <= before &&
      (fulfillmentStatuses?.split(',').includes(STATUSES[status]) ?? true) &&
      (fulfilledBy !== 'MERCHANT' || lines[0].listing.kind !== 'fulfilled');
    const { page, pagination } = this.pageOf([...this.shop.orders.values()].filter(isWanted), '0', 100);
    const next = pagination && { nextToken: page.at(-1).id };
    return { json: { orders: page.map(orderOf), pagination: next, lastUpdatedBefore: iso(before) } };
  }

  private createDocument(origin: string): Reply {
    const feedDocumentId = `document-${this.documents.size}`;
    this.documents.set(feedDocumentId, null);
    return { status: 201, json: { feedDocumentId, url: `${origin}/${feedDocumentId}` } };
  }

  private createFeed(feedId: string): Reply {
    const { messages } = this.documents.get(feedId);
    this.feeds.set(feedId, 'IN_QUEUE');
    const apply = () => {
      for (const { sku, patches } of messages) {
        const listing = this.bySku.get(sku);
        if (!listing.refusal) this.shop.setQuantity(listing, patches[0].value[0].quantity);
      }
      this.feeds.set(feedId, 'DONE');
    };
    this.shop.clock.schedule(apply, FEED_MS, 'poll');
    return { status: 202, json: { feedId } };
  }

  private getFeed(feedId: string): Reply {
    const processingStatus = this.feeds.get(feedId);
    return { json: { feedId, feedType: 'JSON_LISTINGS_FEED', createdTime: iso(0), processingStatus } };
  }

  private pageOf<T>(all: T[], token: string, size: number) {
    const end = Number(token) + Math.min(size, this.shop.pageSize);
    return {
      page: all.slice(Number(token), end),
      pagination: end < all.length ? { nextToken: String(end) } : undefined,
    };
  }
}

function itemOf({ sku, title, kind, quantity, createdAt, updatedAt }: ShopListing, at = createdAt) {
  const dates = { createdDate: iso(at), lastUpdatedDate: iso(updatedAt) };
  return {
    sku,
    summaries: [{ marketplaceId: 'ATVPDKIKX0DER', productType: 'PRODUCT', status: [], itemName: title, ...dates }],
    fulfillmentAvailability: [
      kind === 'fulfilled' ? { fulfillmentChannelCode: 'AMAZON_NA' } : { fulfillmentChannelCode: 'DEFAULT', quantity },
    ],
  };
}

function orderOf({ id, status, placedAt, updatedAt, shippedAt, lines }: ShopOrder) {
  const packageItems = lines.map(({ id, quantity }) => ({ orderItemId: id, quantity }));
  return {
    orderId: id,
    createdTime: iso(placedAt),
    lastUpdatedTime: iso(updatedAt),
    salesChannel: { channelName: 'AMAZON' },
    fulfillment: { fulfillmentStatus: STATUSES[status], fulfilledBy: 'MERCHANT' },
    orderItems: lines.map(({ id, sku, quantity, refunded }) => ({
      orderItemId: id,
      quantityOrdered: quantity,
      product: { sellerSku: sku },
      fulfillment: { quantityFulfilled: shippedAt ? quantity - refunded : 0 },
      cancellation: refunded === quantity ? { cancellationExecution: { cancelledBy: 'MERCHANT' } } : undefined,
    })),
    packages: shippedAt
      ? [{ packageReferenceId: '1', shipTime: iso(shippedAt), shipFromAddress: { name: 'Leeds depot' }, packageItems }]
      : [],
  };
}
