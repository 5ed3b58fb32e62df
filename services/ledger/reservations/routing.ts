import { UNASSIGNED } from '../../../domain/levels';
import { unitsOf } from '../../../domain/sum';
import type { LineMessage } from '../../../schemas/messages/ledger-lines';
import type { Source } from '../../../schemas/messages/orders';
import type { Ledger } from '../ledger';
import { freeUnits, type Position } from '../stock/position';
import { type Part, positionAt } from '../stock/reserved-units';
import type { Sku } from '../stock/sku';
import { preferring, servingPositions } from './allocation';
import { type Booking, bookingFor, channelOf, releaseUnits, reserveUnits, upToDate } from './booking';
import { tellOrder } from './replies';
import { getReservation, putReservation, type Reservation } from './reservation';

// The ledger's part in routing. Units are reserved at once, wherever there is stock, and the answer says which
// warehouses could hold them all. The orders service compares its SKUs' answers, and asks for a move if one has them all.

/** Where units are, as an order is told. Those in no real warehouse are left out. */
export function sourcesOf({ name, row }: Sku, parts: readonly Part[]): Source[] {
  const sources: Source[] = [];
  for (const { position, units } of parts) {
    const { warehouse, channel } = positionAt(row, position);
    if (warehouse !== UNASSIGNED) sources.push({ warehouse, sku: name, units, own: channel !== null });
  }
  return sources;
}

/** The warehouses that could hold all of a reservation's shared stock, best first. Null if only the one that does. */
export function warehousesFor(booking: Booking, row: Reservation): string[] | null {
  if (booking.sku.row.positions.length < 2) return null;
  const shared = sharedParts(booking, row);
  const able = ablePositions(booking, shared, row.warehouse);
  const onlyWhereItIs =
    able.length === 1 && able.every((position) => elsewhere(booking, shared, position).length === 0);
  return shared.length === 0 || onlyWhereItIs ? null : able.map(({ warehouse }) => warehouse);
}

export function onRoute(ledger: Ledger, sku: Sku, message: LineMessage<'route'>): void {
  const { warehouse } = message;
  const plain = bookingFor(ledger, sku, message, ledger.context.now);
  const booking = { ...plain, why: { ...plain.why, reason: `routed to ${warehouse}` } };
  const row = getReservation(booking);
  row.held = upToDate(booking, row.held);
  const shared = sharedParts(booking, row);
  const to = ablePositions(booking, shared, null).find((position) => position.warehouse === warehouse);
  const moving = to ? elsewhere(booking, shared, to) : [];
  if (to && moving.length > 0) {
    const units = unitsOf(moving);
    releaseUnits(booking, row.held, units, moving);
    reserveUnits(booking, row.held, units, [to]);
    putReservation(booking, row);
  }
  tellWhereReserved(booking, row, true);
}

export function tellWhereReserved(booking: Booking, { held }: Reservation, routed = false): void {
  const { ledger, sku } = booking;
  if (ledger.context.formatLevel < 2) return;
  tellOrder(ledger, booking, { type: 'reservedIn', sku: sku.name, from: sourcesOf(sku, held), routed });
}

function sharedParts({ sku }: Booking, { held }: Reservation): Part[] {
  return held.filter(({ position }) => positionAt(sku.row, position).channel === null);
}

function elsewhere({ sku }: Booking, parts: readonly Part[], position: Position): Part[] {
  return parts.filter((part) => positionAt(sku.row, part.position) !== position);
}

function ablePositions(booking: Booking, shared: readonly Part[], first: string | null): Position[] {
  const { row } = booking.sku;
  const { settings } = booking.ledger.context;
  const isUnpicked = ({ position, units }: Part): boolean => {
    const { reserved, picked } = positionAt(row, position);
    return units <= reserved - picked;
  };
  return preferring(servingPositions(row, channelOf(booking), settings), first).filter((position) => {
    const moving = elsewhere(booking, shared, position);
    return position.channel === null && moving.every(isUnpicked) && unitsOf(moving) <= freeUnits(position, settings);
  });
}
