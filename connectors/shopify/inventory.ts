/** A listing is an inventory item at one location. Its quantity is `available`, since `on_hand` includes open orders. */
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Change, Listing, Untaken } from '../marketplace/marketplace';
import { name } from '../shop';
import { type Admin, gid, PAGE_INFO, pageOf, pagesOf } from './admin-api';
import { globalId } from './restocked-returns';

/** A call spends its points at once, so a larger page would keep a zero waiting for longer. */
export const READ_SIZE = 50;
const BUNDLE = 'a bundle';

const ITEM = 'id sku tracked inventoryLevel(locationId: $location) { quantities(names: ["available"]) { quantity } }';
const item = z.object({
  id: globalId,
  sku: name,
  tracked: z.boolean(),
  inventoryLevel: z.object({ quantities: z.tuple([z.object({ quantity: z.int() })]) }).nullable(),
});

const LISTINGS = {
  query: `query Listings($location: ID!, $filter: String, $after: String) {
    productVariants(first: ${READ_SIZE}, query: $filter, after: $after) {
      ${PAGE_INFO} nodes { displayName requiresComponents inventoryItem { ${ITEM} } }
    }
  }`,
  points: 2 + 4 * READ_SIZE,
  data: z.object({
    productVariants: pageOf(
      z.object({ displayName: z.string(), requiresComponents: z.boolean(), inventoryItem: item }),
    ),
  }),
};

const LEVELS = {
  query: `query Levels($items: [ID!]!, $location: ID!) { nodes(ids: $items) { ... on InventoryItem { ${ITEM} } } }`,
  points: 3 * READ_SIZE,
  data: z.object({ nodes: z.array(item.nullable()) }),
};

const userError = z.object({ code: z.string().nullable(), field: z.array(z.string()).nullable(), message: z.string() });
const SET_STOCK = {
  query: `mutation SetStock($key: String!, $quantities: [InventoryQuantityInput!]!) {
    inventorySetQuantities(input: { name: "available", reason: "correction", quantities: $quantities }) @idempotent(key: $key) {
      userErrors { code field message }
    }
  }`,
  points: 10,
  data: z.object({ inventorySetQuantities: z.object({ userErrors: z.array(userError) }) }),
};

export async function* listings(admin: Admin, location: string, filter: string | null): AsyncIterable<Listing[]> {
  for await (const variants of pagesOf(
    async (after) => (await admin(LISTINGS, { location, filter, after })).productVariants,
  )) {
    yield variants.map((variant) => ({
      ...listingOf(variant.inventoryItem, variant.requiresComponents),
      title: variant.displayName.replace(/ - Default Title$/, ''),
    }));
  }
}

export async function read(admin: Admin, location: string, known: readonly Listing[]): Promise<Listing[]> {
  const { nodes } = await admin(LEVELS, { location, items: known.map(({ id }) => gid('InventoryItem', id)) });
  return nodes.flatMap((node, index) => (node ? listingOf(node, known[index]?.leaveAlone === BUNDLE) : []));
}

export async function push(admin: Admin, locationId: string, changes: readonly Change[]): Promise<Untaken[]> {
  const quantities = changes.map(({ listing, quantity }) => ({
    inventoryItemId: gid('InventoryItem', listing.id),
    locationId,
    quantity,
    changeFromQuantity: listing.quantity,
  }));
  // `changeFromQuantity` is what makes a repeat harmless, so each call can have a key of its own.
  const { userErrors } = (await admin(SET_STOCK, { key: randomUUID(), quantities })).inventorySetQuantities;
  if (userErrors.length === 0) return [];
  // A row's `field` is as ["input", "quantities", "3", "changeFromQuantity"].
  const byRow = new Map(userErrors.map((error) => [Number(error.field?.[2]), error]));
  if (byRow.has(Number.NaN)) throw new Error(userErrors.map(({ message }) => message).join('; '));
  return changes.map(({ listing: { id } }, index) => {
    const error = byRow.get(index);
    if (!error) return { id, kind: 'untried', reason: 'another row was refused' };
    return { id, kind: error.code === 'CHANGE_FROM_QUANTITY_STALE' ? 'stale' : 'refused', reason: error.message };
  });
}

function listingOf({ id, sku, tracked, inventoryLevel }: z.infer<typeof item>, isBundle: boolean): Listing {
  const listing = { id, sku, quantity: inventoryLevel?.quantities[0].quantity ?? 0 };
  if (isBundle) return { ...listing, leaveAlone: BUNDLE };
  if (!tracked) return { ...listing, leaveAlone: 'untracked' };
  return inventoryLevel ? listing : { ...listing, leaveAlone: 'stocked at another location' };
}
