/**
 * What becomes of a line's units. Each rise in what a line wants is a reservation request, which the ledger answers.
 * The answer `short` is not yet a rejection: once all of an order's requests are answered, and the order events that
 * were queued by then have been read, those that are still short are rejected together.
 */
import type { Settings } from '../../domain/settings';
import { sum } from '../../domain/sum';
import type { RequestAnswer } from '../../schemas/messages/orders';
import { hasExpired, type Line, type Order, type ReservationRequest, someRequest } from './order';
import type { Progress } from './progress/progress';

export type ShortagePolicy = Settings['orders']['onShortage'];
type State = ReservationRequest['state'];
/** The ledger's answers, and this service's own two decisions. */
type Trigger = RequestAnswer | 'reject' | 'withdraw';

const GRANTED = {
  reserved: 'reserved',
  backordered: 'backordered',
  unmatched: 'unmatched',
  doubted: 'backordered',
} as const;

/** A trigger that a state does not list changes nothing, so a late or repeated answer is harmless. */
const NEXT_STATE: Record<State, Partial<Record<Trigger, State>>> = {
  asked: { ...GRANTED, short: 'short' },
  // A request that was cancelled while it was short has nothing left to refund, and ends as if it had been covered.
  short: { ...GRANTED, reject: 'rejected', withdraw: 'reserved' },
  // Under `cancel-order`, a short line takes the granted ones with it.
  reserved: { reject: 'rejected' },
  backordered: { reject: 'rejected' },
  unmatched: { reject: 'rejected' },
  rejected: {},
};

export function advance(request: ReservationRequest, trigger: Trigger): void {
  request.state = NEXT_STATE[request.state][trigger] ?? request.state;
}

export function isUndecided({ state }: ReservationRequest): boolean {
  return state === 'asked' || state === 'short';
}

/** A request that became firm while the answer `short` was on its way will be answered again. */
function awaitsLedger({ state, firm }: ReservationRequest): boolean {
  return state === 'asked' || (state === 'short' && firm);
}

/** Makes the requests' open units match what each line has left, with a new request for any rise. */
export function fitRequests(order: Order, progress: Progress, policy: ShortagePolicy): void {
  const ended = hasExpired(order) || order.lot?.defaulted === true;
  for (const { line, ordered, shipped, left } of progress.lines) {
    const rise = (ended ? 0 : left) - sum(line.requests, ({ open }) => open);
    if (rise < 0) shrink(line, -rise);
    // Units that shipped or were cancelled before they were placed still get their outcome.
    const quantity = ended ? 0 : Math.max(rise, ordered - (line.requests.at(-1)?.upTo ?? 0));
    if (quantity > 0) {
      // A lot's units are reserved before its order exists.
      const state = order.lot ? 'reserved' : 'asked';
      const [id, open] = [order.nextRequest++, Math.max(0, rise)];
      line.requests.push({ id, quantity, upTo: ordered, open, firm: false, state, published: false });
    }
    if (order.accepted || policy === 'backorder' || shipped > 0) {
      for (const request of line.requests) request.firm ||= isUndecided(request);
    }
  }
}

/** The newest requests shrink first, since they are the ones that may still be short. */
function shrink(line: Line, units: number): void {
  let rest = units;
  for (const request of line.requests.toReversed()) {
    const given = Math.min(rest, request.open);
    request.open -= given;
    rest -= given;
  }
}

/** Short requests are rejected together, once all are answered, so that one apology can name them all. */
export function hasShortfall(order: Order): boolean {
  return someRequest(order, ({ state }) => state === 'short') && !someRequest(order, awaitsLedger);
}

/** Rejects the short requests and, under `cancel-order`, whatever else has not shipped. Returns how many were short. */
export function rejectShortfall(order: Order, progress: Progress, policy: ShortagePolicy): number {
  let short = 0;
  for (const line of order.lines) {
    for (const request of line.requests.filter(({ state }) => state === 'short')) {
      if (request.open === 0) advance(request, 'withdraw');
      else {
        reject(order, line, request);
        short++;
      }
    }
  }
  if (short === 0 || policy !== 'cancel-order') return short;
  for (const { line } of progress.lines.filter(({ shipped }) => shipped === 0)) {
    for (const request of line.requests.filter(({ open }) => open > 0)) reject(order, line, request);
  }
  return short;
}

function reject(order: Order, line: Line, request: ReservationRequest): void {
  advance(request, 'reject');
  request.quantity = request.open;
  request.open = 0;
  request.published = false;
  line.rejectedAfter = order.updates.length;
}
