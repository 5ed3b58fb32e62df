import { MINUTE_MS } from '../../schemas/values';
import { type Account, defineMarketplace } from '../marketplace/marketplace';
import { type AmazonContext, LIMITS, openAmazon, secrets, settings } from './api';
import { listings, listingsPath, PAGE_SIZE, read } from './listings';
import { orders, reject } from './orders';
import { listingsFeed, push } from './quantities';

export const amazon = defineMarketplace({ name: 'amazon', settings, secrets, limits: LIMITS, open });

function open(context: AmazonContext): Account {
  const api = openAmazon(context);
  const { sellerId, marketplaceId } = context.settings;
  return {
    pace: {
      pushSize: 5,
      readSize: PAGE_SIZE,
      pushesPerSecond: 1,
      concurrency: 2,
      applyDelayMs: MINUTE_MS,
      // Amazon allows one search in three minutes, and a little is left over for further pages.
      pullIntervalMs: 200_000,
      orderDelayMs: 2 * MINUTE_MS,
    },
    async check(): ReturnType<Account['check']> {
      await api.call('searchListings', { path: listingsPath(api), query: { marketplaceIds: marketplaceId } });
      return { account: `${sellerId}, on the marketplace ${marketplaceId}` };
    },
    listings: () => listings(api),
    newListings: (since) => listings(api, since),
    read: (known) => read(api, known),
    push: (changes) => push(api, changes),
    bulkUpload: listingsFeed(api),
    orders: (cursor) => orders(api, cursor),
    reject: (rejection) => reject(api, rejection),
  };
}
