import { shopifyStandIn } from '../../sandbox/stand-in/shopify';
import type { StandIn } from '../../sandbox/stand-in/stand-in';
import { allegroStandIn } from './allegro';
import { amazonStandIn } from './amazon';
import { ebayStandIn } from './ebay';
import { woocommerceStandIn } from './woocommerce';

/** The stand-ins that trade together in test/connector/trading.ts, and that the benchmark loads. */
export const STAND_INS: StandIn[] = [shopifyStandIn, woocommerceStandIn, ebayStandIn, allegroStandIn, amazonStandIn];
