import type { OrdersMessageOf, RequestAnswer } from '../../../schemas/messages/orders';
import { promisedAt } from '../deliveries/incoming';
import { doubtLateOrder } from '../feeds/doubt';
import { noteOpenUnits } from '../feeds/falls';
import { reconcile } from '../feeds/reconcile';
import { canServe, type Part } from '../stock/reserved-units';
import { preferring, sourcesFor } from './allocation';
import { type Booking, channelOf, reserveUnits } from './booking';
import { freeIn, positionsFor } from './cover';
import type { Request } from './queue';
import { findRequest, putHold, type Reservation } from './reservation';
import { sourcesOf, warehousesFor } from './routing';

type Grant = Pick<OrdersMessageOf<'requestAnswered'>, 'from' | 'warehouses' | 'promisedAt'>;
export const NO_GRANT: Grant = { from: [], warehouses: null, promisedAt: null };

/** Reserves a request's units, and returns what its order is told of them. */
export function grantToOrder(booking: Booking, row: Reservation, request: Request, answer: RequestAnswer): Grant {
  const parts = request.units > 0 ? reserveForOrder(booking, row, request.units, answer === 'reserved') : [];
  row.uncovered ||= answer !== 'reserved' && booking.ledger.context.formatLevel >= 2;
  // Units that come from a merged order were held before the grant.
  const inherits = findRequest(row.requests, request.request)?.inherited;
  const from = sourcesOf(booking.sku, inherits ? row.held : parts);
  return {
    from,
    warehouses: answer === 'reserved' ? warehousesFor(booking, row) : null,
    promisedAt: answer === 'backordered' ? promiseFor(booking) : null,
  };
}

/** Call it once the units are reserved, so that the channel's shortfall includes them. */
function promiseFor(booking: Booking): number | null {
  const { ledger, sku, channel } = booking;
  return promisedAt(
    sku.row,
    channelOf(booking),
    ledger.context.settings,
    -freeIn(ledger, positionsFor(ledger, sku, channel)),
  );
}

/** Only units that stock covers count as sales, so an absurd line that is backordered does not swell the buffer. */
function reserveForOrder(booking: Booking, row: Reservation, units: number, covered: boolean): Part[] {
  const { ledger, sku, channel, why } = booking;
  const positions = sourcesFor(sku.row, channelOf(booking), ledger.context.settings);
  const parts = reserveUnits(booking, row.held, units, preferring(positions, row.warehouse));
  noteOpenUnits(ledger, sku, row.placedAt, units);
  for (const position of sku.row.positions) {
    if (position.unexplained.length === 0 || !canServe(position, channel, ledger.context.settings)) continue;
    doubtLateOrder(position, why.occurredAt, units);
  }
  reconcile(ledger, sku);
  if (!covered) return parts;
  ledger.recordSale(sku, units, why.occurredAt);
  row.sale = { units: units + (row.sale?.units ?? 0), at: Math.max(why.occurredAt, row.sale?.at ?? 0) };
  return parts;
}

export function grantToLot(booking: Booking, units: number): void {
  const held: Part[] = [];
  reserveUnits(booking, held, units);
  putHold(booking, held);
}
