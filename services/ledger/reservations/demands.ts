import { unitsOf } from '../../../domain/sum';
import type { Demand, OrderMessage } from '../../../schemas/messages/ledger-orders';
import { orderKey } from '../../../schemas/messages/orders';
import { MAX_UNITS } from '../../../schemas/values';
import { noteOpenUnits } from '../feeds/falls';
import { noteCancelledPicks } from '../feeds/net-counts';
import { reconcile } from '../feeds/reconcile';
import type { Ledger } from '../ledger';
import { ownId } from '../names/holder';
import { release, reserve } from '../stock/bookings';
import { addPart, positionAt } from '../stock/reserved-units';
import type { Sku } from '../stock/sku';
import { type Booking, bookingFor, upToDate } from './booking';
import { keepsOwnStock, sendToParts } from './defined-skus';
import { overflowing, unitsAsked } from './overflow';
import type { Tentative } from './queue';
import { holdsUnits } from './request-rules';
import type { Requests } from './requests';
import {
  emptyReservation,
  findRequest,
  getReservation,
  type KnownRequest,
  OUTLIVES_ORDER_MS,
  putReservation,
  type Reservation,
} from './reservation';
import { tellWhereReserved } from './routing';
import { bookDifference, redateShipments } from './shipments';
import { addGrant } from './undecided-groups';

/** A demand is all that one order wants of one SKU. Books how it differs from the reservation, and takes its requests. */
export function onDemand(ledger: Ledger, requests: Requests, sku: Sku, message: OrderMessage<'demand'>): void {
  const booking = bookingOf(ledger, sku, message);
  const row = message.first ? emptyReservation() : getReservation(booking);
  const { definition } = sku.row;
  if (definition && !keepsOwnStock(sku, row)) {
    // An order that has moved on to the parts ends with a demand for nothing, which needs no answer.
    const done = wantsNothing(message.demand) && row.requests.length + row.held.length + row.shipments.length === 0;
    if (!done) sendToParts(booking, requests, row, definition);
    return;
  }
  const demand = row.replaced ? wantingNothing(message.demand) : message.demand;
  const full = overflowing(sku.row, unitsAsked(demand));
  if (full) {
    const reason = `not booked: the position is past the limit of ${MAX_UNITS} units`;
    ledger.enter(sku, full, 'NOTE', 0, { ...booking.why, reason });
    return;
  }

  const heldBefore = unitsOf(row.held);
  const seenAt = sku.row.positions.length > 1 ? JSON.stringify(row.held) : null;
  row.warehouse = demand.warehouse;
  const firstReplacedAt = takeOver(booking, requests, row, demand);
  row.held = upToDate(booking, row.held);
  const placedAt = Math.min(demand.placedAt ?? Infinity, row.placedAt || Infinity, firstReplacedAt);
  redate(booking, row, placedAt === Infinity ? 0 : placedAt, heldBefore);
  const reserved = restateRequests(requests, row, demand, unitsOf(row.held) - heldBefore);
  noteCancelledPicks(ledger, sku, () => {
    bookDifference(booking, row, demand, demand.reserved + reserved);
    noteOpenUnits(ledger, sku, row.placedAt, unitsOf(row.held) - heldBefore);
  });
  if (!message.first || row.shipments.length + row.held.length > 0) reconcile(ledger, sku);
  takeBackSale(booking, row);
  if (seenAt !== null && row.held.length > 0 && seenAt !== JSON.stringify(row.held)) tellWhereReserved(booking, row);

  const { channel, orderId } = demand;
  const tentative: Tentative['grants'] = [];
  for (const [index, known] of row.requests.entries()) {
    const { units = 0, firm = false, group = null } = demand.requests[index] ?? {};
    const wanted = holdsUnits(known.state) ? units : units - known.inherited;
    const { occurredAt } = message;
    const groupSince = group === null ? null : demand.groupSince;
    const request = {
      sku: sku.name,
      channel,
      orderId,
      request: known.id,
      units: wanted,
      occurredAt,
      groupSince,
      group: group ?? 0,
    };
    known.state = requests.submit(booking, row, request, known.state, firm);
    if (group !== null && holdsUnits(known.state)) addGrant(tentative, group, units);
  }
  requests.groups.set(demand, tentative);
  row.expiresAt = demand.keepUntil === null ? null : demand.keepUntil + OUTLIVES_ORDER_MS;
  putReservation(booking, row);
}

