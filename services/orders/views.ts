import { sum } from '../../domain/sum';
import { formatOptionalTime, formatTime } from '../../runtime/wire/time';
import type { OrderSummary, OrderView } from '../../schemas/queries/orders';
import { hasExpired, type Order, openUnits, placedAt } from './order';
import { chronologically } from './progress/naming';
import { progressOf } from './progress/progress';

export function summaryOf(order: Order): OrderSummary {
  const { channel, orderId } = order;
  return {
    channel,
    orderId,
    status: statusOf(order),
    placedAt: formatOptionalTime(placedAt(order)),
    openUnits: openUnits(order),
  };
}

function statusOf(order: Order): OrderSummary['status'] {
  if (order.lines.length === 0) return 'unplaced';
  if (openUnits(order) > 0) return order.stranded ? 'stranded' : 'open';
  return hasExpired(order) ? 'expired' : 'closed';
}

export function viewOf(order: Order): OrderView {
  const progress = progressOf(order);
  return {
    ...summaryOf(order),
    buyer: order.buyer,
    paid: order.paid,
    expiresAt: formatOptionalTime(order.expiresAt),
    lines: progress.lines.map((each) => ({
      lineId: each.line.lineId,
      sku: each.line.sku,
      ordered: each.ordered,
      rejected: each.rejected,
      cancelled: each.cancelled,
      shipped: each.shipped,
      open: sum(each.line.requests, ({ open }) => open),
      outcomes: each.line.requests.map(({ quantity, state, published }) => ({
        quantity,
        outcome: !published || state === 'asked' || state === 'short' ? 'pending' : state,
      })),
    })),
    returns: [...progress.returns]
      .map(([sku, { returns, announced }]) => ({
        sku,
        restocked: sum(returns, ({ units }) => units),
        announced: sum(announced, ({ units }) => units),
      }))
      .filter(({ restocked, announced }) => restocked + announced > 0),
    events: order.updates.toSorted(chronologically).map(({ kind, at, reference, lineId, sku, quantity, warehouse }) => {
      return { type: kind, occurredAt: formatTime(at), reference, lineId, sku, quantity, warehouse };
    }),
  };
}
