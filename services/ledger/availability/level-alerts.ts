import { type Context, raise } from '../../../domain/service';
import { hasReport, reservedUnits, type Sku, spareUnits } from '../stock/sku';

/** Raises `oversold` and `low_stock` once for each fall. The row remembers which of them stand. */
export function raiseLevelAlerts(context: Context, sku: Sku): void {
  const { name, row } = sku;
  const spare = spareUnits(row, context.settings);
  const lowStock = row.terms?.lowStock ?? null;
  const oversold = spare < 0 && reservedUnits(row) > 0 && hasReport(row);
  const low = lowStock !== null && spare <= lowStock && hasReport(row);
  if (oversold === row.oversold && low === row.low) return;
  if (oversold && !row.oversold) {
    raise(context, 'oversold', `${name} is ${-spare} short of its ${reservedUnits(row)} reserved`, { sku: name });
  }
  if (low && !row.low) {
    raise(context, 'low_stock', `${name} has ${spare} spare, and is low at ${lowStock}`, { sku: name });
  }
  row.oversold = oversold;
  row.low = low;
  sku.changed = true;
}
