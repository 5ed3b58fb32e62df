import type { StoredRows } from '../../../runtime/service';
import type { Table } from '../../../runtime/table';
import { skuTable } from '../stock/sku';
import { TOTALS_KEY, totalsTable } from '../stock/totals';

/** A SKU's row is never deleted, and the totals count each one. */
export function findMissingRows(stored: <T>(table: Table<T>) => StoredRows<T>): string | null {
  const totals = stored(totalsTable).get(TOTALS_KEY, 0);
  if (!totals) return 'its totals are gone';
  const found = stored(skuTable).count();
  return found === totals.skus ? null : `it has rows for ${found} SKUs, and its totals count ${totals.skus}`;
}
