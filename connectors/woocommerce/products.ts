import { z } from 'zod';
import { groupBy } from '../../runtime/collections';
import type { Http, Request } from '../marketplace/http';
import type { Change, Listing, Untaken } from '../marketplace/marketplace';
import { pushEach } from '../marketplace/push-each';
import { name } from '../shop';
import { allOf, cost, pagesOf, shopError } from './api';
import type { Holds } from './holds';

const _fields = 'id,parent_id,type,name,sku,manage_stock,stock_quantity';

/** A variation with no SKU shows its parent's, and one with no stock of its own may share its parent's. */
const product = z.object({
  id: z.int(),
  parent_id: z.int(),
  type: z.string(),
  name: z.string(),
  sku: name,
  manage_stock: z.union([z.boolean(), z.literal('parent')]),
  stock_quantity: z.number().nullable(),
});
type Product = z.infer<typeof product>;
const products = z.array(product);

const updated = z.object({ id: z.int(), stock_quantity: z.number().nullish(), error: shopError.optional() });

/** A variation's `details` are its parent's id. */
export async function* listings(http: Http, holds: Holds, filter: Request['query'] = {}): AsyncIterable<Listing[]> {
  // Holds are read first, so that an order that is paid in between makes a listing seem lower, and never higher.
  await holds.refresh();
  for await (const { rows } of pagesOf(http, '/products', { ...filter, _fields })) {
    const page = products.parse(rows);
    // Plugins add types of their own, such as `variable-subscription`.
    const parents = page.flatMap(({ id, type }) => (type.includes('variable') ? [id] : []));
    const variations = parents.length > 0 ? await allOf(http, '/variations', { parent: parents.join(), _fields }) : [];
    const byParent = groupBy(products.parse(variations), ({ parent_id }) => parent_id);
    const found = page.flatMap((parent) => listingsOf(parent, byParent.get(parent.id) ?? []));
    yield found.map((listing) => ({ ...listing, quantity: listing.quantity - holds.unitsOf(listing) }));
  }
}

/** The listings of these products and of their variations. */
export async function listingsOfProducts(http: Http, holds: Holds, ids: readonly string[]): Promise<Listing[]> {
  const found: Listing[] = [];
  if (ids.length === 0) return found;
  for await (const page of listings(http, holds, { include: [...new Set(ids)].join() })) found.push(...page);
  return found;
}

/** A quantity can be set only if the orders that lower it, and no others, name its SKU. */
function listingsOf(parent: Product, variations: readonly Product[]): Listing[] {
  const listingOf = ({ id, sku, manage_stock, stock_quantity }: Product, unfit: string | false): Listing => ({
    id: String(id),
    sku,
    quantity: Math.floor(stock_quantity ?? 0),
    title: parent.name,
    leaveAlone: manage_stock ? unfit || undefined : 'untracked',
  });
  const sharesSku = ({ sku }: Product): boolean => sku !== null && sku === parent.sku;
  const isMixed = variations.some((each) => (each.manage_stock === 'parent') !== (each.sku === parent.sku));
  const own = variations
    .filter(({ manage_stock }) => manage_stock !== 'parent')
    .map((variation) => ({
      ...listingOf(variation, sharesSku(variation) && 'a variation with no SKU of its own'),
      title: [parent.name, variation.name].filter(Boolean).join(', '),
      details: String(parent.id),
    }));
  if (variations.length > 0 && !parent.manage_stock) return own;
  return [listingOf(parent, isMixed && "its variations' SKUs do not match the stock that they share"), ...own];
}

export async function push(http: Http, holds: Holds, changes: readonly Change[]): Promise<Untaken[]> {
  const before = changes.map(({ listing }) => holds.unitsOf(listing));
  // An order that has been paid since is no longer held, and one that is new is a sale that the push must not undo.
  if (before.some(Boolean)) await holds.refresh();
  const withHolds = changes.map(({ listing, quantity }, index) => ({
    listing,
    quantity: quantity + Math.min(before[index] ?? 0, holds.unitsOf(listing)),
  }));
  const answers = new Map(
    [...groupBy(withHolds, ({ listing }) => listing.details)].map(([parent, batch]) => {
      const rows = batch.map(({ listing, quantity }) => ({ id: Number(listing.id), stock_quantity: quantity }));
      return [parent, update(http, parent, rows)];
    }),
  );
  return pushEach(withHolds, async ({ listing: { id, details }, quantity }) => {
    const row = (await answers.get(details))?.find((each) => String(each.id) === id);
    // A product whose stock is not managed gives no error.
    if (row?.stock_quantity === quantity) return [];
    return [{ id, kind: 'refused', reason: row?.error?.message ?? 'the shop did not take the quantity' }];
  });
}

/** Takes units off a listing's quantity as it is then. It may go below zero. */
export async function lower(http: Http, { id, details }: Listing, units: number): Promise<void> {
  await update(http, details, [{ id: Number(id), inventory_delta: -units }]);
}

async function update(http: Http, parent: string | undefined, rows: object[]): Promise<z.infer<typeof updated>[]> {
  const path = parent === undefined ? '/products/batch' : `/products/${parent}/variations/batch`;
  return (await http({ path, json: { update: rows }, cost })).json(z.object({ update: z.array(updated) })).update;
}
