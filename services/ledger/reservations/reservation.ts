import { UNASSIGNED } from '../../../domain/levels';
import {
  added,
  flag,
  type Infer,
  identifier,
  integer,
  list,
  oneOf,
  optional,
  quantity,
  record,
  time,
} from '../../../runtime/codec/shape';
import { rowKey, table } from '../../../runtime/table';
import { DAY_MS } from '../../../schemas/values';
import { type Part, partShape } from '../stock/reserved-units';
import { hasReport } from '../stock/sku';
import type { Booking } from './booking';
import { REQUEST_STATES } from './request-rules';
import { listedTable } from './reservation-list';

/** A reservation outlives its order, or a late event of that order would book its shipments again. */
export const OUTLIVES_ORDER_MS = 30 * DAY_MS;

const booked = record('BookedUnits', {
  at: time,
  warehouse: optional(identifier),
  position: integer,
  units: quantity,
  /** False where the warehouse reported the movement itself. The setting may have changed by the time it is undone. */
  moved: flag,
  /** Among the shipments, units that were cancelled and could not be sold again. */
  writtenOff: added(2, flag, false),
});
export type Booked = Infer<typeof booked>;

const knownRequest = record('KnownRequest', {
  id: integer,
  state: oneOf(...REQUEST_STATES),
  /** Units from the orders that this one replaces, which it holds even before it is granted. */
  inherited: added(2, quantity, 0),
});
export type KnownRequest = Infer<typeof knownRequest>;

/** What the ledger has booked for one order of one SKU. It is outside the SKU's row, which so stays small. */
const reservation = record('Reservation', {
  /** Where its units were last seen. They may have followed the goods since. */
  held: list(partShape),
  requests: list(knownRequest),
  shipments: list(booked),
  returns: list(booked),
  announced: list(booked),
  expiresAt: optional(time),
  /** 0 while the order's time is not known. Null if it shipped below format level 2, when no pick could offset it. */
  placedAt: added(2, optional(time), null),
  /** What it has added to the sales rate, and when it last did. */
  sale: added(2, optional(record('Sale', { units: quantity, at: time })), null),
  /** Another order has taken it over, so it reserves nothing more. */
  replaced: added(2, flag, false),
  /** The SKU's `merges` when it was stored. If there has been another since, its units have gone to another SKU. */
  merges: added(2, integer, 0),
  /** The warehouse that the order asks for. */
  warehouse: added(2, optional(identifier), null),
  /** Whether it was granted units that the SKU did not have, or that had never been counted. */
  uncovered: added(2, flag, false),
  /** Whether reservation-list.ts has it. */
  listed: added(2, flag, false),
});
export type Reservation = Infer<typeof reservation>;
export const reservationTable = table('reservation', reservation, { expiresAt: (row) => row.expiresAt, closes: true });

/** What a lot reserves of one SKU while it is not under an order. */
export const holdTable = table('hold', list(partShape));

/** By SKU and position, the reservations that have something booked in no real warehouse, or before any report. */
export const unassignedTable = table('unassigned', optional(time), { expiresAt: (expiresAt) => expiresAt });

export function emptyReservation(): Reservation {
  return {
    held: [],
    requests: [],
    shipments: [],
    returns: [],
    announced: [],
    expiresAt: null,
    placedAt: null,
    sale: null,
    replaced: false,
    merges: 0,
    warehouse: null,
    uncovered: false,
    listed: false,
  };
}

export function getReservation({ ledger, sku, channel, orderId }: Booking): Reservation {
  return ledger.context.rows(reservationTable).get(rowKey(channel, orderId, sku.name)) ?? emptyReservation();
}

export function putReservation({ ledger, sku, channel, orderId }: Booking, row: Reservation): void {
  const { context } = ledger;
  const listed = row.held.length > 0 && (row.uncovered || ledger.listsReservations);
  if (listed && !row.listed) context.rows(listedTable).put(rowKey(sku.name, channel, orderId), true);
  else if (row.listed && !listed) context.rows(listedTable).delete(rowKey(sku.name, channel, orderId));
  row.listed = listed;
  const key = rowKey(channel, orderId, sku.name);
  row.merges = sku.row.merges;
  const idle = row.held.length + row.shipments.length === 0 && !row.replaced;
  if (idle && row.requests.every(({ state }) => state === 'granted')) context.rows(reservationTable).delete(key);
  else context.rows(reservationTable).put(key, row);
  const [shipment] = row.shipments;
  if (shipment && !hasReport(sku.row)) {
    // A shipment that names its warehouse is booked there, but must be found if the SKU turns out to be a kit.
    const entry = rowKey(sku.name, String(shipment.position), channel, orderId);
    context.rows(unassignedTable).put(entry, row.expiresAt ?? context.now + OUTLIVES_ORDER_MS);
  }
  for (const [index, { warehouse }] of sku.row.positions.entries()) {
    if (warehouse !== UNASSIGNED) continue;
    const [unassigned, entry] = [context.rows(unassignedTable), rowKey(sku.name, String(index), channel, orderId)];
    if ([...row.held, ...row.shipments].some((part) => part.position === index)) unassigned.put(entry, row.expiresAt);
    else if (unassigned.get(entry) !== undefined) unassigned.delete(entry);
  }
}

/** An order may have thousands of requests on one SKU, which are answered one at a time. */
const indexes = new WeakMap<readonly KnownRequest[], Map<number | null, KnownRequest>>();

export function findRequest(requests: readonly KnownRequest[], id: number | null): KnownRequest | undefined {
  if (requests.length < 2) return requests.find((request) => request.id === id);
  const index = indexes.get(requests) ?? new Map(requests.map((request) => [request.id, request]));
  indexes.set(requests, index);
  return index.get(id);
}

export function getHold({ ledger, sku, orderId }: Booking): Part[] | undefined {
  return ledger.context.rows(holdTable).get(rowKey(orderId, sku.name));
}

export function putHold({ ledger, sku, orderId }: Booking, held: Part[]): void {
  const [rows, key] = [ledger.context.rows(holdTable), rowKey(orderId, sku.name)];
  if (held.length > 0) rows.put(key, held);
  else rows.delete(key);
}
