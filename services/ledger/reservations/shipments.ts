import { unitsOf } from '../../../domain/sum';
import type { DatedUnits, Demand } from '../../../schemas/messages/ledger-orders';
import { REASONS } from '../../../schemas/topics/entry-reasons';
import { doubtLateOrder, shipDoubted } from '../feeds/doubt';
import { logShipment, readPickLog } from '../feeds/pick-log';
import { fulfil, move, reserve } from '../stock/bookings';
import { isInCount, type Movement, reportsPicks } from '../stock/position';
import { addPart, canServe, locate, type Part, positionAt, takeParts } from '../stock/reserved-units';
import { isKnownWarehouse, sourcesIn } from './allocation';
import { type Booking, channelOf, datedCause, releaseUnits, reserveUnits } from './booking';
import { difference } from './difference';
import type { Booked, Reservation } from './reservation';
import { bookReturns } from './returns';

export type Movements = Pick<Demand, 'shipments' | 'writeOffs' | 'returns' | 'announced'>;
type Leaving = DatedUnits & Pick<Booked, 'writtenOff'>;

/** Books what has left and come back that the reservation lacks, undoes what it has too much, and leaves `reserved`. */
export function bookDifference(booking: Booking, row: Reservation, wanted: Movements, reserved: number): void {
  if (wanted.shipments.length + wanted.writeOffs.length + row.shipments.length > 0) {
    const leaving = leavingAs(wanted.shipments, false).concat(leavingAs(wanted.writeOffs, true));
    const keyOf = ({ at, warehouse, writtenOff }: Leaving): string => `${at} ${writtenOff} ${warehouse ?? ''}`;
    const { kept, unwanted, missing } = difference(row.shipments, leaving, keyOf);
    row.shipments = kept;
    for (const shipment of unwanted) unship(booking, row, shipment);
    for (const shipment of missing) ship(booking, row, shipment);
    bookReturns(booking, row, wanted);
  }
  const excess = unitsOf(row.held) - reserved;
  if (excess > 0) releaseUnits(booking, row.held, excess);
  else if (excess < 0) reserveUnits(booking, row.held, -excess);
}

function leavingAs(all: readonly DatedUnits[], writtenOff: boolean): Leaving[] {
  return all.map(({ at, warehouse, units }) => ({ at, warehouse, units, writtenOff }));
}

/** Goods leave the known warehouse that is named. With none they leave where units are picked, or else reserved. */
function ship(booking: Booking, row: Reservation, shipment: Leaving): void {
  const { ledger, sku, channel } = booking;
  const { settings } = ledger.context;
  const { at, warehouse, units, writtenOff } = shipment;
  const named = isKnownWarehouse(sku.row, warehouse, settings);
  const usable = (part: Part): boolean => !named || positionAt(sku.row, part.position).warehouse === warehouse;
  if (sku.row.hasPicks) {
    const picked = takeParts(pickedFor(booking, row, at).filter(usable), units);
    row.held = locate(sku.row, channel, row.held, picked);
    // The picked units may have been taken for another order's, which then has the ones that this order leaves.
    if (picked.length > 0 && sku.row.positions.length > 1) ledger.movedReservations.add(sku.name);
  }
  const parts = takeParts(row.held, units, row.held.filter(usable));
  const rest = units - unitsOf(parts);
  const sources = named && rest > 0 ? sourcesIn(sku.row, warehouse, channelOf(booking), settings, 'order') : undefined;
  if (rest > 0) reserveUnits(booking, parts, rest, sources);
  for (const part of parts) {
    const position = positionAt(sku.row, part.position);
    if (rest > 0 && row.placedAt !== null) doubtLateOrder(position, row.placedAt, Math.min(rest, part.units), at);
    const moved = !reportsPicks(position, settings);
    const booked = { at, warehouse, position: part.position, units: part.units, moved, writtenOff };
    const order = noteShipment(booking, row.placedAt, booked, part.units);
    fulfil(ledger, sku, position, { channel, units: part.units, writtenOff, order }, datedCause(booking, at));
    row.shipments.push(booked);
    const inCount = isInCount(position, at, settings);
    if (order)
      ledger.evidence.addShipment(position, inCount ? null : shipDoubted(position, order.placedAt, part.units));
  }
}

/** The picked units that may be this order's. */
function pickedFor({ ledger, sku, channel }: Booking, { placedAt }: Reservation, shippedAt: number): Part[] {
  const picks = readPickLog(ledger, sku)?.picks ?? [];
  return sku.row.positions.flatMap((at, position) => {
    if (at.picked === 0 || !canServe(at, channel, ledger.context.settings)) return [];
    const inTime = picks.some(
      (pick) => pick.position === position && pick.at >= (placedAt ?? 0) && pick.at <= shippedAt,
    );
    return inTime ? [{ position, units: at.picked }] : [];
  });
}

/** An order's state may take a shipment back, and one with no lines shrinks when another that names lines turns up. */
export function unship(booking: Booking, row: Reservation, shipment: Booked): void {
  const { ledger, sku, channel } = booking;
  const { units, moved } = shipment;
  const position = positionAt(sku.row, shipment.position);
  const why = datedCause(
    booking,
    shipment.at,
    shipment.writtenOff ? REASONS.writeOffCorrected : REASONS.shipmentCorrected,
  );
  const order = noteShipment(booking, row.placedAt, shipment, -units);
  if (moved) move(ledger, sku, position, 'ADJUST', units, why, { order });
  if (moved && shipment.warehouse === position.warehouse) return;
  // Units that left a reserved position are reserved there again, for the shipment that takes this one's place.
  reserve(ledger, sku, position, channel, units, why);
  if (!moved) position.picked += units;
  addPart(row.held, shipment.position, units);
}

/** Restates when the order of some shipments was placed. Nothing moves, but other picks may now be theirs. */
export function redateShipments(booking: Booking, row: Reservation, placedAt: number): void {
  const { ledger, sku } = booking;
  for (const shipment of row.shipments) {
    for (const [time, units] of [
      [row.placedAt, -shipment.units],
      [placedAt, shipment.units],
    ] as const) {
      const order = noteShipment(booking, time, shipment, units);
      const movement = { id: null, at: shipment.at, aheadMs: 0, delta: -units, bookedAt: ledger.context.now, order };
      if (order) ledger.memory.addMovement(sku, positionAt(sku.row, shipment.position), movement);
    }
  }
}

/** Lets picks offset a shipment that moves the shelf. Returns what its movement must remember for a pick that is late. */
function noteShipment(
  { ledger, sku, channel }: Booking,
  placedAt: number | null,
  shipment: Booked,
  units: number,
): Movement['order'] {
  if (!shipment.moved || placedAt === null) return null;
  const { position, at, warehouse } = shipment;
  const order = { placedAt, channel: warehouse === positionAt(sku.row, position).warehouse ? null : channel };
  if (sku.row.hasPicks) logShipment(ledger, sku, { position, at, ...order, units });
  sku.row.shippedUpTo = Math.max(sku.row.shippedUpTo ?? at, at);
  return order;
}
