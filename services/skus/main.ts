import type { Service } from '../../domain/service';
import { relay } from '../../runtime/service';
import { skusBulk, skusLive } from '../../schemas/messages/skus';
import { catalogSkus } from '../../schemas/topics/inbound';
import { openCatalog, skusCreated, skusWaiting } from './catalog';
import { routeRecord } from './records';
import { relocate, TABLES } from './tables';

export const service: Service = {
  name: 'skus',
  relays: [relay(catalogSkus, routeRecord)],
  processor: { inboxes: [skusLive, skusBulk], tables: TABLES, open: openCatalog, relocate },
  metrics: [skusCreated],
  gauges: [skusWaiting],
};
