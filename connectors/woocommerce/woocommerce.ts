import { type Account, defineMarketplace, type Listing } from '../marketplace/marketplace';
import { modifiedAfter, openApi, PAGE_SIZE, secrets, settings, type WooContext } from './api';
import { Holds } from './holds';
import { orders } from './orders';
import { listings, listingsOfProducts, push } from './products';
import { reject } from './rejections';

/** WooCommerce states no limit. Its API shares a server with its buyers, so these are kept low. */
export const woocommerce = defineMarketplace({
  name: 'woocommerce',
  settings,
  secrets,
  limits: { calls: { perSecond: 10, burst: 10 } },
  open,
});

function open(context: WooContext): Account {
  const http = openApi(context);
  const holds = new Holds(http, context.clock);
  return {
    // A batch may have 100 rows, but the shop saves them one by one, and a slow host must answer in time.
    pace: { pushSize: 50, readSize: PAGE_SIZE, pushesPerSecond: 2, concurrency: 2, pullIntervalMs: 10_000 },
    async check(): ReturnType<Account['check']> {
      const { managesStock } = await holds.options();
      const warnings = managesStock ? [] : ['Turn on "Manage stock" in the shop\'s settings, or no quantity is set.'];
      return { account: new URL(context.settings.url).host, warnings };
    },
    listings: () => listings(http, holds),
    newListings: (since) => listings(http, holds, modifiedAfter(since)),
    async read(known): Promise<Listing[]> {
      const products = known.map(({ id, details }) => details ?? id);
      return (await listingsOfProducts(http, holds, products)).filter(({ id }) => known.some((own) => own.id === id));
    },
    push: (changes) => push(http, holds, changes),
    orders: (cursor) => orders(http, holds, cursor),
    reject: (rejection) => reject(http, holds, rejection),
  };
}
