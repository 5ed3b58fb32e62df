import { type Context, raise } from '../../../domain/service';
import type { Settings } from '../../../domain/settings';
import { formatQuantity } from '../../../runtime/codec/quantity';
import { dueOnAnyChannel } from '../deliveries/incoming';
import { awaitsFirstCounts } from '../feeds/first-counts';
import { allReported, kitSpare } from '../kits/kit-availability';
import { stockedParts } from '../kits/parts';
import { hasReport, reservedUnits, type Sku, type SkuRow, spareUnits } from '../stock/sku';

function isShort(row: SkuRow, spare: number, settings: Settings): boolean {
  const soldAhead = (row.terms?.backorderLimit ?? 0) + dueOnAnyChannel(row, settings);
  return spare < -soldAhead && reservedUnits(row) > 0 && hasReport(row);
}

/** Raises `oversold` and `low_stock` once for each fall. The row remembers which of them stand. Only a kit's parts are oversold. */
export function raiseLevelAlerts(context: Context, sku: Sku): void {
  const { name, row } = sku;
  const parts = row.definition && stockedParts(context, row.definition);
  const spare = parts ? kitSpare(row, parts) : spareUnits(row, context.settings);
  const lowStock = row.terms?.lowStock ?? null;
  const short = spare < 0 && !parts && isShort(row, spare, context.settings);
  const oversold = short && (row.oversold || !awaitsFirstCounts(context, sku));
  const low = lowStock !== null && spare <= lowStock && (parts ? allReported(parts) : hasReport(row));
  if (oversold === row.oversold && low === row.low) return;
  if (oversold && !row.oversold) {
    raise(
      context,
      'oversold',
      `${name} is ${formatQuantity(-spare)} short of its ${formatQuantity(reservedUnits(row))} reserved`,
      { sku: name },
    );
  }
  if (low && !row.low) {
    raise(
      context,
      'low_stock',
      `${name} has ${formatQuantity(spare)} spare, and is low at ${formatQuantity(lowStock)}`,
      { sku: name },
    );
  }
  row.oversold = oversold;
  row.low = low;
  sku.changed = true;
}
