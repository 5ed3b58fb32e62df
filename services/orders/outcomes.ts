import { formatQuantity, roundedUp, toUnits } from '../../runtime/codec/quantity';

/** What an order tells its channel, its buyer and the seller. */
import { orderKey, type Source } from '../../schemas/messages/orders';
import type { Outcome } from '../../schemas/topics/outbound';
import type { Effect } from './effect';
import { partRequestsOf } from './kits';
import type { Order, ReservationRequest } from './order';
import { namedStates } from './progress/quantities';
import { isUndecided } from './request-states';
import type { ShortagePolicy } from './requests';
import { awaitsRouting } from './routing';
import { sourcesOf } from './sources';
import { hasShipped, isUnpaid, isUnpaidLot, openUnits, someRequest } from './status';

/** Null while the request is undecided. */
export function outcomeOf({ state }: ReservationRequest): Outcome['outcome'] | null {
  if (state === 'asked' || state === 'short' || state === 'givingWay' || state === 'deferred') return null;
  return state === 'doubted' ? 'backordered' : state;
}

/** Tells the channel each outcome that is decided and routed, and again each one whose reservation has moved. */
export function announceOutcomes(order: Order, policy: ShortagePolicy): Effect[] {
  const { channel, orderId } = order;
  const effects: Effect[] = [];
  // Under `cancel-order`, no line is promised while another may still take the whole order down.
  if (isUnpaidLot(order) || (policy === 'cancel-order' && someRequest(order, isUndecided))) return effects;
  for (const { lineId, sku, requests } of order.lines) {
    for (const request of requests) {
      const { quantity, published, moved } = request;
      const outcome = published && !moved ? null : outcomeOf(request);
      if (outcome === null || awaitsRouting(order, request)) continue;
      request.published = true;
      request.moved = false;
      const from = sourcesOf({ sku, requests: [request] }).map(publicSource);
      const rounded = roundedUp(quantity);
      if (published && from.length === 0) continue;
      const promisedAt = outcome === 'backordered' ? promisedAtOf([request]) : null;
      effects.push({
        type: 'outcome',
        outcome: {
          channel,
          orderId,
          lineId,
          sku,
          quantity: rounded.quantity,
          exact: rounded.exact,
          outcome,
          from: from.length > 0 ? from : null,
          moved: published || null,
          promisedAt,
        },
      });
      if (outcome === 'unmatched' && !published) effects.push(unmatchedAlert(order, sku, request));
    }
  }
  return effects;
}

function publicSource({ warehouse, sku, units }: Source): NonNullable<Outcome['from']>[number] {
  const { quantity, exact } = roundedUp(units);
  return { warehouse, sku, quantity, exact };
}

/** When the last delivery that these requests wait for is due. */
export function promisedAtOf(requests: readonly ReservationRequest[]): number | null {
  const dates = requests.flatMap(partRequestsOf).flatMap(({ promisedAt }) => promisedAt ?? []);
  return dates.length > 0 ? Math.max(...dates) : null;
}

function unmatchedAlert(order: Order, sku: string, { quantity, parts }: ReservationRequest): Effect {
  const goods = `${formatQuantity(quantity)} of ${sku}`;
  if (parts?.length === 0)
    return alert(order, 'unmatched_order', `is too large to reserve the parts for ${goods}`, sku);
  const part = parts?.find(({ state }) => state === 'unmatched')?.part.sku;
  const uncounted = part === undefined ? 'which' : `and so ${part}, which`;
  return alert(order, 'unmatched_order', `reserves ${goods}, ${uncounted} has never been counted`, part ?? sku);
}

/** Reports a rejection, with so many lines that count as short. The first time, it apologises. */
export function shortageOf(order: Order, short: number): Effect {
  if (order.apologised) return { type: 'shortage', lines: short, apology: null };
  order.apologised = true;
  const { channel, orderId } = order;
  const lines = order.lines.flatMap(({ lineId, sku, requests }) =>
    requests
      .filter(({ state }) => state === 'rejected')
      .map(({ quantity }) => ({ lineId, sku, quantity: toUnits(quantity) })),
  );
  const wholeOrder = openUnits(order) === 0 && !hasShipped(order);
  const names = { channel, orderId, orderNumber: order.orderNumber ?? orderId, buyer: order.buyer ?? '' };
  return { type: 'shortage', lines: short, apology: { ...names, unpaid: isUnpaid(order), wholeOrder, lines } };
}

export function strandedAlert(order: Order): Effect {
  return alert(order, 'stranded_reservation', `has reserved ${formatQuantity(openUnits(order))} units for 48 hours`);
}

/** A line of the newest state that has never had a SKU waits for an older event to name one. */
export function unnamedLineAlerts(order: Order): Effect[] {
  const unnamed =
    namedStates(order)
      .at(-1)
      ?.lines.filter(({ sku }) => sku === null) ?? [];
  if (!unnamed[0]) return [];
  const more = unnamed.length > 1 ? ` and ${unnamed.length - 1} more` : '';
  return [
    alert(order, 'unmatched_order', `has no SKU for line ${unnamed[0].lineId}${more}, and reserves nothing for it`),
  ];
}

function alert(
  order: Order,
  kind: 'unmatched_order' | 'stranded_reservation',
  what: string,
  sku: string | null = null,
): Effect {
  return { type: 'alert', kind, message: `order ${orderKey(order.channel, order.orderId)} ${what}`, sku };
}
