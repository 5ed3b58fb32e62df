import { added, type Infer, identifier, optional, text, time, variants } from '../../runtime/codec/shape';
import { packedTopic } from '../../runtime/topic';
import { definition } from './definition';
import { terms } from './ledger-stock';

const message = variants({
  /** The ledger has stock for a SKU that it does not know. The answer goes back on the lane that the request names. */
  wantedLive: { sku: identifier },
  wantedInBulk: { sku: identifier },
  described: {
    sku: identifier,
    name: optional(text),
    terms: optional(terms),
    updatedAt: optional(time),
    definition: added(2, optional(definition), null),
  },
});
export type SkusMessage = Infer<typeof message>;

export const skusLive = packedTopic('skus.live', message, {
  doc: 'Catalogue records, and requests for the SKUs that increments and orders name first.',
  reader: 'skus',
});

export const skusBulk = packedTopic('skus.bulk', message, {
  doc: 'Requests for the SKUs that counts name first. Served when the live inbox is empty.',
  reader: 'skus',
});
