import { type Infer, identifier, oneOf, optional, quantity, record, text, time } from '../../runtime/codec/shape';
import { packedTopic } from '../../runtime/topic';

/** A NOTE moves nothing. It explains, for instance, a count that was discarded. */
export const ENTRY_TYPE = oneOf('RESTOCK', 'RETURN', 'ADJUST', 'RESERVE', 'RELEASE', 'FULFILL', 'NOTE');
export const ENTRY_CAUSE = oneOf('count', 'increment', 'order', 'auction', 'repair', 'catalog', 'delivery');

const ledgerEntry = record('LedgerEntry', {
  sku: identifier,
  warehouse: identifier,
  channel: optional(identifier),
  type: ENTRY_TYPE,
  quantity,
  cause: ENTRY_CAUSE,
  /** The event id, snapshot id, `channel/orderId`, lot id or person behind it. */
  reference: optional(text),
  reason: optional(text),
  occurredAt: time,
  bookedAt: time,
});
export type LedgerEntry = Infer<typeof ledgerEntry>;

/** How one unit of each type of entry moves a position's balances. */
export const EFFECTS: Readonly<Record<LedgerEntry['type'], Readonly<{ onHand: number; reserved: number }>>> = {
  RESTOCK: { onHand: 1, reserved: 0 },
  RETURN: { onHand: 1, reserved: 0 },
  ADJUST: { onHand: 1, reserved: 0 },
  RESERVE: { onHand: 0, reserved: 1 },
  RELEASE: { onHand: 0, reserved: -1 },
  FULFILL: { onHand: -1, reserved: -1 },
  NOTE: { onHand: 0, reserved: 0 },
};

export const ledgerChanges = packedTopic('ledger.changes', ledgerEntry, {
  doc: 'Every entry of the ledger, for ever.',
  reader: 'changelog',
});
