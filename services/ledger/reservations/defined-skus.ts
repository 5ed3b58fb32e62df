import { createHash } from 'node:crypto';
import { UNASSIGNED } from '../../../domain/levels';
import { unitsOf } from '../../../domain/sum';
import { keyParts, rowKey, scanAll } from '../../../runtime/table';
import type { Definition } from '../../../schemas/messages/definition';
import type { LineMessage } from '../../../schemas/messages/ledger-lines';
import type { OrderName } from '../../../schemas/messages/orders';
import { noteOpenUnits } from '../feeds/falls';
import type { Ledger } from '../ledger';
import { type Part, positionAt } from '../stock/reserved-units';
import { hasReport, type Sku } from '../stock/sku';
import { type Booking, bookingFor, releaseUnits, upToDate } from './booking';
import { tellOrder } from './replies';
import type { Requests } from './requests';
import { emptyReservation, getReservation, putReservation, type Reservation, unassignedTable } from './reservation';
import { listedOrders } from './reservation-list';
import { bookReturns } from './returns';
import { unship } from './shipments';
import { noteToldOrder } from './told-orders';

// A kit, another name and untracked goods have no stock to reserve. An order that asks for one is told the definition,
// and then asks for the parts itself. Only an order that had the SKU's own stock before it was defined keeps that.

const REDEFINED = 'the catalogue says what the SKU stands for';

/** A name's units are real even if the line was unmatched, and go to the SKU that it stands for with the rest. */
export function keepsOwnStock({ row: sku }: Sku, row: Reservation): boolean {
  if (row.replaced) return true;
  if (sku.definition?.type !== 'name' && (row.uncovered || !hasReport(sku))) return false;
  const isReal = ({ position }: Part): boolean => positionAt(sku, position).warehouse !== UNASSIGNED;
  return row.held.some(isReal) || row.shipments.some(isReal);
}

/** Takes back whatever was booked for an order, and tells it what the SKU stands for. */
export function sendToParts(booking: Booking, requests: Requests, row: Reservation, definition: Definition): void {
  const { ledger, sku, channel, orderId } = booking;
  if (row.held.length + row.shipments.length + row.requests.length > 0) {
    const undoing = { ...booking, why: { ...booking.why, reason: REDEFINED } };
    const holder = { sku: sku.name, channel, orderId };
    noteOpenUnits(ledger, sku, row.placedAt, -unitsOf(row.held));
    row.held = upToDate(booking, row.held);
    bookReturns(undoing, row, { returns: [], announced: [] });
    for (const shipment of row.shipments) unship(undoing, row, shipment);
    releaseUnits(undoing, row.held, Infinity);
    for (const { id } of row.requests) requests.withdraw({ ...holder, request: id });
    requests.groups.clear(holder);
    putReservation(booking, { ...emptyReservation(), listed: row.listed });
  }
  noteToldOrder(ledger, sku, booking);
  tellOrder(ledger, booking, { type: 'defined', sku: sku.name, definition });
}

/** Call it when a SKU's definition has changed. It moves the orders that wait for the SKU, and those that its stock never covered. */
export function sendOpenOrdersToParts(ledger: Ledger, requests: Requests, sku: Sku): void {
  const { definition, positions } = sku.row;
  if (definition === null || (positions.length === 0 && requests.count(sku.name) === 0)) return;
  const waiting = [...requests.parked.of(sku.name)].filter(({ request }) => request !== null);
  const unassigned = [...scanAll(ledger.context.rows(unassignedTable), rowKey(sku.name, ''))].map(([key]) => {
    const [, , channel = '', orderId = ''] = keyParts(key);
    return { channel, orderId };
  });
  const orders: OrderName[] = [...waiting, ...unassigned, ...listedOrders(ledger.context, sku.name)];
  for (const order of new Map(orders.map((each) => [rowKey(each.channel, each.orderId), each])).values()) {
    const booking = bookingFor(ledger, sku, order, ledger.context.now);
    const row = getReservation(booking);
    if (row.merges === sku.row.merges && !keepsOwnStock(sku, row)) sendToParts(booking, requests, row, definition);
  }
}

export function onLookUp(ledger: Ledger, message: LineMessage<'lookUp'>): void {
  const { sku } = message;
  tellOrder(ledger, message, { type: 'lookedUp', sku, goods: goodsOf(sku, ledger.peek(sku)?.definition ?? null) });
}

/** The same text for all the names of one SKU or kit. A name for a kit is known only by that kit's parts. */
function goodsOf(sku: string, definition: Definition | null): string {
  if (definition?.type === 'name') return definition.sku;
  if (definition?.type !== 'kit') return sku;
  return createHash('sha256').update(JSON.stringify(definition.parts)).digest('base64');
}
