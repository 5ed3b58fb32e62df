import type { StoredRows } from '../../../runtime/service';
import type { Table } from '../../../runtime/table';
import { skuTable } from '../stock/sku';
import { TOTALS_KEY, totalsTable } from '../stock/totals';

/** A SKU's row is never deleted, and the totals count each one. */
export function findMissingRows(stored: <T>(table: Table<T>) => StoredRows<T>): string | null {
  const [counted, found] = [stored(totalsTable).get(TOTALS_KEY, 0)?.skus ?? 0, stored(skuTable).count()];
  return counted === found ? null : `it has rows for ${found} SKUs, and its totals count ${counted}`;
}
