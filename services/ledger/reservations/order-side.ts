import type { Variants } from '../../../runtime/codec/shape';
import { type Timer, timer } from '../../../runtime/service';
import type { Table } from '../../../runtime/table';
import { ledgerBulk, ledgerLive } from '../../../schemas/messages/ledger';
import type { orderMessages } from '../../../schemas/messages/ledger-orders';
import { type OrderName, orderKey, ordersInbox, type RequestAnswer } from '../../../schemas/messages/orders';
import { snapshotsInbox } from '../../../schemas/messages/snapshots';
import { orderEvents, snapshotEnds, stockIncrements, stockSnapshots } from '../../../schemas/topics/inbound';
import { DAY_MS, MAX_UNITS, MINUTE_MS } from '../../../schemas/values';
import type { Ledger } from '../ledger';
import { hasAcceptedCount, type Sku } from '../stock/sku';
import { type Cover, coverOf, judge, servingPositions } from './allocation';
import type { Booker } from './booker';
import { Holds } from './holds';
import { overflowing, unitsAsked } from './overflow';
import { type Parked, Parking, parkedTable } from './parking';
import { emptyReservation, holdTable, type Reservation, reservationTable } from './reservation';
import { hasUnassigned, Reservations, unassignedTable } from './reservations';

export type OrderSideMessage = Variants<typeof orderMessages>;
type DemandMessage = Extract<OrderSideMessage, { type: 'demand' }>;

export const ORDER_TABLES: readonly Table<unknown>[] = [reservationTable, holdTable, parkedTable, unassignedTable];

const TIMEOUT_MS = 15 * MINUTE_MS;
/** A reservation outlives its order, or a late event of that order would book its shipments again. */
const OUTLIVES_ORDER_MS = 30 * DAY_MS;

/** The ledger's part in orders and lots. It runs in the partition that owns the SKU, which settles every race. */
export class OrderSide {
  private readonly parking: Parking;
  /** A refund cannot be taken back, so a line is short only after all the input before it has been applied. */
  readonly timer: Timer<unknown> = timer({
    table: parkedTable,
    after: [
      [stockSnapshots, snapshotEnds, stockIncrements, orderEvents],
      [ordersInbox, snapshotsInbox],
      [ledgerLive, ledgerBulk],
    ],
    timeoutMs: TIMEOUT_MS,
    fire: (_key, parked, settled) => this.decide(parked, settled),
  });
  private readonly reservations: Reservations;
  private readonly holds: Holds;

  constructor(private readonly ledger: Ledger) {
    this.parking = new Parking(ledger.context);
    this.reservations = new Reservations(ledger);
    this.holds = new Holds(ledger, this.parking, this.reservations);
    ledger.onStockChange = (sku) => this.review(sku, true);
  }

  handle(message: OrderSideMessage): void {
    // A lot that names a SKU does not show that the SKU exists.
    const sku =
      message.type === 'demand' ? this.ledger.open(message.demand.sku) : this.ledger.open(message.sku, 'never');
    let freed = message.type === 'releaseAssets';
    if (message.type === 'demand') freed = this.meet(sku, message);
    else if (message.type === 'holdAssets') this.holds.hold(sku, message.holdId, message.quantity);
    else if (message.type === 'releaseAssets') this.holds.release(sku, message.holdId);
    else if (message.type === 'adoptHold') this.holds.adopt(sku, message.holdId, message.orderId);
    else this.holds.handBack(sku, message.holdId, message.orderId);
    this.review(sku, freed);
  }

