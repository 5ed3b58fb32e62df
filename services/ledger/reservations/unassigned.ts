import { UNASSIGNED } from '../../../domain/levels';
import { unitsOf } from '../../../domain/sum';
import { keyParts, rowKey, scanAll } from '../../../runtime/table';
import { waitForFirstCounts } from '../feeds/first-counts';
import { silentWarehouses } from '../feeds/silent-warehouses';
import type { Ledger } from '../ledger';
import { move } from '../stock/bookings';
import type { Position } from '../stock/position';
import type { Part } from '../stock/reserved-units';
import type { Sku, SkuRow } from '../stock/sku';
import { servingPositions } from './allocation';
import { type Booking, bookingFor, releaseUnits, upToDate } from './booking';
import { getReservation, putReservation, unassignedTable } from './reservation';
import { bookReturns } from './returns';
import { tellWhereReserved } from './routing';
import { bookDifference, unship } from './shipments';

const REASSIGNED = 'moved to a warehouse that holds the SKU';

export function hasUnassigned(row: SkuRow): boolean {
  return row.positions.some(isInUse);
}

/** On hand would not tell: a shipment and its return cancel out, and a count may yet fall between the two. */
function isInUse({ warehouse, reserved, updatedAt }: Position): boolean {
  return warehouse === UNASSIGNED && (reserved !== 0 || updatedAt !== null);
}

/**
 * Moves what was booked before the SKU had a position to where it belongs. Left where it was, a reservation would be
 * missed by channels that list their warehouses, and a shipment would be deducted again by every count.
 */
export function reassign(ledger: Ledger, sku: Sku): void {
  const { settings, now } = ledger.context;
  for (const [index, position] of sku.row.positions.entries()) {
    if (!isInUse(position)) continue;
    const served = position.channel === null ? undefined : settings.channelsByName.get(position.channel);
    if (servingPositions(sku.row, served, settings).length === 0) continue;
    if (silentWarehouses(ledger, served).length > 0) waitForFirstCounts(ledger.context);
    for (const [key] of scanAll(ledger.context.rows(unassignedTable), rowKey(sku.name, String(index), ''))) {
      const [, , channel = '', orderId = ''] = keyParts(key);
      const booking = bookingFor(ledger, sku, { channel, orderId }, now);
      rebook({ ...booking, why: { ...booking.why, reason: REASSIGNED } }, index);
    }
    // What is left was shipped for orders that closed over half a year ago, so any count holds it.
    const why = { cause: 'order', reference: null, reason: REASSIGNED, occurredAt: now } as const;
    if (position.onHand !== 0) move(ledger, sku, position, 'ADJUST', -position.onHand, why);
    position.updatedAt = null;
    sku.changed = true;
  }
}

/** Takes back everything that a reservation has booked in one position, and books it afresh. */
function rebook(booking: Booking, position: number): void {
  const row = getReservation(booking);
  const here = (part: Part): boolean => part.position === position;
  const { shipments: left, returns, announced } = row;
  const [shipments, writeOffs] = [left.filter((each) => !each.writtenOff), left.filter((each) => each.writtenOff)];
  const reserved = unitsOf(row.held);
  row.held = upToDate(booking, row.held);
  bookReturns(booking, row, { returns: [], announced: [] });
  for (const shipment of left.filter(here)) unship(booking, row, shipment);
  row.shipments = left.filter((shipment) => !here(shipment));
  releaseUnits(booking, row.held, Infinity, row.held.filter(here));
  bookDifference(booking, row, { shipments, writeOffs, returns, announced }, reserved);
  putReservation(booking, row);
  if (row.held.length > 0) tellWhereReserved(booking, row);
}
