import { z } from 'zod';
import { formatTime } from '../../runtime/wire/time';
import { type Account, defineMarketplace, type Listing, type OrderPage } from '../marketplace/marketplace';
import { type Admin, gid, openAdmin, type ShopifyContext, secrets, settings } from './admin-api';
import { listings, push, READ_SIZE, read } from './inventory';
import { OrderSearch } from './order-search';
import { reject } from './rejections';
import { globalId } from './restocked-returns';

const NEEDED_SCOPES = ['read_products', 'read_locations', 'write_inventory', 'write_orders'];

const place = z.object({ id: globalId, name: z.string() });
const SHOP = {
  query: `query Shop {
    shop { name }
    currentAppInstallation { accessScopes { handle } }
    locations(first: 250) { nodes { id name } }
  }`,
  points: 256,
  data: z.object({
    shop: z.object({ name: z.string() }),
    currentAppInstallation: z.object({ accessScopes: z.array(z.object({ handle: z.string() })) }),
    locations: z.object({ nodes: z.array(place) }),
  }),
};

type ShopFacts = Readonly<{ name: string; scopes: string[]; location: z.infer<typeof place>; others: string[] }>;

/** The limit is that of the smallest plan. Each answer gives the shop's own. */
export const shopify = defineMarketplace({
  name: 'shopify',
  settings,
  secrets,
  limits: { points: { perSecond: 100, burst: 1000 } },
  open,
});

function open(context: ShopifyContext): Account {
  const { admin, date } = openAdmin(context);
  const search = new OrderSearch(admin, date);
  let asked: Promise<ShopFacts> | null = null;
  const facts = (): Promise<ShopFacts> =>
    (asked ??= askShop(admin, context.settings.location).catch((error) => {
      asked = null;
      throw error;
    }));
  const location = async (): Promise<string> => gid('Location', (await facts()).location.id);

  return {
    pace: {
      pushSize: 250,
      readSize: READ_SIZE,
      pushesPerSecond: 10,
      comparesAndSets: true,
      pullIntervalMs: 10_000,
      orderDelayMs: 30_000,
    },
    check: async () => describe(await facts()),
    async *listings(): AsyncIterable<Listing[]> {
      yield* listings(admin, await location(), null);
    },
    async *newListings(since): AsyncIterable<Listing[]> {
      yield* listings(admin, await location(), `updated_at:>='${formatTime(since)}'`);
    },
    read: async (known) => read(admin, await location(), known),
    push: async (changes) => push(admin, await location(), changes),
    async *orders(cursor): AsyncIterable<OrderPage> {
      const { scopes } = await facts();
      yield* search.pages(cursor, {
        withEmail: grants(scopes, 'read_customers'),
        withReturns: grants(scopes, 'read_returns'),
      });
    },
    reject: (rejection) => reject(admin, context.memory, rejection),
  };
}

async function askShop(admin: Admin, wanted: string | undefined): Promise<ShopFacts> {
  const { shop, currentAppInstallation, locations } = await admin(SHOP);
  const names = (places: readonly z.infer<typeof place>[]): string[] => places.map(({ id, name }) => `${id} (${name})`);
  const [location, ...alike] = locations.nodes.filter(({ id }) => id === (wanted ?? id));
  if (!location || alike.length > 0) {
    throw new Error(
      `set connector.location to the one whose quantities Stockline sets: ${names(locations.nodes).join(', ')}`,
    );
  }
  const scopes = currentAppInstallation.accessScopes.map(({ handle }) => handle);
  return { name: shop.name, scopes, location, others: names(locations.nodes.filter((other) => other !== location)) };
}

function describe({ name, scopes, location, others }: ShopFacts): Awaited<ReturnType<Account['check']>> {
  const warnings = NEEDED_SCOPES.filter((scope) => !grants(scopes, scope)).map(
    (scope) => `The app needs the scope ${scope}.`,
  );
  if (!grants(scopes, 'read_returns'))
    warnings.push('Without the scope read_returns, a return is booked only if its refund restocks.');
  if (others.length > 0)
    warnings.push(`Shopify can also sell what it counts at ${others.join(', ')}, which Stockline does not set.`);
  return { account: `${name}, at ${location.name}`, warnings };
}

/** Leave to write includes leave to read. */
function grants(scopes: readonly string[], scope: string): boolean {
  return scopes.includes(scope) || scopes.includes(scope.replace('read_', 'write_'));
}
