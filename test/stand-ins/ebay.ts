import { z } from 'zod';
import { ebay } from '../../connectors/ebay/ebay';
import { fromXml, integer, repeated, toXml } from '../../connectors/ebay/xml';
import type { HttpRequest } from '../../connectors/marketplace/transport';
import type { Shop, ShopListing, ShopOrder } from '../../sandbox/stand-in/shop';
import type { Reply, StandIn } from '../../sandbox/stand-in/stand-in';

const LOGIN = { CLIENT_ID: 'ebay-client-id', CLIENT_SECRET: 'ebay-client-secret' };
const CALLS = { perSecond: 20, burst: 300 };
const DAY_MS = 86_400_000;

/** A test may change these. `variations` maps a listing to the item that it is a variation of. */
export const ebayAccount = () => ({
  outOfStockOption: true,
  needsSignature: false,
  madeByInventoryApi: new Set<string>(),
  variations: new Map<string, string>(),
});
type Account = ReturnType<typeof ebayAccount>;

// eBay's contracts may not be copied, so the requests' shapes are written out from its reference.
const time = z.iso.datetime().transform(Date.parse).optional();
const pagination = (most: number) =>
  z.strictObject({ EntriesPerPage: integer.pipe(z.int().max(most)), PageNumber: integer.pipe(z.int().min(1)) });
const sellerList = z.strictObject({
  GranularityLevel: z.literal('Fine'),
  IncludeVariations: z.literal('true'),
  EndTimeFrom: time,
  EndTimeTo: time,
  StartTimeFrom: time,
  StartTimeTo: time,
  SKUArray: z.strictObject({ SKU: repeated(z.string()) }).optional(),
  Pagination: pagination(200),
});
const getOrders = z.strictObject({
  DetailLevel: z.literal('ReturnAll'),
  OrderRole: z.literal('Seller').optional(),
  SortingOrder: z.literal('Ascending').optional(),
  CreateTimeFrom: time,
  ModTimeFrom: time,
  ModTimeTo: time,
  OrderIDArray: z.strictObject({ OrderID: z.string() }).optional(),
  Pagination: pagination(100).optional(),
});
const row = z.strictObject({ ItemID: z.string(), SKU: z.string().optional(), Quantity: integer.pipe(z.int().min(0)) });
const revision = z.strictObject({ InventoryStatus: repeated(row).refine((rows) => rows.length <= 4) });
const update = z.strictObject({
  sku: z.string(),
  shipToLocationAvailability: z.strictObject({ quantity: z.int() }),
  offers: z.tuple([z.strictObject({ offerId: z.string(), availableQuantity: z.int() })]),
});
const cancellation = z.strictObject({
  legacyOrderId: z.string(),
  cancelReason: z.literal('OUT_OF_STOCK_OR_CANNOT_FULFILL'),
});

/** The application has had its daily limit raised, as any but a small seller's must. */
export function ebayStandInOf(account: Account): StandIn {
  return {
    marketplace: ebay,
    traits: {
      kinds: ['auction'],
      sharedSkus: true,
      blankSkus: true,
      deductsWhen: 'placed',
      restocksOnCancel: true,
      mergesOrders: true,
      rejects: 'whole orders',
    },
    settings: (url) => ({ url, consentUrl: url, callsPerDay: 1_500_000 }),
    secrets: (shop) => ({ ...LOGIN, REFRESH_TOKEN: shop.gate.issueRefreshToken() }),
    serve: (shop) => (request) => answer(shop, account, request),
  };
}
export const ebayStandIn = ebayStandInOf(ebayAccount());

const iso = (at: number | null) => (at === null ? undefined : new Date(at).toISOString());
const error = (ErrorCode: number, LongMessage: string) => ({ ErrorCode, LongMessage, SeverityCode: 'Error' });

