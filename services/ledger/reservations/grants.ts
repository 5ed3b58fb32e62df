import { doubtLateOrder } from '../feeds/doubt';
import { noteOpenUnits } from '../feeds/falls';
import { reconcile } from '../feeds/reconcile';
import { canServe, type Part } from '../stock/reserved-units';
import { type Booking, reserveUnits } from './booking';
import { putHold, type Reservation } from './reservation';

/** Only units that stock covers count as sales, so an absurd line that is backordered does not swell the buffer. */
export function grantToOrder(booking: Booking, row: Reservation, units: number, covered: boolean): void {
  const { ledger, sku, channel, why } = booking;
  reserveUnits(booking, row.held, units);
  noteOpenUnits(ledger, sku, row.placedAt, units);
  for (const position of sku.row.positions) {
    if (position.unexplained.length === 0 || !canServe(position, channel, ledger.context.settings)) continue;
    doubtLateOrder(position, why.occurredAt, units);
  }
  reconcile(ledger, sku);
  if (!covered) return;
  ledger.recordSale(sku, units, why.occurredAt);
  row.sale = { units: units + (row.sale?.units ?? 0), at: Math.max(why.occurredAt, row.sale?.at ?? 0) };
}

export function grantToLot(booking: Booking, units: number): void {
  const held: Part[] = [];
  reserveUnits(booking, held, units);
  putHold(booking, held);
}
