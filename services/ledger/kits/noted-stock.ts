import { formatQuantity } from '../../../runtime/codec/quantity';
import type { Definition } from '../../../schemas/messages/definition';
import { EFFECTS, type LedgerEntry } from '../../../schemas/topics/ledger-entry';
import { emptyPosition, type Position } from '../stock/position';
import type { SkuRow } from '../stock/sku';

// What warehouses report of a kit or of untracked goods is only noted. The SKU's positions go on following the reports,
// but they are off the books: no entry, view, alert or availability has their units. So it makes no difference whether
// a count or the catalogue record arrives first, and a SKU that becomes plain stock again has lost nothing.

export function isOnlyNoted(definition: Definition | null): boolean {
  return definition !== null && definition.type !== 'name';
}

/** The entry that is written in place of one that would move such a SKU's on hand. Older reservations still end. */
export function asNoted(entry: LedgerEntry): LedgerEntry {
  const { type, quantity, reason } = entry;
  if (EFFECTS[type].onHand === 0) return entry;
  if (type === 'FULFILL') return { ...entry, type: 'RELEASE', reason: 'shipped; the SKU has no stock of its own' };
  const note = `a change of ${formatQuantity(quantity)} is only noted: the SKU has no stock of its own`;
  return { ...entry, type: 'NOTE', quantity: 0, reason: reason === null ? note : `${reason} (${note})` };
}

/** A SKU's positions as its entries have them. */
export function bookedPositions({ definition, positions }: SkuRow): readonly Position[] {
  if (!isOnlyNoted(definition)) return positions;
  return positions.map(({ warehouse, channel, reserved }) => ({ ...emptyPosition(warehouse, channel), reserved }));
}
