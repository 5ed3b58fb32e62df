import { z } from 'zod';
import type { HttpRequest } from '../../connectors/marketplace/transport';
import { woocommerce } from '../../connectors/woocommerce/woocommerce';
import type { Shop, ShopListing, ShopOrder } from '../../sandbox/stand-in/shop';
import type { Reply, StandIn } from '../../sandbox/stand-in/stand-in';

const LOGIN = { CONSUMER_KEY: 'ck_stand_in_key', CONSUMER_SECRET: 'cs_stand_in_secret' };
/** WooCommerce has no limit, so this is a host's. */
const CALLS = { perSecond: 10, burst: 20 };
const PRICE = 5;

/** The orders that a buyer placed at the checkout, which a test adds here. The others are as if staff had entered them. */
export const fromCheckout = new WeakSet<ShopOrder>();

// WooCommerce describes its routes only when it runs, so the requests' shapes are written out from that.
const ids = z.string().transform((text) => text.split(','));
const search = z.strictObject({
  _fields: ids.optional(),
  per_page: z.coerce.number().min(1).max(100).default(10),
  offset: z.coerce.number().min(0).default(0),
  orderby: z.literal('id').optional(),
  order: z.literal('asc').optional(),
  include: ids.optional(),
  status: ids.optional(),
  created_via: ids.optional(),
  modified_after: z
    .string()
    .regex(/^[\d-]{10}T[\d:]{8}$/)
    .transform((text) => Date.parse(`${text}Z`))
    .default(-Infinity),
  dates_are_gmt: z.literal('true').optional(),
});
type Search = z.infer<typeof search>;
const row = z.strictObject({ id: z.int(), stock_quantity: z.int().optional(), inventory_delta: z.int().optional() });
const batch = z.strictObject({ update: z.array(row).max(100) });
const refund = z.strictObject({
  amount: z.string(),
  reason: z.string(),
  api_refund: z.literal(true),
  api_restock: z.literal(false),
  line_items: z.array(
    z.strictObject({ id: z.int(), quantity: z.int(), refund_total: z.number(), refund_tax: z.tuple([]) }),
  ),
});

/** It has simple products only. Variations, taxes and the bin are in the recordings of a real shop. */
export const woocommerceStandIn: StandIn = {
  marketplace: woocommerce,
  traits: {
    kinds: ['untracked'],
    sharedSkus: false,
    blankSkus: true,
    deductsWhen: 'paid',
    restocksOnCancel: true,
    mergesOrders: false,
    rejects: 'lines',
  },
  settings: (url) => ({ url }),
  secrets: () => LOGIN,
  serve: (shop) => (request) => answer(shop, request),
};

const failure = (status: number, code: string, message: string): Reply => ({
  status,
  json: { code, message, data: { status } },
});

function answer(shop: Shop, { method, url, headers, body }: HttpRequest): Reply {
  if (headers.authorization !== `Basic ${btoa(`${LOGIN.CONSUMER_KEY}:${LOGIN.CONSUMER_SECRET}`)}`) {
    return failure(401, 'woocommerce_rest_cannot_view', 'Sorry, you cannot list resources.');
  }
  if (shop.gate.admit('calls', CALLS)) return { status: 429, body: '<h1>Too Many Requests</h1>' };
  const query = search.parse(Object.fromEntries(url.searchParams));
  const path = url.pathname.replace('/wp-json/wc/v3', '');
  const [id] = /\d+/.exec(path) ?? [];
  const order = shop.orders.get(id);
  if (id && !order) return failure(404, 'woocommerce_rest_shop_order_invalid_id', 'Invalid ID.');
  switch (`${method} ${path.replace(/\d+/, 'N')}`) {
    case 'GET /settings/products':
      return {
        json: [
          { id: 'woocommerce_manage_stock', value: 'yes' },
          { id: 'woocommerce_hold_stock_minutes', value: '60' },
        ],
      };
    case 'GET /products':
      return pageOf(shop, query, findProducts(shop, query), productOf);
    case 'POST /products/batch':
      return { json: { update: batch.parse(JSON.parse(body)).update.map((each) => update(shop, each)) } };
    case 'GET /orders':
      return pageOf(shop, query, findOrders(shop, query), (each) => orderOf(shop, each));
    case 'GET /orders/N':
      return { json: orderOf(shop, order) };
    case 'PUT /orders/N':
      z.strictObject({ status: z.literal('cancelled') }).parse(JSON.parse(body));
      shop.cancelThroughApi(order);
      return { json: orderOf(shop, order) };
    case 'GET /orders/N/refunds':
      return pageOf(shop, query, refundsOf(shop, order), (each) => each);
    case 'POST /orders/N/refunds':
      return makeRefund(shop, order, refund.parse(JSON.parse(body)));
  }
  throw new Error('there is no such route');
}

