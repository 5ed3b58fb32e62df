import { optional, time } from '../../../runtime/codec/shape';
import { keyParts, type Rows, rowKey, scanAll, table } from '../../../runtime/table';
import { type OrderName, orderKey } from '../../../schemas/messages/orders';
import type { Cause, Ledger } from '../ledger';
import { move } from '../stock/bookings';
import type { Position } from '../stock/position';
import type { Sku, SkuRow } from '../stock/sku';
import { servingPositions, UNASSIGNED } from './allocation';
import { Booker } from './booker';
import { emptyReservation, type Reservation, reservationTable, unitsOf } from './reservation';

/** By SKU and position, the reservations that have something booked in no real warehouse. */
export const unassignedTable = table('unassigned', optional(time), { expiresAt: (expiresAt) => expiresAt });

const PAGE = 1000;
const REASSIGNED = 'moved to a warehouse that holds the SKU';

/** The stored reservations of one partition. */
export class Reservations {
  private readonly rows: Rows<Reservation>;
  private readonly unassigned: Rows<number | null>;

  constructor(private readonly ledger: Ledger) {
    this.rows = ledger.context.rows(reservationTable);
    this.unassigned = ledger.context.rows(unassignedTable);
  }

  get(sku: Sku, { channel, orderId }: OrderName): Reservation {
    return this.rows.get(rowKey(channel, orderId, sku.name)) ?? emptyReservation();
  }

  put(sku: Sku, { channel, orderId }: OrderName, row: Reservation): void {
    const key = rowKey(channel, orderId, sku.name);
    const empty = row.held.length + row.shipments.length === 0 && row.claims.every(({ state }) => state === 'granted');
    if (empty) this.rows.delete(key);
    else this.rows.put(key, row);
    if (!sku.row.positions.some(isUnassigned)) return;
    for (const [index, position] of sku.row.positions.entries()) {
      if (!isUnassigned(position)) continue;
      const entry = rowKey(sku.name, String(index), channel, orderId);
      const here = [...row.held, ...row.shipments].some((part) => part.position === index);
      if (here) this.unassigned.put(entry, row.expiresAt);
      else if (this.unassigned.get(entry) !== undefined) this.unassigned.delete(entry);
    }
  }

  bookerFor(sku: Sku, { channel, orderId }: OrderName, occurredAt: number, cause?: Partial<Cause>): Booker {
    const why: Cause = { cause: 'order', reference: orderKey(channel, orderId), reason: null, occurredAt, ...cause };
    return new Booker(this.ledger, sku, this.ledger.context.settings.channelsByName.get(channel), why);
  }

  /**
   * Moves what was booked before the SKU had a position to where it belongs. Left where it was, a reservation would be
   * missed by channels that list their warehouses, and a shipment would be deducted again by every count.
   */
  reassign(sku: Sku): void {
    const { settings, now } = this.ledger.context;
    for (const [index, position] of sku.row.positions.entries()) {
      if (!isInUse(position)) continue;
      const channel = position.channel === null ? undefined : settings.channelsByName.get(position.channel);
      if (servingPositions(sku.row, channel).length === 0) continue;
      for (const [key] of scanAll(this.unassigned, PAGE, rowKey(sku.name, String(index), ''))) {
        const [, , channel = '', orderId = ''] = keyParts(key);
        this.rebook(sku, { channel, orderId }, index);
      }
      // What is left was shipped for orders that closed over half a year ago, so any count holds it.
      const why = { cause: 'order', reference: null, reason: REASSIGNED, occurredAt: now } as const;
      if (position.onHand !== 0) move(this.ledger, sku, position, 'ADJUST', -position.onHand, why);
      position.updatedAt = null;
    }
  }

  private rebook(sku: Sku, order: OrderName, position: number): void {
    const row = this.get(sku, order);
    const wanted = { shipments: [...row.shipments], returns: [...row.returns], announced: [...row.announced] };
    const reserved = unitsOf(row.held);
    const booker = this.bookerFor(sku, order, this.ledger.context.now, { reason: REASSIGNED });
    booker.vacate(row, position);
    booker.settle(row, wanted, reserved);
    this.put(sku, order, row);
  }
}

export function hasUnassigned(row: SkuRow): boolean {
  return row.positions.some(isInUse);
}

function isUnassigned(position: Position): boolean {
  return position.warehouse === UNASSIGNED;
}

/** On hand would not tell: a shipment and its return cancel out, and a count may yet fall between the two. */
function isInUse(position: Position): boolean {
  return isUnassigned(position) && (position.reserved !== 0 || position.updatedAt !== null);
}
