import { z } from 'zod';
import type { HttpRequest } from '../../connectors/marketplace/transport';
import { shopify } from '../../connectors/shopify/shopify';
import type { Shop, ShopListing, ShopOrder } from './shop';
import {
  cancelOrder,
  LOCATION,
  linesOf,
  numberOf,
  type Page,
  pageOf,
  refundOrder,
  SUGGESTED_REFUND,
  searchOrders,
  shippedLinesOf,
  showOrder,
} from './shopify-orders';
import type { Reply, StandIn } from './stand-in';

const CLIENT = { CLIENT_ID: 'stand-in-client-id', CLIENT_SECRET: 'stand-in-client-secret' };
const TOKEN_SECONDS = 86_399;
const POINTS = { perSecond: 100, burst: 1000 };
const SCOPES = ['read_products', 'read_locations', 'write_inventory', 'write_orders', 'read_returns'];

type Variables = Readonly<Record<string, unknown>>;
/** An operation is admitted if its `requested` points are there, and is then charged those that it used. */
type Result = Readonly<{ data: unknown; used: number }>;
type Operation = Readonly<{ requested: number; run(shop: Shop, variables: Variables, query: string): Result }>;

const graphqlRequest = z.strictObject({ query: z.string(), variables: z.record(z.string(), z.unknown()) });
const quantityRows = z
  .array(
    z.strictObject({
      inventoryItemId: z.string(),
      locationId: z.literal(LOCATION),
      quantity: z.int().min(0),
      changeFromQuantity: z.int().nullable(),
    }),
  )
  .min(1)
  .max(250);

/** It knows the connector's operations by their names, and does not run GraphQL. */
export const shopifyStandIn: StandIn = {
  marketplace: shopify,
  traits: {
    kinds: ['untracked', 'fulfilled'],
    sharedSkus: true,
    blankSkus: true,
    deductsWhen: 'placed',
    restocksOnCancel: true,
    mergesOrders: false,
    rejects: 'lines',
  },
  settings: (url) => ({ url }),
  secrets: () => CLIENT,
  serve: (shop) => (request) =>
    request.url.pathname === '/admin/oauth/access_token' ? grant(shop, request) : answer(shop, request),
};

const OPERATIONS: Readonly<Record<string, Operation>> = {
  Shop: {
    requested: 256,
    run(): Result {
      const currentAppInstallation = { accessScopes: SCOPES.map((handle) => ({ handle })) };
      const locations = { nodes: [{ id: LOCATION, name: 'Shop location' }] };
      return { data: { shop: { name: 'The stand-in shop' }, currentAppInstallation, locations }, used: 7 };
    },
  },
  Listings: {
    requested: 202,
    run(shop, { filter, after }): Result {
      const productVariants = variantPage(shop, filter, after);
      return { data: { productVariants }, used: 2 + 4 * productVariants.nodes.length };
    },
  },
  Levels: {
    requested: 150,
    run(shop, { items }): Result {
      const found = z
        .array(z.string())
        .max(50)
        .parse(items)
        .map((id) => shop.listings.get(numberOf(id)));
      return { data: { nodes: found.map((listing) => (listing ? itemOf(listing) : null)) }, used: 3 * found.length };
    },
  },
  SetStock: {
    requested: 10,
    run: (shop, { quantities }) => ({ data: { inventorySetQuantities: setQuantities(shop, quantities) }, used: 10 }),
  },
  ChangedOrders: {
    requested: 102,
    run(shop, { filter, after }): Result {
      const orders = searchOrders(shop, String(filter), after);
      return { data: { orders }, used: 2 + orders.nodes.length };
    },
  },
  Order: {
    requested: 165,
    run(shop, { id }): Result {
      const order = shop.orders.get(numberOf(String(id)));
      return { data: { order: order ? showOrder(shop, order) : null }, used: 6 };
    },
  },
  MoreLines: ofOrder(80, (shop, order, { after }) => ({ node: { lineItems: linesOf(shop, order, after) } })),
  MoreShipped: ofOrder(80, (shop, order, { after }) => ({
    node: { fulfillmentLineItems: shippedLinesOf(shop, order, after) },
  })),
  Cancel: ofOrder(10, (shop, order, _variables, query) => ({ orderCancel: cancelOrder(shop, order, query) })),
  SuggestRefund: ofOrder(10, () => ({ order: { suggestedRefund: SUGGESTED_REFUND } })),
  Refund: { requested: 20, run: (shop, { input }) => ({ data: { refundCreate: refundOrder(shop, input) }, used: 20 }) },
};

