/**
 * The parts of a kit's request are a group, which `domain/all-or-nothing.ts` describes. Under `cancel-order`, all of an
 * order's unpublished requests are one group instead.
 */
import { type MemberState, nextSteps } from '../../domain/all-or-nothing';
import { partRequestsOf } from './kits';
import type { Order, PartRequest, ReservationRequest } from './order';
import { advance, askAgain, isUndecided } from './request-states';
import type { ShortagePolicy } from './requests';
import { allRequests } from './status';

type Member = Readonly<{ request: ReservationRequest; part: PartRequest }>;

/** Begins or ends each group, and takes its next steps. */
export function updateGroups(order: Order, policy: ShortagePolicy, loggedAt: number): void {
  const wholeOrder = policy === 'cancel-order';
  if (!wholeOrder && order.groupSince === null && order.definitions.length === 0) return;
  const requests = allRequests(order);
  const candidates = requests.filter(({ published, firm, state }) => !published && !firm && state !== 'rejected');
  for (const request of requests) request.group = null;
  for (const group of wholeOrder ? [candidates] : candidates.map((request) => [request])) {
    const members = group.flatMap(membersOf);
    if (members.length < 2 || !group.some(isUndecided)) continue;
    for (const request of group) request.group = wholeOrder ? 0 : request.id;
    // A kit that lacks a part lets go of the others at once, as other lines of its order may be waiting for them.
    const lacksPart = !wholeOrder && members.some(isShort);
    const steps = lacksPart
      ? { release: members.filter((each) => !isShort(each)), askAgain: [] }
      : nextSteps(members, memberState);
    for (const { request, part } of steps.release) advance(request, 'defer', part);
    for (const { request, part } of steps.askAgain) askAgain(order, request, part);
  }
  // A request that has become firm, or whose policy has changed, has left its group and waits for nothing.
  for (const { request, part } of requests.filter(({ group }) => group === null).flatMap(membersOf)) {
    if (part.state === 'deferred') askAgain(order, request, part);
  }
  order.groupSince = requests.some(({ group }) => group !== null) ? (order.groupSince ?? loggedAt) : null;
}

function membersOf(request: ReservationRequest): Member[] {
  return partRequestsOf(request).map((part) => ({ request, part }));
}

function isShort({ part }: Member): boolean {
  return part.state === 'short';
}

function memberState({ part }: Member): MemberState {
  if (part.state === 'givingWay' || part.state === 'deferred') return part.state;
  return isUndecided(part) ? 'asked' : 'granted';
}
