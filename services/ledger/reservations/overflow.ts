import { unitsOf } from '../../../domain/sum';
import { ONE_UNIT } from '../../../runtime/codec/quantity';
import type { Demand } from '../../../schemas/messages/ledger-orders';
import { MAX_QUANTITY } from '../../../schemas/values';
import type { Position } from '../stock/position';
import type { SkuRow } from '../stock/sku';

/** It would take millions of orders of this size to overflow a balance, so they are always booked. */
const HARMLESS_UNITS = 1e6 * ONE_UNIT;

/**
 * Backorders and shipments are booked whatever the stock, so absurd ones could add up to a balance that cannot be
 * stored, which would stop the partition. Returns the position that is already past its limit, if these units are such.
 */
export function overflowing(row: SkuRow, units: number): Position | undefined {
  if (units <= HARMLESS_UNITS) return undefined;
  return row.positions.find(({ onHand, reserved, announced }) => {
    return Math.max(Math.abs(onHand), reserved, announced) > MAX_QUANTITY;
  });
}

export function unitsAsked({ requests, shipments, writeOffs }: Demand): number {
  return unitsOf(requests) + unitsOf(shipments) + unitsOf(writeOffs);
}
