import { type Variables, variableName } from '../../runtime/hosting/variables';
import { systemClock } from '../../runtime/time/clock';
import { serveStandIn } from '../../sandbox/stand-in/serve';
import { Shop } from '../../sandbox/stand-in/shop';
import { shopifyStandIn } from '../../sandbox/stand-in/shopify';

export const SHOP_CHANNEL = 'shopify';
const SHIP_AFTER_MS = 15_000;

export type WebShop = Readonly<{
  connector: object;
  variables: Variables;
  /** A buyer takes one unit, if the shop shows any, and orders that have waited are shipped. True if it sold. */
  trade(sku: string): boolean;
  close(): void;
}>;

/** A stand-in for Shopify on the loopback address, which the real connector logs in to. */
export async function openWebShop(skus: readonly string[]): Promise<WebShop> {
  const { marketplace, traits, settings, secrets } = shopifyStandIn;
  const shop = new Shop(traits, systemClock);
  const listings = new Map(skus.map((sku) => [sku, shop.list(sku, 200)]));
  const { url, close } = await serveStandIn(shopifyStandIn, shop);
  const variables = Object.entries(secrets(shop)).map(([name, value]) => [
    variableName(marketplace.name, name, SHOP_CHANNEL),
    value,
  ]);
  return {
    connector: { marketplace: marketplace.name, mode: 'live', pullSeconds: 2, ...settings(url) },
    variables: Object.fromEntries(variables),
    trade(sku): boolean {
      for (const order of shop.orders.values()) {
        if (order.status === 'paid' && order.placedAt < shop.now() - SHIP_AFTER_MS) shop.ship(order);
      }
      const listing = listings.get(sku);
      return Boolean(listing && shop.sell([[listing, 1]]));
    },
    close,
  };
}
