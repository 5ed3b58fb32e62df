import type { Settings } from '../../../domain/settings';
import type { Ledger } from '../ledger';
import { canServe, positionAt } from '../stock/reserved-units';
import type { Sku, SkuRow } from '../stock/sku';
import type { Shipment } from './pick-matching';

export function shipmentKey({ position, at, placedAt, channel }: Omit<Shipment, 'units' | 'offset'>): string {
  return `${position} ${at} ${placedAt} ${channel ?? ''}`;
}

/** The shipments from a time on, less what was taken back or offset, as far as the positions remember them. */
export function shipmentsSince(ledger: Ledger, sku: Sku, since: number, maxMovements = Infinity): Shipment[] {
  if (since > (sku.row.shippedUpTo ?? -1)) return [];
  const found = new Map<string, Shipment>();
  for (const [index, position] of sku.row.positions.entries()) {
    for (const { at, delta, order } of ledger.memory.movementsSince(sku, position, since, maxMovements)) {
      if (!order) continue;
      const shipment = { position: index, at, ...order, units: -delta, offset: 0 };
      shipment.units += found.get(shipmentKey(shipment))?.units ?? 0;
      found.set(shipmentKey(shipment), shipment);
    }
  }
  return [...found.values()].filter(({ units }) => units > 0);
}

/** Whether the goods of a shipment may have come from a position, although they were booked out of another. */
export function mayLeaveFrom(row: SkuRow, settings: Settings, shipment: Shipment, index: number): boolean {
  const position = positionAt(row, index);
  if (position.warehouse === positionAt(row, shipment.position).warehouse) return true;
  return shipment.channel !== null && canServe(position, shipment.channel, settings);
}