  /** Returns whether stock may have become free. */
  private meet(sku: Sku, { demand, first, occurredAt, repair }: DemandMessage): boolean {
    const { channel, orderId } = demand;
    const row = first ? emptyReservation() : this.reservations.get(sku, demand);
    const reason = repair && `${repair.reason} (order ${orderKey(channel, orderId)})`;
    const cause = repair ? ({ cause: 'repair', reference: repair.by, reason } as const) : undefined;
    const booker = this.reservations.bookerFor(sku, demand, occurredAt, cause);
    const full = overflowing(sku.row, unitsAsked(demand));
    if (full) {
      booker.note(full, `not booked: the position is past the limit of ${MAX_UNITS} units`);
      return false;
    }

    const known = row.claims;
    const stateOf = (id: number): Reservation['claims'][number] | undefined => known.find((claim) => claim.id === id);
    let reserved = demand.reserved;
    for (const { id, units } of demand.requests) if (stateOf(id)?.state === 'granted') reserved += units;
    booker.settle(row, demand, reserved);

    row.claims = demand.requests.map(({ id, units, firm }) => {
      const before = stateOf(id);
      // The orders service may have refunded a short claim by now, so only its word can change that answer.
      if (before?.state === 'granted' || (before?.state === 'short' && !firm)) return before;
      if (!before && units > 0) this.ledger.recordSale(sku, units, occurredAt);
      const answer = judge(sku.row, this.cover(sku, channel), units, firm);
      if (answer === null) {
        this.parking.park({ sku: sku.name, channel, orderId, claim: id }, units, occurredAt);
        return { id, state: 'parked' };
      }
      if (before) this.parking.unpark({ sku: sku.name, channel, orderId, claim: id });
      this.answer(booker, row, demand, id, units, answer);
      return { id, state: 'granted' };
    });
    row.expiresAt = demand.keepUntil === null ? null : demand.keepUntil + OUTLIVES_ORDER_MS;
    this.reservations.put(sku, demand, row);
    return booker.freed;
  }

  /** Serves whoever waits for this SKU, and notes in its row whether anyone still does. */
  private review(sku: Sku, stockMayBeFree: boolean): void {
    if (stockMayBeFree && sku.row.parked > 0) {
      this.reservations.reassign(sku);
      this.retry(sku);
    }
    sku.row.parked = this.parking.count(sku.name) + Number(hasUnassigned(sku.row));
  }

  private retry(sku: Sku): void {
    const covers = new Map<string, Cover>();
    for (const parked of this.parking.waitingFor(sku.name)) {
      const cover = covers.get(parked.channel) ?? this.cover(sku, parked.channel);
      covers.set(parked.channel, cover);
      if (this.serve(sku, parked, cover)) covers.clear();
    }
  }

  private serve(sku: Sku, parked: Parked, cover: Cover): boolean {
    const answer = judge(sku.row, cover, parked.units, false);
    if (parked.claim !== null && answer !== null) this.conclude(sku, parked, parked.claim, answer);
    else if (answer === 'reserved') this.holds.grant(sku, parked.orderId, parked.units);
    else return false;
    return true;
  }

  /** Ends a wait. If the input before a line is still not applied, the stock may yet come, so it is not refunded. */
  private decide(parked: Parked, settled: boolean): void {
    const sku = this.ledger.open(parked.sku, 'never');
    if (!this.serve(sku, parked, this.cover(sku, parked.channel))) {
      const answer = hasAcceptedCount(sku.row) ? (settled ? 'short' : 'backordered') : 'unmatched';
      if (parked.claim === null) this.holds.answer(sku, parked.orderId, false);
      else this.conclude(sku, parked, parked.claim, overflowing(sku.row, parked.units) ? 'short' : answer);
    }
    this.review(sku, false);
  }

  private conclude(sku: Sku, parked: Parked, id: number, answer: RequestAnswer): void {
    const row = this.reservations.get(sku, parked);
    this.parking.unpark(parked);
    this.answer(this.reservations.bookerFor(sku, parked, parked.occurredAt), row, parked, id, parked.units, answer);
    for (const claim of row.claims) if (claim.id === id) claim.state = answer === 'short' ? 'short' : 'granted';
    this.reservations.put(sku, parked, row);
  }

  private answer(
    booker: Booker,
    row: Reservation,
    order: OrderName,
    claim: number,
    units: number,
    answer: RequestAnswer,
  ): void {
    const { channel, orderId } = order;
    if (answer !== 'short' && units > 0) booker.reserve(row.held, units);
    const message = { type: 'requestAnswered', channel, orderId, request: claim, answer } as const;
    this.ledger.context.send(ordersInbox, orderKey(channel, orderId), message);
  }

  private cover(sku: Sku, channel: string): Cover {
    const { settings } = this.ledger.context;
    return coverOf(servingPositions(sku.row, settings.channelsByName.get(channel)), settings);
  }
}
