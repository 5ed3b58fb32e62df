import assert from 'node:assert';
import { groupBy } from '../../../runtime/collections';
import { type Timer, timer } from '../../../runtime/service';
import { auctionsInbox } from '../../../schemas/messages/auctions';
import { ledgerBulk, ledgerLive } from '../../../schemas/messages/ledger';
import { orderKey, ordersInbox, type RequestAnswer } from '../../../schemas/messages/orders';
import { skusLive } from '../../../schemas/messages/skus';
import { snapshotsInbox } from '../../../schemas/messages/snapshots';
import { stockDeliveries } from '../../../schemas/topics/deliveries';
import {
  catalogSkus,
  orderEvents,
  snapshotEnds,
  stockIncrements,
  stockSnapshots,
} from '../../../schemas/topics/inbound';
import type { Ledger } from '../ledger';
import { ownId, usedName } from '../names/holder';
import type { Position } from '../stock/position';
import type { Sku } from '../stock/sku';
import { type Booking, bookingFor } from './booking';
import { backorderAllowance, coverOf, doubtFor, freeIn, positionsFor } from './cover';
import { grantToLot, grantToOrder, NO_GRANT } from './grants';
import { overflowing } from './overflow';
import { doubtedTable, parkedTable, Queue, type Queued, type Request, requestKey, TIMEOUT_MS } from './queue';
import { answerAfterWait, answerNow, coveredDoubts, holdsUnits, MOVES, type RequestState } from './request-rules';
import { findRequest, getReservation, putReservation, type Reservation } from './reservation';
import { UndecidedGroups } from './undecided-groups';

/** Answers the requests of orders and lots by request-rules.ts, and keeps those that have no final answer yet. */
export class Requests {
  readonly groups: UndecidedGroups;
  readonly parked: Queue<Queued>;
  readonly doubted: Queue<Queued>;

  constructor(private readonly ledger: Ledger) {
    this.parked = new Queue(ledger.context, parkedTable);
    this.doubted = new Queue(ledger.context, doubtedTable);
    this.groups = new UndecidedGroups(ledger.context, this.parked);
  }

  /** Takes a request, new or restated, and returns its state. A lot's has no reservation. */
  submit(
    booking: Booking,
    row: Reservation | null,
    request: Request,
    state: RequestState,
    firm: boolean,
  ): RequestState {
    const answer = answerNow(state, request.units, firm, coverOf(this.ledger, booking.sku, request));
    if (answer) return this.give(booking, row, request, state, answer);
    if (state === 'parked' || state === 'doubted') this.enqueue(this[state], request);
    return state;
  }

  withdraw(request: Pick<Request, 'sku' | 'channel' | 'orderId' | 'request'>): void {
    if (this.count(request.sku) === 0) return;
    this.parked.delete(request.sku, requestKey(request));
    this.doubted.delete(request.sku, requestKey(request));
  }

  count(sku: string): number {
    return this.parked.count(sku) + this.doubted.count(sku);
  }

  /** Gives stock that has become free to those who wait for it, oldest first. Doubted requests hold theirs already. */
  serve(sku: Sku): void {
    const { ledger } = this;
    const byChannel = new Map<string, Position[]>();
    const positionsOf = ({ channel }: Request): Position[] => {
      const positions = byChannel.get(channel) ?? positionsFor(ledger, sku, channel);
      byChannel.set(channel, positions);
      return positions;
    };
    const place = (request: Request): string => String(positionsOf(request).map((at) => sku.row.positions.indexOf(at)));
    for (const rivals of groupBy(this.doubted.of(sku.name), place).values()) {
      const allowance = rivals.reduce(
        (least, { channel }) => Math.min(least, backorderAllowance(ledger, sku, channel)),
        Infinity,
      );
      const free = freeIn(ledger, rivals[0] ? positionsOf(rivals[0]) : []) + allowance;
      for (const request of coveredDoubts(rivals, free)) this.conclude(sku, request, 'doubted', 'reserved');
    }
    for (const request of this.parked.of(sku.name)) {
      const answer = answerNow('parked', request.units, false, coverOf(ledger, sku, request, positionsOf(request)));
      if (answer) this.conclude(sku, request, 'parked', answer);
    }
  }

