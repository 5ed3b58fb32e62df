import { z } from 'zod';
import { type Account, defineMarketplace, type Listing } from '../marketplace/marketplace';
import { appSecrets } from '../marketplace/oauth';
import { pushEach } from '../marketplace/push-each';
import { type AllegroContext, cost, openAllegro, settings } from './api';
import { pushOne, search } from './offers';
import { orders } from './orders';
import { reject } from './refunds';

/** Allegro allows 9,000 calls and 2,500 changes a minute, and a minute's rate and burst add up to no more. */
export const allegro = defineMarketplace({
  name: 'allegro',
  settings,
  secrets: appSecrets,
  limits: { calls: { perSecond: 145, burst: 300 }, patches: { perSecond: 41, burst: 40 } },
  open,
});

function open(context: AllegroContext): Account {
  const api = openAllegro(context);
  return {
    pace: {
      pushSize: 10,
      readSize: 50,
      pushesPerSecond: 4.1,
      applyDelayMs: 10_000,
      pullIntervalMs: 10_000,
      orderDelayMs: 30_000,
    },
    async check(): ReturnType<Account['check']> {
      return { account: (await api.http({ path: '/me', cost })).json(z.object({ login: z.string() })).login };
    },
    listings: () => search(api),
    async read(known): Promise<Listing[]> {
      const ids = known.map(({ id }) => id);
      const found: Listing[] = [];
      if (ids.length > 0) for await (const page of search(api, ids)) found.push(...page);
      return found;
    },
    push: (changes) => pushEach(changes, (change) => pushOne(api, change)),
    orders: (cursor) => orders(api, cursor),
    reject: (rejection) => reject(api, rejection),
  };
}