function answer(shop: Shop, account: Account, { method, url, headers, body }: HttpRequest): Reply {
  const route = `${method} ${url.pathname}`;
  if (route === 'POST /identity/v1/oauth2/token') {
    const isKnown = headers.authorization === `Basic ${btoa(`${LOGIN.CLIENT_ID}:${LOGIN.CLIENT_SECRET}`)}`;
    const form = new URLSearchParams(body);
    if (isKnown && form.get('code') === 'v^1#code' && form.get('redirect_uri') === 'RuName') {
      const refresh_token = shop.gate.issueRefreshToken();
      return { json: { access_token: shop.gate.issueAccessToken(7200), expires_in: 7200, refresh_token } };
    }
    if (!isKnown || !shop.gate.redeem(form.get('refresh_token'))) {
      return { status: 400, json: { error: 'invalid_grant' } };
    }
    return { json: { access_token: shop.gate.issueAccessToken(7200), expires_in: 7200 } };
  }
  if (route === 'POST /ws/api.dll') {
    const call = headers['x-ebay-api-call-name'];
    if (!body.includes(`<${call}Request xmlns="urn:ebay:apis:eBLBaseComponents">`)) throw new Error('wrong root');
    let result: Record<string, unknown>;
    if (!shop.gate.accepts(headers['x-ebay-api-iaf-token'])) result = { Errors: [error(21917053, 'Expired token.')] };
    else if (shop.gate.admit('calls', CALLS)) result = { Errors: [error(518, 'Call usage limit has been reached.')] };
    else result = trading(shop, account, call, fromXml(body));
    const Ack = (result.Errors as unknown[])?.length ? 'Failure' : 'Success';
    return { body: toXml({ [`${call}Response`]: { Ack, ...result } }) };
  }
  const scheme = url.pathname.startsWith('/post-order') ? 'IAF ' : 'Bearer ';
  if (!shop.gate.accepts(headers.authorization.replace(scheme, ''))) return { status: 401 };
  if (shop.gate.admit('rest', { perSecond: 23, burst: 300 })) return { status: 429 };
  if (route === 'POST /post-order/v2/cancellation') {
    const order = shop.orders.get(cancellation.parse(JSON.parse(body)).legacyOrderId);
    if (account.needsSignature) return { status: 403, json: { errors: [{ message: 'Missing signature header' }] } };
    shop.cancelThroughApi(order);
    return { json: { cancelId: shop.newId() } };
  }
  if (route === 'GET /sell/inventory/v1/offer') {
    const ids = [...account.madeByInventoryApi].filter(
      (id) => shop.listings.get(id).sku === url.searchParams.get('sku'),
    );
    return { json: { offers: ids.map((id) => ({ offerId: `9${id}`, listing: { listingId: id } })) } };
  }
  if (route !== 'POST /sell/inventory/v1/bulk_update_price_quantity') throw new Error('there is no such route');
  const [{ offers, shipToLocationAvailability }] = z.tuple([update]).parse(JSON.parse(body).requests);
  const listing = shop.listings.get(offers[0].offerId.slice(1));
  if (listing.refusal) {
    return { status: 207, json: { responses: [{ statusCode: 400, errors: [{ message: listing.refusal }] }] } };
  }
  set(shop, account, listing, Math.min(offers[0].availableQuantity, shipToLocationAvailability.quantity));
  return { json: { responses: [{ statusCode: 200 }] } };
}

function trading(shop: Shop, account: Account, call: string, request): Record<string, unknown> {
  if (call === 'GetUser') return { User: { UserID: 'the-seller' } };
  if (call === 'GetUserPreferences') return { OutOfStockControlPreference: account.outOfStockOption };
  if (call === 'GetSellerList') return searchItems(shop, account, sellerList.parse(request));
  if (call === 'GetOrders') return searchOrders(shop, getOrders.parse(request));
  if (call === 'ReviseInventoryStatus') return revise(shop, account, revision.parse(request).InventoryStatus);
  if (call !== 'GetItem') throw new Error(`there is no call ${call}`);
  const listing = shop.listings.get(z.strictObject({ ItemID: z.string() }).parse(request).ItemID);
  return listing ? { Item: itemOf(shop, account, listing) } : { Errors: [error(17, 'The item cannot be accessed.')] };
}

function pageOf<T>(shop: Shop, all: T[], { EntriesPerPage = 100, PageNumber = 1 } = {}) {
  const size = Math.min(EntriesPerPage, shop.pageSize);
  const PaginationResult = { TotalNumberOfPages: Math.ceil(all.length / size) };
  return { PaginationResult, page: all.slice((PageNumber - 1) * size, PageNumber * size) };
}

