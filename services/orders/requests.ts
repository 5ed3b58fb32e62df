/**
 * Makes a line's reservation requests, and rejects them. `request-states.ts` has their states. This service moves no
 * money: it publishes the rejection, and the channel's connector asks the marketplace to refund it.
 */
import type { Settings } from '../../domain/settings';
import { sum } from '../../domain/sum';
import type { OrdersMessageOf } from '../../schemas/messages/orders';
import { askForParts, forgetDefinition } from './kits';
import type { Line, Order, ReservationRequest } from './order';
import type { Progress } from './progress/progress';
import { advance, isUndecided } from './request-states';
import { allRequests, hasExpired, someRequest } from './status';

export type ShortagePolicy = Settings['orders']['onShortage'];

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
      const request: ReservationRequest = {
        id,
        quantity,
        upTo: ordered,
        open,
        firm: false,
        state,
        published: false,
        from: [],
        warehouses: null,
        promisedAt: null,
        counted: false,
        parts: null,
        group: null,
        moved: false,
      };
      // A line that is added later takes the parts of its own day.
      if (line.requests.length === 0 && each.shipped === 0) forgetDefinition(order, line.sku);
      askForParts(order, line, request);
      line.requests.push(request);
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
