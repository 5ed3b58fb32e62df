import { shopifyStandIn } from '../../sandbox/stand-in/shopify';
import { conformance } from './conformance';

conformance(shopifyStandIn);
