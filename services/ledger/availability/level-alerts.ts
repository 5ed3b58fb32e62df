import { type Context, raise } from '../../../domain/service';
import { formatQuantity } from '../../../runtime/codec/quantity';
import { dueOnAnyChannel } from '../deliveries/incoming';
import { awaitsFirstCounts } from '../feeds/first-counts';
import { allReported, kitSpare } from '../kits/kit-availability';
import { stockedParts } from '../kits/parts';
import { hasReport, reservedUnits, type Sku, spareUnits } from '../stock/sku';

/** Raises `oversold` and `low_stock` once for each fall. The row remembers which of them stand. Only a kit's parts are oversold. */
export function raiseLevelAlerts(context: Context, sku: Sku): void {
  const { name, row } = sku;
  const parts = row.definition && stockedParts(context, row.definition);
  const known = parts ? allReported(parts) : hasReport(row);
  const spare = parts ? kitSpare(row, parts) : spareUnits(row, context.settings);
  const lowStock = row.terms?.lowStock ?? null;
  const soldAhead = (row.terms?.backorderLimit ?? 0) + dueOnAnyChannel(row, context.settings);
  const short = !parts && known && spare < -soldAhead && reservedUnits(row) > 0;
  const oversold = short && (row.oversold || !awaitsFirstCounts(context, sku));
  const low = lowStock !== null && spare <= lowStock && known;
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
