import { UNASSIGNED } from '../../../domain/levels';
import { unitsOf } from '../../../domain/sum';
import type { DatedUnits, Demand } from '../../../schemas/messages/ledger-orders';
import { REASONS } from '../../../schemas/topics/entry-reasons';
import { announceReturn, endAnnouncement, move } from '../stock/bookings';
import { type Position, reportsPicks } from '../stock/position';
import { addPart, type Part, positionAt, takeParts } from '../stock/reserved-units';
import { isKnownWarehouse, sourcesIn } from './allocation';
import { type Booking, channelOf, datedCause } from './booking';
import { difference } from './difference';
import type { Reservation } from './reservation';

type Placed = DatedUnits & Part;

/** Books the returns, received or announced, that the reservation lacks, and undoes those that it has too much. */
export function bookReturns(booking: Booking, row: Reservation, wanted: Pick<Demand, 'returns' | 'announced'>): void {
  if (wanted.returns.length + wanted.announced.length + row.returns.length + row.announced.length === 0) return;
  const { ledger, sku, why } = booking;
  const at = ({ position }: Part): Position => positionAt(sku.row, position);
  const out: Part[] = [];
  for (const { position, units, writtenOff } of row.shipments.toSorted((a, b) => a.at - b.at)) {
    if (!writtenOff) addPart(out, position, units);
  }
  const placeAll = (all: readonly DatedUnits[]): Placed[] => all.flatMap((each) => place(booking, each, out));
  const keyOf = (each: Placed): string => `${each.position} ${each.at} ${each.warehouse ?? ''}`;
  const returns = difference(row.returns, placeAll(wanted.returns), keyOf);
  const announced = difference(row.announced, placeAll(wanted.announced), keyOf);
  row.returns = returns.kept;
  row.announced = announced.kept;

  for (const each of announced.unwanted) {
    endAnnouncement(ledger, sku, at(each), each.units, { ...why, reason: REASONS.announcementEnded });
  }
  for (const each of returns.unwanted.filter(({ moved }) => moved)) {
    move(ledger, sku, at(each), 'ADJUST', -each.units, datedCause(booking, each.at, REASONS.returnCorrected));
  }
  for (const each of returns.missing) {
    const moved = !reportsPicks(at(each), ledger.context.settings);
    if (moved) move(ledger, sku, at(each), 'RETURN', each.units, datedCause(booking, each.at));
    row.returns.push({ ...each, moved, writtenOff: false });
  }
  for (const each of announced.missing) {
    announceReturn(ledger, sku, at(each), each.units, datedCause(booking, each.at, 'announced by the carrier'));
    row.announced.push({ ...each, moved: false, writtenOff: false });
  }
}

/** A return goes to the warehouse that it names, or else to where the goods that are still `out` came from. */
function place(booking: Booking, { at, warehouse, units }: DatedUnits, out: Part[]): Placed[] {
  const { row } = booking.sku;
  const { settings, formatLevel } = booking.ledger.context;
  // Only from format level 2 can a position remember that a return opened it, and so stay off sale.
  const named =
    warehouse !== null && warehouse !== UNASSIGNED && (formatLevel >= 2 || isKnownWarehouse(row, warehouse, settings));
  const origins = out.filter((part) => !named || positionAt(row, part.position).warehouse === warehouse);
  const parts = takeParts(out, units, origins);
  const rest = units - unitsOf(parts);
  const [shelf] = named && rest > 0 ? sourcesIn(row, warehouse, channelOf(booking), settings, 'return') : [];
  if (shelf) {
    takeParts(out, rest);
    addPart(parts, row.positions.indexOf(shelf), rest);
  }
  return parts.map((part) => ({ at, warehouse, ...part }));
}
