import { sum, unitsOf } from '../../domain/sum';
import { inUnits, toUnits } from '../../runtime/codec/quantity';
import { formatOptionalTime, formatTime } from '../../runtime/wire/time';
import type {
  LineUnits,
  OrderEventView,
  OrderLineView,
  OrderSummary,
  OrderView,
} from '../../schemas/queries/order-views';
import type { ListedOrder } from '../../schemas/queries/search';
import { partsIn } from './kits';
import { byState, sharesOf, warehousesOf } from './line-states';
import { type Order, type ReservationRequest, type Update, WHOLE_ORDER } from './order';
import { outcomeOf, promisedAtOf } from './outcomes';
import type { LineProgress } from './progress/line-progress';
import { chronologically } from './progress/naming';
import { type Progress, progressOf } from './progress/progress';
import { sourcesOf } from './sources';
import { expiryOf, hasExpired, isPaid, openUnits, placedAt } from './status';
import { isUnmatched } from './unmatched';

export function summaryOf(order: Order): OrderSummary {
  const { channel, orderId } = order;
  return {
    channel,
    orderId,
    status: statusOf(order),
    placedAt: formatOptionalTime(placedAt(order)),
    openUnits: toUnits(openUnits(order)),
    warehouses: [...new Set(order.lines.flatMap(sourcesOf).map(({ warehouse }) => warehouse))].sort(),
    doubted: openLines(order, ({ state }) => state === 'doubted'),
    unmatched: openLines(order, isUnmatched),
  };
}

function statusOf(order: Order): OrderSummary['status'] {
  if (openUnits(order) > 0) return order.stranded ? 'stranded' : 'open';
  if (order.replacedBy) return 'replaced';
  if (order.lines.length + order.states.length === 0) return 'unplaced';
  return hasExpired(order) ? 'expired' : 'closed';
}

function openLines(order: Order, test: (request: ReservationRequest) => boolean): LineUnits[] {
  return order.lines.flatMap(({ lineId, sku, requests }) => {
    const quantity = sum(requests, (request) => (test(request) ? request.open : 0));
    return quantity > 0 ? { lineId, sku, quantity: toUnits(quantity) } : [];
  });
}

export function listedOrder(order: Order): ListedOrder {
  const { channel, orderId, orderNumber } = order;
  const progress = progressOf(order);
  return {
    channel,
    orderId,
    orderNumber,
    status: statusOf(order),
    placedAt: formatOptionalTime(placedAt(order)),
    states: byState(progress.lines.flatMap((line) => sharesOf(order, progress, line))),
    warehouses: [...new Set(progress.lines.flatMap(warehousesOf))].sort(),
  };
}

export function viewOf(order: Order): OrderView {
  const progress = progressOf(order);
  // A line that only an older state held is left out, unless it has had an outcome or has shipped.
  const lines = progress.lines.filter(
    ({ line, ordered, shipped }) => ordered + shipped > 0 || line.requests.length > 0,
  );
  return {
    ...summaryOf(order),
    orderNumber: order.orderNumber,
    warehouse: order.warehouse?.name ?? null,
    buyer: order.buyer,
    paid: isPaid(order),
    expiresAt: formatOptionalTime(expiryOf(order)),
    lines: lines.map((line) => lineView(order, progress, line)),
    returns: [...progress.returns]
      .map(([sku, { returns, announced }]) => ({
        sku,
        ...inUnits({ restocked: unitsOf(returns), announced: unitsOf(announced) }),
      }))
      .filter(({ restocked, announced }) => restocked + announced > 0),
    events: eventsOf(order),
    replaces: order.replaces.map(({ orderId }) => orderId),
    replacedBy: order.replacedBy?.orderId ?? null,
    resolvedDoubts: order.resolvedDoubts.map((each) => ({
      ...each,
      quantity: toUnits(each.quantity),
      at: formatTime(each.at),
    })),
  };
}

function lineView(order: Order, progress: Progress, own: LineProgress): OrderLineView {
  const { line, ordered, rejected, cancelled, shipped, toRefund } = own;
  const { lineId, sku, requests, parts } = line;
  return {
    lineId,
    sku,
    ...inUnits({ ordered, rejected, cancelled, shipped, open: sum(requests, ({ open }) => open), toRefund }),
    states: byState(sharesOf(order, progress, own)),
    warehouses: warehousesOf(own),
    outcomes: requests.map((each) => ({
      quantity: toUnits(each.quantity),
      outcome: (each.published && outcomeOf(each)) || 'pending',
    })),
    parts: (parts ?? partsIn(order, sku))?.map((part) => ({ sku: part.sku, quantity: toUnits(part.quantity) })) ?? null,
    from: sourcesOf(line).map(({ warehouse, sku, units }) => ({ warehouse, sku, quantity: toUnits(units) })),
    promisedAt: formatOptionalTime(promisedAtOf(requests.filter(({ open }) => open > 0))),
  };
}

type Shown = Pick<Update, 'at' | 'reference' | 'lineId' | 'sku' | 'quantity' | 'warehouse'> & {
  kind: OrderEventView['type'];
};

function eventsOf({ updates, states }: Order): OrderEventView[] {
  const shown = (all: readonly Shown[], stated: boolean): OrderEventView[] =>
    all.map(({ kind, at, reference, lineId, sku, quantity, warehouse }) => {
      const units = quantity && toUnits(quantity);
      return { type: kind, occurredAt: formatTime(at), reference, lineId, sku, quantity: units, warehouse, stated };
    });
  const newest = states.slice(-1);
  const state = newest.map(
    ({ at }): Shown => ({ kind: 'state', at, reference: null, warehouse: null, ...WHOLE_ORDER }),
  );
  const movements = newest.flatMap((each) => each.movements.toSorted(chronologically));
  return [...shown(updates.toSorted(chronologically), false), ...shown([...movements, ...state], true)].sort(
    (a, b) => Date.parse(a.occurredAt) - Date.parse(b.occurredAt),
  );
}