  /** A refund cannot be taken back, so a request is short only after all the input before it has been applied. */
  timer(): Timer<unknown> {
    return timer({
      table: parkedTable,
      after: [
        [stockSnapshots, snapshotEnds, stockIncrements, stockDeliveries, orderEvents, catalogSkus],
        // A delivery passes through the ledger on its way to its SKUs, and back and forth once more for a name.
        [ordersInbox, snapshotsInbox, skusLive, ledgerLive],
        // A definition passes through this inbox three times: to its SKU's partition, to be flattened, and back.
        [skusLive, ledgerLive],
        [skusLive, ledgerLive],
        [ledgerLive, ledgerBulk],
        // Another partition may just have heard from a warehouse for the first time, or have forwarded a name's stock.
        [ledgerLive, ledgerBulk],
      ],
      timeoutMs: TIMEOUT_MS,
      fire: (_key, request, caughtUp) => this.endWait(request, caughtUp),
    });
  }

  private endWait(request: Queued, caughtUp: boolean): void {
    const { ledger } = this;
    const sku = ledger.open(request.sku, 'never');
    const answer = answerAfterWait(request.units, {
      ...coverOf(ledger, sku, request),
      ...this.groups.aheadOf(request),
      doubt: doubtFor(ledger, sku, request),
      timedOut: !caughtUp || request.blocked,
    });
    if (answer === null || answer === 'giveWay') {
      if (answer && !request.gaveWay) this.tell(request, answer);
      this.parked.put(requestKey(request), { ...request, blocked: true, gaveWay: request.gaveWay || answer !== null });
    } else if (answer !== 'reserved' && (request.request === null || overflowing(sku.row, request.units))) {
      this.conclude(sku, request, 'parked', 'short');
    } else {
      const known = answer === 'doubted' && ledger.context.formatLevel < 2 ? 'backordered' : answer;
      this.conclude(sku, request, 'parked', known);
    }
  }

  /** Answers a request from a queue, whose reservation is not at hand. */
  private conclude(sku: Sku, request: Queued, from: RequestState, answer: RequestAnswer): void {
    const booking = bookingFor(this.ledger, sku, request, request.occurredAt, request.request === null);
    const row = request.request === null ? null : getReservation(booking);
    const state = this.give(booking, row, request, from, answer);
    if (holdsUnits(state) && !holdsUnits(from)) this.groups.add(request, request.units);
    if (!row) return;
    const known = findRequest(row.requests, request.request);
    assert(known, 'a queued request is not in its reservation');
    known.state = state;
    putReservation(booking, row);
  }

  /** Every change of a request's state passes through here. */
  private give(
    booking: Booking,
    row: Reservation | null,
    request: Request,
    from: RequestState,
    answer: RequestAnswer,
  ): RequestState {
    const state = MOVES[from][answer] ?? assert.fail(`${requestKey(request)} is ${from}, and cannot be ${answer}`);
    this.withdraw(request);
    if (state === 'doubted') this.enqueue(this.doubted, request);
    const grants = holdsUnits(state) && !holdsUnits(from);
    if (grants && !row && request.units > 0) grantToLot(booking, request.units);
    this.tell(request, answer, grants && row ? grantToOrder(booking, row, request, answer) : NO_GRANT);
    return state;
  }

  tell(asked: Request, answer: RequestAnswer, grant = NO_GRANT): void {
    const { context } = this.ledger;
    const { channel, request } = asked;
    const orderId = ownId(asked.orderId);
    const sku = usedName(asked.orderId, asked.sku);
    if (request !== null) {
      const { from, warehouses, promisedAt } = grant;
      const message = {
        type: 'requestAnswered',
        channel,
        orderId,
        request,
        answer,
        from,
        warehouses,
        promisedAt,
      } as const;
      context.send(ordersInbox, orderKey(channel, orderId), message);
    } else if (answer === 'giveWay') context.sendTo(auctionsInbox, 0, { type: 'giveWay', holdId: orderId, sku });
    else
      context.sendTo(auctionsInbox, 0, {
        type: 'assetsAnswer',
        holdId: orderId,
        sku,
        held: answer === 'reserved',
        defined: false,
      });
  }

  /** A request that is queued already keeps its place, and takes its new quantity and group. */
  private enqueue(queue: Queue<Queued>, request: Request): void {
    const key = requestKey(request);
    const before = queue.get(request.sku, key);
    const { units, groupSince, group } = request;
    if (before?.units === units && before.groupSince === groupSince && before.group === group) return;
    const place = before ?? { ...request, parkedAt: this.ledger.context.now, turn: queue.takeTurn() };
    queue.put(key, { ...place, units, groupSince, group, blocked: false, gaveWay: false });
  }
}
