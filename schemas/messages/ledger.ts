import { type Infer, text, variants } from '../../runtime/codec/shape';
import { packedTopic } from '../../runtime/topic';
import { deliveryMessages } from './ledger-deliveries';
import { feedMessages } from './ledger-feeds';
import { kitMessages } from './ledger-kits';
import { lineMessages } from './ledger-lines';
import { nameMessages } from './ledger-names';
import { orderMessages } from './ledger-orders';
import { snapshotScope, stockMessages } from './ledger-stock';

const message = variants({
  ...stockMessages,
  ...orderMessages,
  /** Takes a snapshot's counts back. The reply is `undone`. */
  undoSnapshot: { ...snapshotScope, by: text, reason: text },
  ...feedMessages,
  ...kitMessages,
  ...nameMessages,
  ...lineMessages,
  ...deliveryMessages,
});
export type LedgerMessage = Infer<typeof message>;
export type UndoSnapshot = Extract<LedgerMessage, { type: 'undoSnapshot' }>;

export const ledgerLive = packedTopic('ledger.live', message, {
  doc: 'Increments, order lines and repairs, keyed by SKU.',
  reader: 'ledger',
});

export const ledgerBulk = packedTopic('ledger.bulk', message, {
  doc: 'Counts, and the SKUs that they create, keyed by SKU. Served when the live inbox is empty.',
  reader: 'ledger',
});
