import {
  decimal,
  described,
  type Infer,
  identifier,
  oneOf,
  optional,
  record,
  text,
  time,
} from '../../runtime/codec/shape';
import type { Topic } from '../../runtime/topic';
import { DAY_MS, stockChannel } from '../values';
import { ENTRY_CAUSE, ENTRY_TYPE } from './ledger-entry';

export const MOVEMENTS = [
  'counted',
  'received',
  'shipped',
  'returned',
  'picked',
  'transferred',
  'adjusted',
  'writtenOff',
  'catalogue',
] as const;

const publishedEntry = record('LedgerEntry', {
  id: described(
    'The same whenever the entry is sent again, even after a restore. Keep one row for each id.',
    identifier,
  ),
  sku: identifier,
  warehouse: identifier,
  channel: stockChannel,
  type: ENTRY_TYPE,
  onHandChange: described('Signed units, with up to three decimals. A position has the sum of these on hand.', decimal),
  reservedChange: described('The same for what is reserved.', decimal),
  movement: described('Why on hand changed, if it did.', optional(oneOf(...MOVEMENTS))),
  cause: ENTRY_CAUSE,
  reference: described('The event, snapshot, order, lot, delivery or person behind it.', optional(text)),
  reason: optional(text),
  occurredAt: time,
  bookedAt: time,
});
export type PublishedEntry = Infer<typeof publishedEntry>;

export const ledgerEntries: Topic<PublishedEntry> = {
  name: 'ledger.entries',
  doc: 'Every entry of the ledger, while `publishEntries` is set. A crash may repeat one, with the same id.',
  partitions: 'fixed',
  config: { 'retention.ms': String(30 * DAY_MS) },
  reader: null,
  shape: publishedEntry,
  key: (entry) => entry.sku,
};

/** What writes that topic. It runs in the changelog's processes, as a consumer group of its own. */
export const ENTRIES_PUBLISHER = 'changelog-entries';
