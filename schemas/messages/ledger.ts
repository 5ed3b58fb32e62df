import { type Infer, variants } from '../../runtime/codec/shape';
import { packedTopic } from '../../runtime/topic';
import { orderMessages } from './ledger-orders';
import { stockMessages } from './ledger-stock';

const message = variants({ ...stockMessages, ...orderMessages });
export type LedgerMessage = Infer<typeof message>;

export const ledgerLive = packedTopic('ledger.live', message, {
  doc: 'Increments, order lines and repairs, keyed by SKU.',
  reader: 'ledger',
});

export const ledgerBulk = packedTopic('ledger.bulk', message, {
  doc: 'Counts, and the SKUs that they create, keyed by SKU. Served when the live inbox is empty.',
  reader: 'ledger',
});