function pageOf<T>(shop: Shop, { offset, per_page, _fields }: Search, all: T[], show: (item: T) => object): Reply {
  const json = all
    .slice(offset, offset + Math.min(per_page, shop.pageSize))
    .map((item) => Object.fromEntries(Object.entries(show(item)).filter(([key]) => _fields?.includes(key) ?? true)));
  return { json, headers: { 'x-wp-total': String(all.length) } };
}

/** Times are whole seconds, and the test is "later than". */
const isModified = ({ updatedAt }, query: Search) => Math.floor(updatedAt / 1000) * 1000 > query.modified_after;
const gmt = (time: number | null) => (time === null ? null : new Date(time).toISOString().slice(0, 19));

function findProducts(shop: Shop, query: Search): ShopListing[] {
  const named = query.include?.toSorted((a, b) => Number(a) - Number(b)).flatMap((id) => shop.listings.get(id) ?? []);
  return (named ?? [...shop.listings.values()]).filter((listing) => isModified(listing, query));
}

function productOf({ id, sku, title, kind, quantity }: ShopListing) {
  const stock = { manage_stock: kind === 'stocked', stock_quantity: kind === 'stocked' ? quantity : null };
  return { id: Number(id), parent_id: 0, type: 'simple', name: title, sku: sku ?? '', ...stock };
}

function update(shop: Shop, { id, stock_quantity, inventory_delta }: z.infer<typeof row>) {
  const listing = shop.listings.get(String(id));
  if (!listing || listing.refusal) {
    return { id, error: { code: 'woocommerce_rest_product_invalid_id', message: listing?.refusal ?? 'Invalid ID.' } };
  }
  shop.setQuantity(listing, stock_quantity ?? listing.quantity + inventory_delta);
  return productOf(listing);
}

function statusOf({ status, lines }: ShopOrder): string {
  if (status === 'paid' && lines.every(({ quantity, refunded }) => refunded >= quantity)) return 'refunded';
  return { paid: 'processing', shipped: 'completed' }[status] ?? status;
}

function findOrders(shop: Shop, { status = ['any'], created_via, ...query }: Search): ShopOrder[] {
  return [...shop.orders.values()].filter(
    (order) =>
      isModified(order, query) &&
      (status.includes('any') || status.includes(statusOf(order))) &&
      (!created_via || fromCheckout.has(order)),
  );
}

function orderOf(shop: Shop, order: ShopOrder) {
  const money = (units: number) => (units * PRICE).toFixed(2);
  return {
    id: Number(order.id),
    number: order.id,
    status: statusOf(order),
    created_via: fromCheckout.has(order) ? 'store-api' : 'admin',
    total: money(order.lines.reduce((units, { quantity }) => units + quantity, 0)),
    date_created_gmt: gmt(order.placedAt),
    date_modified_gmt: gmt(order.updatedAt),
    date_paid_gmt: gmt(order.paidAt),
    date_completed_gmt: gmt(order.shippedAt),
    billing: { email: `buyer-${order.id}@example.com` },
    line_items: order.lines.map(({ id, listing, quantity }) => ({
      ...{ id: Number(id), product_id: Number(listing.id), variation_id: 0, sku: listing.sku ?? '', quantity },
      ...{ total: money(quantity), taxes: [], meta_data: [] },
    })),
    shipping_lines: [],
    fee_lines: [],
    refunds: refundsOf(shop, order).map(({ id, reason, amount }) => ({ id, reason, total: `-${amount}` })),
  };
}

function refundsOf(shop: Shop, order: ShopOrder) {
  return shop.refunds
    .filter(({ orderId, reference }) => orderId === order.id && reference)
    .map(({ lineId, quantity, reference }, index) => ({
      id: index + 1,
      amount: (quantity * PRICE).toFixed(2),
      reason: reference,
      refunded_payment: true,
      line_items: [{ quantity: -quantity, meta_data: [{ key: '_refunded_item_id', value: lineId }] }],
    }));
}

/** The same refund sent twice is made twice. */
function makeRefund(shop: Shop, order: ShopOrder, { amount, reason, line_items }: z.infer<typeof refund>): Reply {
  if (order.paidAt === null) return failure(500, 'woocommerce_rest_cannot_create_order_refund', 'There is no payment.');
  for (const { id, quantity } of line_items) {
    if (Number(amount) !== quantity * PRICE) throw new Error(`${amount} is not what ${quantity} units cost`);
    const line = order.lines.find((each) => each.id === String(id));
    shop.refund(order, line, quantity, reason);
  }
  return { status: 201, json: refundsOf(shop, order).at(-1) };
}
