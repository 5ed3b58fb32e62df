import { relay } from '../../runtime/service';
import { catalogSkus } from '../../schemas/inbound';
import { skusBulk, skusLive } from '../../schemas/messages/skus';
import type { Service } from '../../schemas/service';
import { openCatalog, relocate, skusCreated, skusWaiting, TABLES } from './catalog';
import { routeRecord } from './records';

export const service: Service = {
  name: 'skus',
  relays: [relay(catalogSkus, routeRecord)],
  processor: { inboxes: [skusLive, skusBulk], tables: TABLES, open: openCatalog, relocate },
  metrics: [skusCreated],
  gauges: [skusWaiting],
};
