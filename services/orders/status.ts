/** What can be told of an order without replaying its history. */
import { sum } from '../../domain/sum';
import { AUCTION_CHANNEL } from '../../schemas/values';
import type { Order, ReservationRequest } from './order';

export function allRequests(order: Order): ReservationRequest[] {
  return order.lines.flatMap(({ requests }) => requests);
}

export function someRequest(order: Order, test: (request: ReservationRequest) => boolean): boolean {
  return order.lines.some(({ requests }) => requests.some(test));
}

export function isUnpaidLot(order: Order): boolean {
  return order.channel === AUCTION_CHANNEL && !order.paid;
}

export function openUnits(order: Order): number {
  return sum(order.lines, (each) => sum(each.requests, (made) => made.open));
}

export function placedAt(order: Order): number | null {
  let earliest = order.states.find(({ lines }) => lines.length > 0)?.at ?? Infinity;
  for (const { steps } of order.lines) earliest = Math.min(earliest, steps[0]?.at ?? Infinity);
  return earliest === Infinity ? null : earliest;
}

export function isPaid(order: Order): boolean {
  return order.paid || order.states.at(-1)?.paid === true;
}

/** Whether the order is known not to have been paid for. Most channels say nothing, and send only paid orders. */
export function isUnpaid(order: Order): boolean {
  const saysSo = order.states.at(-1)?.paid === false || (order.states.length === 0 && order.placedUnpaid);
  return !isPaid(order) && (saysSo || expiryOf(order) !== null);
}

/** A state's word replaces that of `placed`, which can then only extend a hold. */
export function expiryOf({ states, expiresAt }: Order): number | null {
  const stated = states.at(-1)?.expiresAt;
  return stated === undefined ? expiresAt : stated && Math.max(stated, expiresAt ?? 0);
}

export function hasShipped({ updates, states }: Order): boolean {
  return [updates, states.at(-1)?.movements ?? []].some((all) => all.some(({ kind }) => kind === 'shipped'));
}

/** When the order is released, if it is a hold that has been neither paid nor shipped. */
export function holdDeadline(order: Order): number | null {
  const expiresAt = expiryOf(order);
  return expiresAt === null || isPaid(order) || hasShipped(order) ? null : expiresAt;
}

export function hasExpired(order: Order): boolean {
  const deadline = holdDeadline(order);
  return deadline !== null && deadline <= order.checkedAt;
}
