import { added, flag, type Infer, identifier, optional, record, text, time, variants } from '../../runtime/codec/shape';
import { origin } from '../../runtime/stages/origin';
import { packedTopic } from '../../runtime/topic';
import { definition } from './definition';
import { terms } from './ledger-stock';

const descriptionFields = {
  sku: identifier,
  name: optional(text),
  terms: optional(terms),
  updatedAt: optional(time),
  /** As the record has it, and so not flattened. */
  definition: added(2, optional(definition), null),
  /** Set by `skus remove`, with nothing else. */
  removed: added(2, flag, false),
};
/** A catalogue record that has passed the checks which need no other record. */
export const description = record('SkuDescription', descriptionFields);
export type Description = Infer<typeof description>;

const message = variants({
  /** The ledger has stock for a SKU that it does not know. The answer goes back on the inbox that the request names. */
  wantedLive: { sku: identifier },
  wantedInBulk: { sku: identifier },
  described: descriptionFields,
  /** Goes on from a SKU's partition to the one that has every definition. The reply is `accepted`, or a dead letter. */
  declared: { description, origin },
  accepted: { description, flattened: optional(definition) },
  /** Something inside a kit or a name has changed. */
  reflattened: { sku: identifier, flattened: optional(definition) },
});
export type SkusMessage = Infer<typeof message>;
export type SkuMessage<T extends SkusMessage['type']> = Extract<SkusMessage, { type: T }>;

export const skusLive = packedTopic('skus.live', message, {
  doc: 'Catalogue records, and requests for the SKUs that increments and orders name first.',
  reader: 'skus',
});

export const skusBulk = packedTopic('skus.bulk', message, {
  doc: 'Requests for the SKUs that counts name first. Served when the live inbox is empty.',
  reader: 'skus',
});
