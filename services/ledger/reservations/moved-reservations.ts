import { unitsOf } from '../../../domain/sum';
import { groupBy } from '../../../runtime/collections';
import { type Timer, timer } from '../../../runtime/service';
import { keyParts, scanPage } from '../../../runtime/table';
import type { Ledger } from '../ledger';
import { followMerge } from '../names/forwarding';
import { addPart, type Part, reservedFor, takeParts } from '../stock/reserved-units';
import type { Sku } from '../stock/sku';
import { type Booking, bookingFor } from './booking';
import { getReservation, putReservation, type Reservation, reservationTable } from './reservation';
import { BACKFILL_KEY, backfillTable, listedOrders } from './reservation-list';
import { tellWhereReserved } from './routing';

// A channel's reserved units follow the goods with no order's row being read. At the end of the batch, this works out
// whose units they were, and tells those orders.

const RESERVATIONS_PER_BATCH = 2000;

type Open = Readonly<{ booking: Booking; row: Reservation }>;

export function tellMovedOrders(ledger: Ledger): void {
  const { context, movedReservations } = ledger;
  if (movedReservations.size === 0) return;
  if (!ledger.listsReservations) context.rows(backfillTable).put(BACKFILL_KEY, { dueAt: context.now, after: null });
  ledger.listsReservations = true;
  for (const name of movedReservations) {
    const sku = ledger.review(name);
    const open = listedOrders(context, name).map((order): Open => {
      const booking = bookingFor(ledger, sku, order, context.now);
      return { booking, row: getReservation(booking) };
    });
    const here = open.filter(({ row }) => row.merges === sku.row.merges);
    for (const [channel, rivals] of groupBy(here, ({ booking }) => booking.channel)) shareOut(sku, channel, rivals);
  }
  movedReservations.clear();
}

/** The oldest orders keep their units where they were, and the others get those that have moved. */
function shareOut(sku: Sku, channel: string, orders: readonly Open[]): void {
  const supply = sku.row.positions
    .map((at, position): Part => ({ position, units: reservedFor(at, channel) }))
    .filter(({ units }) => units > 0);
  const stillThere = ({ position, units }: Part): Part[] => {
    const there = supply.filter((part) => part.position === position);
    return takeParts(supply, units, there);
  };
  const oldestFirst = orders.toSorted((a, b) => (a.row.placedAt ?? 0) - (b.row.placedAt ?? 0));
  for (const { booking, row, held } of oldestFirst.map((each) => ({
    ...each,
    held: each.row.held.flatMap(stillThere),
  }))) {
    const moved = unitsOf(row.held) - unitsOf(held);
    // What was reserved below format level 2 is no channel's, and never moves.
    if (moved === 0 || moved > unitsOf(supply)) continue;
    for (const { position, units } of takeParts(supply, moved)) addPart(held, position, units);
    row.held = held;
    putReservation(booking, row);
    tellWhereReserved(booking, row);
  }
}

export function backfillTimer(ledger: Ledger): Timer<unknown> {
  const { context } = ledger;
  return timer({
    table: backfillTable,
    fire(_key, { dueAt, after }): void {
      const { page, next } = scanPage(context.rows(reservationTable), { after, limit: RESERVATIONS_PER_BATCH });
      for (const [key, row] of page.filter(([, { held, listed }]) => held.length > 0 && !listed)) {
        const [channel = '', orderId = '', name = ''] = keyParts(key);
        const sku = ledger.review(name);
        if (row.merges !== sku.row.merges) {
          followMerge(ledger, name, sku.row, { channel, orderId });
          continue;
        }
        putReservation(bookingFor(ledger, sku, { channel, orderId }, context.now), row);
        if (sku.row.positions.length > 1) ledger.movedReservations.add(name);
      }
      context.rows(backfillTable).put(BACKFILL_KEY, { dueAt: next === null ? null : dueAt, after: next });
    },
  });
}