function bookingOf(ledger: Ledger, sku: Sku, { demand, occurredAt, repair }: OrderMessage<'demand'>): Booking {
  const booking = bookingFor(ledger, sku, demand, occurredAt);
  if (!repair) return booking;
  const reason = `${repair.reason} (order ${orderKey(demand.channel, ownId(demand.orderId))})`;
  return { ...booking, why: { cause: 'repair', reference: repair.by, reason, occurredAt } };
}

function wantsNothing({ reserved, requests, shipments, writeOffs }: Demand): boolean {
  return reserved + requests.length + shipments.length + writeOffs.length === 0;
}

function wantingNothing(demand: Demand): Demand {
  return { ...demand, reserved: 0, requests: demand.requests.map((request) => ({ ...request, units: 0 })) };
}

/** Lists the demand's requests in the reservation, in its order. Returns the units that they hold before any answer. */
function restateRequests(requests: Requests, row: Reservation, demand: Demand, takenOver: number): number {
  const before = row.requests;
  let held = 0;
  let unclaimed = takenOver;
  row.requests = demand.requests.map(({ id, units }): KnownRequest => {
    const known = findRequest(before, id);
    const state = known?.state ?? 'parked';
    const kept = known?.inherited ?? 0;
    const inherited = holdsUnits(state) ? 0 : Math.min(units, kept + unclaimed);
    unclaimed -= Math.max(0, inherited - kept);
    held += holdsUnits(state) ? units : inherited;
    return { id, state, inherited };
  });
  for (const { id, state } of before) {
    if (state !== 'granted' && !findRequest(row.requests, id)) requests.withdraw({ ...demand, request: id });
  }
  return held;
}

/** Moves what the replaced orders reserve into this reservation. Returns when the first of them was placed. */
function takeOver(booking: Booking, requests: Requests, row: Reservation, demand: Demand): number {
  const { ledger, sku, channel, why } = booking;
  let placedAt = Infinity;
  for (const orderId of demand.replaces) {
    const replaced = bookingFor(ledger, sku, { channel, orderId }, why.occurredAt);
    const old = getReservation(replaced);
    if (old.replaced || orderId === demand.orderId || old.held.length + old.requests.length === 0) continue;
    const merged = { ...replaced.why, reason: `replaced by ${ownId(demand.orderId)}` };
    for (const part of upToDate(replaced, old.held)) {
      const position = positionAt(sku.row, part.position);
      // Reserving first keeps picked units picked.
      reserve(ledger, sku, position, channel, part.units, why);
      release(ledger, sku, position, channel, part.units, merged);
      addPart(row.held, part.position, part.units);
    }
    noteOpenUnits(ledger, sku, old.placedAt, -unitsOf(old.held));
    for (const { id } of old.requests) requests.withdraw({ ...demand, orderId, request: id });
    requests.groups.clear({ ...demand, orderId });
    putReservation(replaced, { ...old, held: [], sale: null, replaced: true });
    placedAt = Math.min(placedAt, old.placedAt || Infinity);
  }
  return placedAt;
}

/** The time of an order may be learnt after its shipment, or turn out to be earlier. */
function redate(booking: Booking, row: Reservation, placedAt: number, held: number): void {
  if (placedAt === row.placedAt || (row.placedAt === null && row.shipments.length > 0)) return;
  noteOpenUnits(booking.ledger, booking.sku, row.placedAt, -held);
  noteOpenUnits(booking.ledger, booking.sku, placedAt, held);
  redateShipments(booking, row, placedAt);
  row.placedAt = placedAt;
}

/** Units that were released and never shipped were not sold after all. */
function takeBackSale({ ledger, sku }: Booking, row: Reservation): void {
  if (!row.sale) return;
  const unsold = row.sale.units - unitsOf(row.held) - unitsOf(row.shipments.filter(({ writtenOff }) => !writtenOff));
  if (unsold <= 0) return;
  ledger.takeBackSale(sku, unsold, row.sale.at);
  row.sale.units -= unsold;
}