function searchItems(shop: Shop, account: Account, request: z.infer<typeof sellerList>) {
  const ranges = [request.EndTimeTo - request.EndTimeFrom, request.StartTimeTo - request.StartTimeFrom].filter(Boolean);
  if (ranges.length !== 1 || ranges[0] >= 120 * DAY_MS) throw new Error('give one time range, of under 120 days');
  const skus = request.SKUArray && new Set(request.SKUArray.SKU);
  const all = [];
  for (const listing of shop.listings.values()) {
    if (listing.createdAt < request.StartTimeFrom || (skus && !skus.has(listing.sku))) continue;
    const parent = account.variations.get(listing.id);
    if (parent === undefined || (parent === listing.id && !skus)) all.push(listing);
  }
  const { PaginationResult, page } = pageOf(shop, all, request.Pagination);
  return { PaginationResult, ItemArray: { Item: page.map((listing) => itemOf(shop, account, listing)) } };
}

function variationsOf(shop: Shop, { variations }: Account, itemId: string): ShopListing[] {
  return [...variations].flatMap(([id, parent]) => (parent === itemId ? [shop.listings.get(id)] : []));
}

function itemOf(shop: Shop, account: Account, listing: ShopListing) {
  const stock = ({ sku, quantity, sold }: ShopListing) => ({
    SKU: sku,
    Quantity: quantity + sold,
    SellingStatus: { QuantitySold: sold, ListingStatus: 'Active' },
  });
  const Variation = variationsOf(shop, account, listing.id).map(stock);
  return {
    ItemID: listing.id,
    Title: listing.title,
    ListingType: listing.kind === 'auction' ? 'Chinese' : 'FixedPriceItem',
    ...stock(listing),
    ...(Variation.length > 0 && { SKU: 'PARENT', Variations: { Variation } }),
  };
}

function revise(shop: Shop, account: Account, rows: z.infer<typeof row>[]) {
  const [Errors, InventoryStatus] = [[], []];
  for (const { ItemID, SKU, Quantity } of rows) {
    const variations = variationsOf(shop, account, ItemID);
    const listing = variations.length > 0 ? variations.find(({ sku }) => sku === SKU) : shop.listings.get(ItemID);
    if (account.madeByInventoryApi.has(ItemID)) Errors.push(error(21919474, 'Not allowed for inventory items.'));
    else if (!listing || listing.refusal) Errors.push(error(240, listing?.refusal ?? 'There is no such listing.'));
    else {
      set(shop, account, listing, Quantity);
      InventoryStatus.push({ ItemID, SKU: listing.sku, Quantity: Quantity + listing.sold });
    }
  }
  return { Errors, InventoryStatus };
}

function set(shop: Shop, account: Account, listing: ShopListing, quantity: number): void {
  if (quantity === 0 && !account.outOfStockOption) throw new Error(`a zero ended the listing ${listing.id}`);
  shop.setQuantity(listing, quantity);
}

function searchOrders(shop: Shop, request: z.infer<typeof getOrders>) {
  const { OrderIDArray, CreateTimeFrom, ModTimeFrom, ModTimeTo = shop.now() + 1000 } = request;
  if (ModTimeTo - ModTimeFrom > 30 * DAY_MS) throw new Error('the time range is too long');
  const isWanted = ({ id, placedAt, updatedAt }: ShopOrder) =>
    id === OrderIDArray?.OrderID || placedAt >= CreateTimeFrom || (updatedAt >= ModTimeFrom && updatedAt <= ModTimeTo);
  const all = [...shop.orders.values()].filter(isWanted).sort((a, b) => a.updatedAt - b.updatedAt);
  const { PaginationResult, page } = pageOf(shop, all, request.Pagination);
  const Order = page.map(({ id, status, updatedAt, paidAt, shippedAt, lines }) => ({
    OrderID: id,
    OrderStatus: { pending: 'Active', cancelled: 'Cancelled' }[status] ?? 'Completed',
    CheckoutStatus: { LastModifiedTime: iso(updatedAt) },
    PaidTime: iso(paidAt),
    ShippedTime: iso(shippedAt),
    TransactionArray: {
      Transaction: lines.map((line) => ({
        OrderLineItemID: line.id,
        QuantityPurchased: line.quantity,
        Item: { ItemID: line.listing.id, SKU: line.sku },
      })),
    },
  }));
  return { PaginationResult, OrderArray: { Order } };
}
