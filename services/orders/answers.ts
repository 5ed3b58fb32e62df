import type { OrdersMessage, OrdersMessageOf } from '../../schemas/messages/orders';
import { define, partRequestsOf } from './kits';
import type { Order, PartRequest, ReservationRequest } from './order';
import { advance } from './request-states';
import { takeSources } from './sources';
import { redefine, takeCount } from './unmatched';

/** What the ledger says about an order's demands. */
export type Answer = OrdersMessageOf<'requestAnswered' | 'defined' | 'redefined' | 'counted' | 'reservedIn'>;

export function isAnswer(message: OrdersMessage): message is Answer {
  const { type } = message;
  return (
    type === 'requestAnswered' ||
    type === 'defined' ||
    type === 'redefined' ||
    type === 'counted' ||
    type === 'reservedIn'
  );
}

export function takeAnswers(order: Order, answers: readonly Answer[]): void {
  // Ids count up from zero, so an array serves as their index.
  const byId = new Array<readonly [ReservationRequest, PartRequest] | undefined>(order.nextRequest);
  for (const { requests } of order.lines) {
    for (const request of requests) for (const part of partRequestsOf(request)) byId[part.id] = [request, part];
  }
  for (const each of answers) {
    if (each.type === 'defined') define(order, each.sku, each.definition);
    else if (each.type === 'redefined') redefine(order, each.sku, each.definition);
    else if (each.type === 'counted') takeCount(order, each.sku);
    else if (each.type === 'reservedIn') takeSources(order, each);
    else {
      const [request, part] = byId[each.request] ?? [];
      // A definition earlier in the list may have replaced the part.
      if (request && part && partRequestsOf(request).includes(part)) takeAnswer(request, part, each);
    }
  }
}

function takeAnswer(request: ReservationRequest, part: PartRequest, answer: OrdersMessageOf<'requestAnswered'>): void {
  const before = part.state;
  advance(request, answer.answer, part);
  // A request in doubt had its units already.
  if (part.state === before || before === 'doubted') return;
  part.from = answer.from;
  part.warehouses = request.published ? null : answer.warehouses;
  part.promisedAt = answer.promisedAt;
}
