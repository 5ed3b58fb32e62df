/**
 * What becomes of a line's units. Each rise in what a line wants is a reservation request, which the ledger answers.
 *
 * - `asked`: the ledger has yet to answer. It lets a short request wait for the stock that may be queued.
 * - `reserved`, `backordered`, `unmatched`: granted.
 * - `doubted`: backordered until stock covers it, or a person keeps or rejects it.
 * - `short`: no stock came. Unless the order events that are queued by then ship or cancel it, it is rejected.
 * - `rejected`: the channel is told to refund it.
 * - `givingWay`, `deferred`: the order waits for an older one, under `cancel-order`. See `group.ts`.
 */
import type { Settings } from '../../domain/settings';
import { sum } from '../../domain/sum';
import type { OrdersMessageOf, RequestAnswer } from '../../schemas/messages/orders';
import type { Line, Order, ReservationRequest } from './order';
import type { Progress } from './progress/progress';
import { allRequests, hasExpired, someRequest } from './status';

export type ShortagePolicy = Settings['orders']['onShortage'];
type State = ReservationRequest['state'];
/** The ledger's answers, and this service's own decisions. */
type Trigger = RequestAnswer | 'reject' | 'keep' | 'defer' | 'askAgain';

const ANSWERED = {
  reserved: 'reserved',
  backordered: 'backordered',
  unmatched: 'unmatched',
  doubted: 'doubted',
} as const;
/** Under `cancel-order`, a request is rejected with any other of its order, and released while one gives way. */
const GRANTED = { reject: 'rejected', defer: 'deferred' } as const;

/** A trigger that a state does not list changes nothing, so a late or repeated answer is harmless. */
const NEXT_STATE: Record<State, Partial<Record<Trigger, State>>> = {
  asked: { ...ANSWERED, short: 'short', giveWay: 'givingWay', reject: 'rejected' },
  givingWay: { ...ANSWERED, short: 'short', askAgain: 'asked', reject: 'rejected' },
  deferred: { askAgain: 'asked', reject: 'rejected' },
  // A request that was cancelled while it was short has nothing left to refund, and is kept as if it had been covered.
  short: { ...ANSWERED, askAgain: 'asked', reject: 'rejected', keep: 'reserved' },
  // The channel has been told `backordered`, which stays true when the question goes away.
  doubted: { ...GRANTED, reserved: 'backordered', keep: 'backordered' },
  reserved: GRANTED,
  backordered: GRANTED,
  unmatched: GRANTED,
  rejected: {},
};

export function advance(request: ReservationRequest, trigger: Trigger): void {
  request.state = NEXT_STATE[request.state][trigger] ?? request.state;
}

/** The ledger answers an id once, so a request that is asked again needs a new one. */
export function askAgain(order: Order, request: ReservationRequest): void {
  advance(request, 'askAgain');
  request.id = order.nextRequest++;
}

export function isUndecided({ state }: ReservationRequest): boolean {
  return state === 'asked' || state === 'short' || state === 'givingWay' || state === 'deferred';
}

/** Makes the requests' open units match what each line has left, with a new request for any rise. */
export function fitRequests(order: Order, progress: Progress, policy: ShortagePolicy): void {
  const ended = hasExpired(order) || order.lot?.defaulted === true;
  for (const each of progress.lines) {
    const { line, ordered } = each;
    const rise = (ended ? 0 : each.left) - sum(line.requests, ({ open }) => open);
    if (rise < 0) shrink(line, -rise);
    // Units that shipped or were cancelled before they were placed still get their outcome.
    const quantity = ended ? 0 : Math.max(rise, ordered - (line.requests.at(-1)?.upTo ?? 0));
    if (quantity > 0) {
      // A lot's units are reserved before its order exists.
      const state = order.lot ? 'reserved' : 'asked';
      const [id, open] = [order.nextRequest++, Math.max(0, rise)];
      line.requests.push({ id, quantity, upTo: ordered, open, firm: false, state, published: false });
    }
    const firm = order.accepted || policy === 'backorder' || each.shipped > 0;
    for (const request of line.requests) {
      request.firm ||= firm && isUndecided(request);
      if (request.state === 'doubted' && (firm || request.open === 0)) advance(request, 'keep');
    }
  }
}

/** Units whose shipment a state has taken back may well be with the buyer, so they are never rejected. */
export function keepUnshipped(before: Progress, after: Progress): void {
  const shippedBefore = new Map(before.lines.map(({ line, shipped }) => [line, shipped]));
  for (const { line, shipped } of after.lines) {
    if (shipped >= (shippedBefore.get(line) ?? 0)) continue;
    for (const request of line.requests) request.firm ||= isUndecided(request);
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
  // An order that is being merged into another is about to want nothing.
  if (!someRequest(order, ({ state }) => state === 'short') || order.replacedBy?.takenOver === false) return false;
  // A request that became firm while the answer `short` was on its way will be answered again.
  return !someRequest(order, (each) => isUndecided(each) && (each.state !== 'short' || each.firm));
}

/** Ends a shortfall, if there is one, and returns the requests that are to be rejected for it. */
export function takeShortfall(order: Order): ReservationRequest[] {
  const short = hasShortfall(order) ? allRequests(order).filter(({ state }) => state === 'short') : [];
  for (const request of short) if (request.open === 0) advance(request, 'keep');
  return short.filter(({ open }) => open > 0);
}

const MAX_REASON_LENGTH = 500;

/** Records a person's verdict on the lines that are in doubt, and returns the requests that it is about. */
export function resolveDoubt(order: Order, command: OrdersMessageOf<'resolveDoubt'>, at: number): ReservationRequest[] {
  const { verdict, repair } = command;
  const reason = repair.reason.slice(0, MAX_REASON_LENGTH);
  return order.lines.flatMap(({ lineId, requests }) => {
    const doubted = requests.filter(({ state }) => state === 'doubted' && lineId === (command.lineId ?? lineId));
    for (const request of doubted) {
      order.resolvedDoubts.push({ lineId, quantity: request.open, verdict, by: repair.by, reason, at });
      if (verdict === 'keep') advance(request, 'keep');
    }
    return doubted;
  });
}

/** Rejects these requests and, under `cancel-order`, whatever else has not shipped. */
export function reject(order: Order, progress: Progress, policy: ShortagePolicy, chosen: ReservationRequest[]): void {
  const named = new Set(chosen);
  for (const { line, shipped } of progress.lines) {
    const withOrder = policy === 'cancel-order' && shipped === 0;
    for (const request of line.requests.filter((each) => each.open > 0 && (withOrder || named.has(each)))) {
      advance(request, 'reject');
      request.quantity = request.open;
      request.open = 0;
      request.published = false;
      line.rejectedAfter = order.updates.length;
    }
  }
}
