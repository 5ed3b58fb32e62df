import type { ConnectorSettings } from '../domain/settings';
import { misconfigured } from '../runtime/errors';
import { allegro } from './allegro/allegro';
import { amazon } from './amazon/amazon';
import { ebay } from './ebay/ebay';
import type { Marketplace } from './marketplace/marketplace';
import { settingsOf } from './marketplace/open-account';
import { shopify } from './shopify/shopify';
import { woocommerce } from './woocommerce/woocommerce';

/** The marketplaces that `channels.<name>.connector.marketplace` may name. */
export const MARKETPLACES: readonly Marketplace[] = [shopify, woocommerce, ebay, allegro, amazon];

/** Throws unless the settings name a marketplace, and suit it. */
export function checkConnector(channel: string, settings: ConnectorSettings): Marketplace {
  const marketplace = MARKETPLACES.find(({ name }) => name === settings.marketplace);
  if (!marketplace) {
    const known = MARKETPLACES.map(({ name }) => name).join(', ');
    throw misconfigured(`channels.${channel}.connector.marketplace: "${settings.marketplace}" is not one of ${known}`);
  }
  settingsOf(marketplace, channel, settings);
  return marketplace;
}
