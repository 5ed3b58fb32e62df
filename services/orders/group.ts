/** Under `cancel-order`, an order's unpublished requests are a group, which `domain/all-or-nothing.ts` describes. */
import { type MemberState, nextSteps } from '../../domain/all-or-nothing';
import type { Order, ReservationRequest } from './order';
import { advance, askAgain, isUndecided, type ShortagePolicy } from './requests';
import { allRequests } from './status';

export function isTentative(order: Order, request: ReservationRequest): boolean {
  return order.groupSince !== null && isMember(request);
}

/** Begins or ends the group, and takes its next steps. */
export function updateGroup(order: Order, policy: ShortagePolicy, loggedAt: number): void {
  if (policy !== 'cancel-order' && order.groupSince === null) return;
  const requests = allRequests(order);
  const members = policy === 'cancel-order' ? requests.filter(isMember) : [];
  order.groupSince = members.length > 1 && members.some(isUndecided) ? (order.groupSince ?? loggedAt) : null;
  const steps = nextSteps(members, memberState);
  for (const request of steps.release) advance(request, 'defer');
  // A request that has become firm, or whose policy has changed, leaves the group and waits for nothing.
  const left = requests.filter((each) => each.state === 'deferred' && (each.firm || members.length === 0));
  for (const request of [...steps.askAgain, ...left]) askAgain(order, request);
}

function isMember({ published, firm, state }: ReservationRequest): boolean {
  return !published && !firm && state !== 'rejected';
}

function memberState(request: ReservationRequest): MemberState {
  if (request.state === 'givingWay' || request.state === 'deferred') return request.state;
  return isUndecided(request) ? 'asked' : 'granted';
}
