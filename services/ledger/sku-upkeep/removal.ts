import { formatQuantity } from '../../../runtime/codec/quantity';
import { isOnlyNoted } from '../kits/noted-stock';
import type { Ledger } from '../ledger';
import type { Sku, SkuRow } from '../stock/sku';

/** Why a SKU is not empty, or null. */
export function contentsOf(row: SkuRow): string | null {
  for (const { warehouse, onHand, discrepancy, reserved } of row.positions) {
    if (reserved !== 0) return `${formatQuantity(reserved)} reserved in ${warehouse}`;
    const units = onHand || onHand + discrepancy;
    const kind = isOnlyNoted(row.definition) ? 'noted' : 'on hand';
    if (units !== 0) return `${formatQuantity(units)} ${kind} in ${warehouse}; count it as 0 first`;
  }
  return row.incoming?.some(({ units }) => units > 0) ? 'units incoming' : null;
}

/** No list may hide stock, so a removed SKU that gains some is shown even while it waits for the catalogue. */
export function isHidden(row: SkuRow): boolean {
  return row.removed && contentsOf(row) === null;
}

/** The next event for the SKU asks the catalogue for it again. So does one that overtook the removal. */
export function noteRemoval(ledger: Ledger, { name, row }: Sku): void {
  row.asked = 'never';
  if (contentsOf(row) !== null) ledger.open(name);
}
