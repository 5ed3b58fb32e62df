import type { Channel, Settings } from '../../../domain/settings';
import { dueByPosition } from '../deliveries/incoming';
import { freeUnits } from '../stock/position';
import { type SkuRow, serves } from '../stock/sku';

/**
 * What is left of a SKU's backorder limit for a channel. All channels share it. Backorders in the channel's own positions
 * have come off its free stock, and those in the others come off here, unless a delivery that is sold ahead covers them.
 */
export function backorderLimitFor(row: SkuRow, channel: Channel | undefined, settings: Settings): number {
  let left = row.terms?.backorderLimit ?? 0;
  if (left === 0) return 0;
  const due = dueByPosition(row, settings);
  for (const position of row.positions) {
    if (serves(position, channel, settings)) continue;
    const short = -freeUnits(position, settings) - (due.get(position) ?? 0);
    left -= Math.max(0, Math.min(position.reserved, short));
  }
  return Math.max(0, left);
}
