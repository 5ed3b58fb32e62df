import { demo } from './demo/demo';
import type { Marketplace } from './marketplace/marketplace';

/** The marketplaces that `channels.<name>.connector.marketplace` may name. */
export const MARKETPLACES: readonly Marketplace[] = [demo];
