/**
 * What becomes of a line's units. Each rise in what a line wants is a reservation request, which the ledger answers.
 * A kit's request asks for each part, and the parts go through the same states.
 *
 * - `asked`: the ledger has yet to answer. It lets a short request wait for the stock that may be queued.
 * - `reserved`, `backordered`, `unmatched`: granted.
 * - `doubted`: backordered until stock covers it, or a person keeps or rejects it.
 * - `short`: no stock came. Unless the order events that are queued by then ship or cancel it, it is rejected.
 * - `rejected`: the channel is told to refund it.
 * - `givingWay`, `deferred`: its all-or-nothing group holds nothing for now. See `group.ts`.
 */
import type { RequestAnswer } from '../../schemas/messages/orders';
import type { Order, PartRequest, ReservationRequest } from './order';

type State = ReservationRequest['state'];
/** The ledger's answers, and this service's own decisions. */
type Trigger = RequestAnswer | 'reject' | 'keep' | 'defer' | 'askAgain';

const ANSWERED = {
  reserved: 'reserved',
  backordered: 'backordered',
  unmatched: 'unmatched',
  doubted: 'doubted',
} as const;
/** A member of a group is rejected with any other, and released while the group may hold nothing. */
const WITH_GROUP = { reject: 'rejected', defer: 'deferred' } as const;

/** A trigger that a state does not list changes nothing, so a late or repeated answer is harmless. */
const NEXT_STATE: Record<State, Partial<Record<Trigger, State>>> = {
  asked: { ...ANSWERED, ...WITH_GROUP, short: 'short', giveWay: 'givingWay' },
  givingWay: { ...ANSWERED, ...WITH_GROUP, short: 'short', askAgain: 'asked' },
  deferred: { askAgain: 'asked', reject: 'rejected' },
  // A request that was cancelled while it was short has nothing left to refund, and is kept as if it had been covered.
  short: { ...ANSWERED, askAgain: 'asked', reject: 'rejected', keep: 'reserved' },
  // The channel has been told `backordered`, which stays true when the question goes away.
  doubted: { ...WITH_GROUP, reserved: 'backordered', keep: 'backordered' },
  reserved: WITH_GROUP,
  backordered: WITH_GROUP,
  unmatched: WITH_GROUP,
  rejected: {},
};

/** A kit's request is in the first of these states that any part is in, or else `reserved`. */
const WORST_FIRST: readonly State[] = [
  'rejected',
  'short',
  'givingWay',
  'asked',
  'deferred',
  'doubted',
  'unmatched',
  'backordered',
];

export function stateOfParts(parts: readonly PartRequest[]): State {
  return WORST_FIRST.find((state) => parts.some((part) => part.state === state)) ?? 'reserved';
}

/** Applies a trigger to one part of a request, or to all of it. */
export function advance(request: ReservationRequest, trigger: Trigger, only?: PartRequest): void {
  const parts = request.parts?.length ? request.parts : null;
  for (const each of only ? [only] : (parts ?? [request])) each.state = NEXT_STATE[each.state][trigger] ?? each.state;
  if (parts) request.state = stateOfParts(parts);
}

/** The ledger answers an id once, so what is asked again needs a new one. */
export function askAgain(order: Order, request: ReservationRequest, part: PartRequest): void {
  advance(request, 'askAgain', part);
  part.id = order.nextRequest++;
}

export function isUndecided({ state }: PartRequest): boolean {
  return state === 'asked' || state === 'short' || state === 'givingWay' || state === 'deferred';
}
