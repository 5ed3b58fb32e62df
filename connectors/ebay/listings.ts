import { z } from 'zod';
import { formatTime } from '../../runtime/wire/time';
import { DAY_MS } from '../../schemas/values';
import type { Listing } from '../marketplace/marketplace';
import { name } from '../shop';
import { type Ebay, pagesOf } from './api';
import { integer, repeated } from './xml';

const PAGE_SIZE = 200;
const NO_SUCH_ITEM = '17';
/** eBay searches at most 120 days. A fixed-price listing renews every month, so each one ends within them. */
const SEARCH_MS = 118 * DAY_MS;

const stock = z.object({
  SKU: name,
  Quantity: integer.default(0),
  SellingStatus: z.object({ QuantitySold: integer.default(0), ListingStatus: z.string().optional() }).optional(),
});
const item = stock.extend({
  ItemID: z.string(),
  Title: z.string().optional(),
  ListingType: z.string(),
  Variations: z.object({ Variation: repeated(stock.extend({ SKU: z.string().optional() })) }).optional(),
});
const itemPage = z.object({ ItemArray: z.object({ Item: repeated(item) }).optional() });

/** A listing's id is its item's, and for a variation also a slash and its SKU. */
export function partsOf(id: string): Readonly<{ ItemID: string; SKU?: string }> {
  const slash = id.indexOf('/');
  return slash < 0 ? { ItemID: id } : { ItemID: id.slice(0, slash), SKU: id.slice(slash + 1) };
}

export async function* search(ebay: Ebay, filter: Record<string, unknown>): AsyncIterable<Listing[]> {
  const now = ebay.now();
  const ending = { EndTimeFrom: formatTime(now - DAY_MS), EndTimeTo: formatTime(now + SEARCH_MS) };
  const window = 'StartTimeFrom' in filter ? {} : ending;
  const request = { GranularityLevel: 'Fine', IncludeVariations: true, ...window, ...filter };
  for await (const { body } of pagesOf(ebay, 'GetSellerList', request, PAGE_SIZE)) {
    yield itemPage.parse(body).ItemArray?.Item.flatMap(listingsOf) ?? [];
  }
}

/** Calls are scarce, so one search by SKU finds what it can. It does not look at the SKUs of variations. */
export async function read(ebay: Ebay, known: readonly Listing[]): Promise<Listing[]> {
  const found = new Map<string, Listing>();
  const skus = known.flatMap(({ id, sku }) => (sku && partsOf(id).SKU === undefined ? [sku] : []));
  if (skus.length > 1) {
    for await (const page of search(ebay, { SKUArray: { SKU: [...new Set(skus)] } })) {
      for (const listing of page) found.set(listing.id, listing);
    }
  }
  for (const ItemID of new Set(known.flatMap(({ id }) => (found.has(id) ? [] : [partsOf(id).ItemID])))) {
    const { body, errors, reason } = await ebay.attempt('GetItem', { ItemID });
    if (errors.includes(NO_SUCH_ITEM)) continue;
    if (errors.length > 0) throw new Error(`GetItem: ${reason}`);
    for (const listing of listingsOf(z.object({ Item: item }).parse(body).Item)) found.set(listing.id, listing);
  }
  return known.flatMap(({ id }) => found.get(id) ?? []);
}

function listingsOf(given: z.infer<typeof item>): Listing[] {
  const { ItemID, Title: title, Variations } = given;
  const leaveAlone = reasonToLeave(given);
  const listing = (id: string, { SKU, Quantity, SellingStatus }: Partial<z.infer<typeof stock>>): Listing => {
    // eBay's quantity includes the units that have been sold.
    const quantity = Math.max(0, (Quantity ?? 0) - (SellingStatus?.QuantitySold ?? 0));
    return { id, sku: SKU ?? null, title, quantity, leaveAlone };
  };
  if (!Variations?.Variation.length) return [listing(ItemID, given)];
  return Variations.Variation.map((each, index) => listing(`${ItemID}/${each.SKU ?? `#${index}`}`, each));
}

function reasonToLeave({ ListingType, SellingStatus }: z.infer<typeof item>): string | undefined {
  if (ListingType === 'Chinese') return 'auction';
  if (!ListingType.includes('FixedPrice')) return 'not a fixed-price listing';
  return SellingStatus?.ListingStatus === 'Active' ? undefined : 'ended';
}
