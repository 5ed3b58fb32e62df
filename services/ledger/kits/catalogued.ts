import { isDeepStrictEqual } from 'node:util';
import type { Definition } from '../../../schemas/messages/definition';
import type { StockMessage } from '../../../schemas/messages/ledger-stock';
import type { Ledger } from '../ledger';
import { noteRemoval } from '../sku-upkeep/removal';
import type { Sku } from '../stock/sku';
import { isOnlyNoted } from './noted-stock';

/** Runs when a SKU's definition has changed. The row has the new one already. */
export type OnRedefined = (sku: Sku, before: Definition | null) => void;

export function onCatalogued(ledger: Ledger, entry: StockMessage<'catalogued'>, onRedefined: OnRedefined): void {
  if (entry.revision <= (ledger.peek(entry.sku)?.revision ?? 0)) return;
  const sku = ledger.open(entry.sku, 'never');
  const { row } = sku;
  const before = row.definition;
  row.revision = entry.revision;
  row.terms = entry.terms;
  row.removed = entry.removed;
  if (row.removed) noteRemoval(ledger, sku);
  const after = entry.definition;
  if (before === after || isDeepStrictEqual(before, after)) return;
  if (!isOnlyNoted(before) && isOnlyNoted(after)) moveOnHand(ledger, sku, 'off the books');
  row.definition = after;
  if (isOnlyNoted(before) && !isOnlyNoted(after)) moveOnHand(ledger, sku, 'back on the books');
  onRedefined(sku, before);
}

/** Call it while the SKU is not only noted: just before it becomes so, or just after it has ceased to be. */
function moveOnHand(ledger: Ledger, sku: Sku, direction: 'off the books' | 'back on the books'): void {
  const sign = direction === 'off the books' ? -1 : 1;
  const reason = `${direction}: the catalogue says that the SKU has ${sign < 0 ? 'no ' : ''}stock of its own`;
  const why = { cause: 'catalog', reference: null, reason, occurredAt: ledger.context.loggedAt } as const;
  for (const position of sku.row.positions) {
    if (position.onHand !== 0) ledger.enter(sku, position, 'ADJUST', sign * position.onHand, why);
  }
}
