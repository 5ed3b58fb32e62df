import { z } from 'zod';
import { formatTime } from '../../runtime/wire/time';
import type { Listing } from '../marketplace/marketplace';
import { time } from '../shop';
import type { Amazon } from './api';

export const PAGE_SIZE = 20;
const MOST_IN_A_SEARCH = 1000;
const includedData = 'summaries,fulfillmentAvailability';

const item = z.object({
  sku: z.string(),
  summaries: z.array(z.object({ itemName: z.string().nullish(), createdDate: time })).default([]),
  fulfillmentAvailability: z
    .array(z.object({ fulfillmentChannelCode: z.string(), quantity: z.int().optional() }))
    .default([]),
});
type Item = z.infer<typeof item>;
const itemPage = z.object({
  items: z.array(item),
  pagination: z.object({ nextToken: z.string().optional() }).optional(),
});

export function listingsPath({ settings }: Amazon, sku?: string): string {
  return `/listings/2021-08-01/items/${settings.sellerId}${sku === undefined ? '' : `/${encodeURIComponent(sku)}`}`;
}

/** A search stops silently at 1,000 listings, so the next one starts just before the last that it gave. */
export async function* listings(amazon: Amazon, since?: number): AsyncIterable<Listing[]> {
  for (let after = since; ; ) {
    const createdAfter = after === undefined ? undefined : formatTime(after);
    let [count, reached] = [0, -Infinity];
    for await (const items of search(amazon, { sortBy: 'createdDate', sortOrder: 'ASC', createdAfter })) {
      count += items.length;
      reached = Math.max(reached, ...items.flatMap(({ summaries }) => summaries.map((each) => each.createdDate - 1)));
      yield items.map(listingOf);
    }
    if (count < MOST_IN_A_SEARCH) return;
    if (reached <= (after ?? -Infinity)) {
      throw new Error(`${MOST_IN_A_SEARCH} listings were made at one instant, and Amazon cannot page past them`);
    }
    after = reached;
  }
}

/** A search takes its SKUs as a list with commas, so a SKU that has one is asked for alone. */
export async function read(amazon: Amazon, known: readonly Listing[]): Promise<Listing[]> {
  const skus = known.map(({ id }) => id);
  const identifiers = skus.filter((sku) => !sku.includes(',')).join();
  const found: Item[] = [];
  if (identifiers)
    for await (const items of search(amazon, { identifiers, identifiersType: 'SKU' })) found.push(...items);
  for (const sku of skus.filter((each) => each.includes(','))) {
    const query = { marketplaceIds: amazon.settings.marketplaceId, includedData };
    const answer = await amazon.call('getListing', { path: listingsPath(amazon, sku), query, allow: [404] });
    if (answer.status !== 404) found.push(answer.json(item));
  }
  return found.map(listingOf);
}

async function* search(amazon: Amazon, filter: Record<string, string | undefined>): AsyncIterable<Item[]> {
  const { marketplaceId: marketplaceIds } = amazon.settings;
  let pageToken: string | undefined;
  do {
    const query = { marketplaceIds, includedData, pageSize: PAGE_SIZE, ...filter, pageToken };
    const page = (await amazon.call('searchListings', { path: listingsPath(amazon), query })).json(itemPage);
    yield page.items;
    pageToken = page.pagination?.nextToken;
  } while (pageToken);
}

function listingOf({ sku, summaries, fulfillmentAvailability: channels }: Item): Listing {
  const leaveAlone = reasonToLeave(channels.map(({ fulfillmentChannelCode }) => fulfillmentChannelCode));
  return { id: sku, sku, title: summaries[0]?.itemName ?? undefined, quantity: channels[0]?.quantity ?? 0, leaveAlone };
}

/** Amazon would accept a quantity for any of these, and make it an offer that the seller ships. */
function reasonToLeave(codes: readonly string[]): string | undefined {
  if (codes.some((code) => code.startsWith('AMAZON'))) return 'fulfilled by Amazon';
  if (codes.length === 0) return 'has no quantity';
  return codes.every((code) => code === 'DEFAULT') ? undefined : 'stocked by location';
}