function ofOrder(
  requested: number,
  show: (shop: Shop, order: ShopOrder, variables: Variables, query: string) => unknown,
): Operation {
  return {
    requested,
    run(shop, variables, query): Result {
      const order = shop.orders.get(numberOf(String(variables.id)));
      if (!order) throw new Error(`there is no order ${variables.id}`);
      return { data: show(shop, order, variables, query), used: 10 };
    },
  };
}

function grant({ gate }: Shop, { body }: HttpRequest): Reply {
  const form = new URLSearchParams(body ?? '');
  const isClient = form.get('client_id') === CLIENT.CLIENT_ID && form.get('client_secret') === CLIENT.CLIENT_SECRET;
  const rotates = form.get('grant_type') === 'refresh_token';
  if (
    !isClient ||
    (rotates ? !gate.redeem(form.get('refresh_token'), 0) : form.get('grant_type') !== 'client_credentials')
  ) {
    return { status: 400, json: { error: 'invalid_request', error_description: `Not accepted: ${form}` } };
  }
  const [seconds, refreshToken] = rotates ? [3600, gate.issueRefreshToken()] : [TOKEN_SECONDS];
  return { json: { access_token: gate.issueAccessToken(seconds), expires_in: seconds, refresh_token: refreshToken } };
}

function answer(shop: Shop, { method, url, headers, body }: HttpRequest): Reply {
  const { gate } = shop;
  if (method !== 'POST' || url.pathname !== '/admin/api/2026-10/graphql.json')
    throw new Error('there is no such route');
  if (!gate.accepts(headers['x-shopify-access-token']))
    return { status: 401, json: { errors: '[API] Invalid API key or access token' } };
  const { query, variables } = graphqlRequest.parse(JSON.parse(body ?? ''));
  const name = /^\w+ (\w+)/.exec(query)?.[1] ?? '';
  const operation = OPERATIONS[name];
  if (!operation) throw new Error(`the operation ${name} is not known`);
  if (['SetStock', 'Refund'].includes(name) && !query.includes('@idempotent')) throw new Error(`${name} has no key`);
  const isAdmitted = gate.admit('points', POINTS, operation.requested) === 0;
  const { data, used } = isAdmitted ? operation.run(shop, variables, query) : { data: undefined, used: null };
  if (used !== null) gate.admit('points', POINTS, used - operation.requested);
  const currentlyAvailable = isAdmitted ? Math.floor(gate.available('points', POINTS)) : 0;
  const throttleStatus = { maximumAvailable: POINTS.burst, currentlyAvailable, restoreRate: POINTS.perSecond };
  const errors = isAdmitted ? undefined : [{ message: 'Throttled', extensions: { code: 'THROTTLED' } }];
  return {
    json: {
      data,
      errors,
      extensions: { cost: { requestedQueryCost: operation.requested, actualQueryCost: used, throttleStatus } },
    },
  };
}

/** A listing that a fulfilment service holds has no level at the shop's own location. */
function itemOf({ id, sku, kind, quantity }: ShopListing): unknown {
  const inventoryLevel = kind === 'fulfilled' ? null : { quantities: [{ quantity }] };
  return { id: `gid://shopify/InventoryItem/${id}`, sku: sku ?? '', tracked: kind !== 'untracked', inventoryLevel };
}

function variantPage(shop: Shop, filter: unknown, after: unknown): Page {
  const since = filter ? Date.parse(String(filter).split("'")[1] ?? '') : -Infinity;
  const size = Math.min(50, shop.pageSize);
  const next = shop.listingsAfter(Number(after ?? 0), size + 1, ({ createdAt }) => createdAt >= since);
  const show = (listing: ShopListing): unknown => ({
    displayName: `${listing.title} - Default Title`,
    requiresComponents: false,
    inventoryItem: itemOf(listing),
  });
  return pageOf(next, size, null, ({ id }) => id, show);
}

/** One bad row refuses them all. */
function setQuantities(shop: Shop, given: unknown): unknown {
  const rows = quantityRows
    .parse(given)
    .map((row) => ({ ...row, listing: shop.listings.get(numberOf(row.inventoryItemId)) }));
  const userErrors = rows.flatMap(({ listing, changeFromQuantity: expected }, index) => {
    const error = (code: string, field: string, message: string): object => ({
      code,
      field: ['input', 'quantities', String(index), field],
      message,
    });
    if (!listing || listing.refusal)
      return error('INVALID_INVENTORY_ITEM', 'inventoryItemId', listing?.refusal ?? 'The item could not be found.');
    if (expected === null || expected === listing.quantity) return [];
    return error('CHANGE_FROM_QUANTITY_STALE', 'changeFromQuantity', 'The quantity no longer matches.');
  });
  if (userErrors.length === 0)
    for (const { listing, quantity } of rows) if (listing) shop.setQuantity(listing, quantity);
  return { userErrors };
}
