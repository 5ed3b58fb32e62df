import type { StateUnits } from '../../schemas/queries/order-states';
import type { OrderView, RejectionReason } from '../../schemas/queries/order-views';
import { formatTable, safeText } from '../output';

export function describeOrder(order: OrderView, rejections: readonly RejectionReason[] = []): string {
  const facts = [
    `${order.channel}/${order.orderId} is ${order.status}`,
    order.orderNumber && `number ${order.orderNumber}`,
    order.replacedBy && `merged into ${order.replacedBy}`,
    order.replaces.length > 0 && `replaces ${order.replaces.join(' and ')}`,
    order.placedAt && `placed ${order.placedAt}`,
    order.warehouse && `asks for ${order.warehouse}`,
    order.buyer && `for ${order.buyer}`,
    order.paid ? 'paid' : order.expiresAt && `held until ${order.expiresAt}`,
  ];
  const lines = order.lines.map((it) => {
    const outcomes = it.outcomes.map(({ quantity, outcome }) => `${quantity} ${outcome}`).join(', ');
    return [
      it.lineId,
      it.sku,
      it.ordered,
      it.rejected,
      it.cancelled,
      it.shipped,
      it.open,
      outcomes || null,
      describeStates(it.states),
      it.warehouses.join(', ') || null,
    ];
  });
  const sources = order.lines.flatMap(({ lineId, from }) =>
    from.map((it) => [lineId, it.warehouse, it.sku, it.quantity]),
  );
  const promises = order.lines.flatMap(({ lineId, promisedAt }) => (promisedAt ? [[lineId, promisedAt]] : []));
  const reasons = rejections.map((it) => [it.lineId, it.units, it.why]);
  const returns = order.returns.map((it) => [it.sku, it.restocked, it.announced]);
  const events = order.events.map((it) => {
    const type = it.stated && it.type !== 'state' ? `${it.type} (state)` : it.type;
    return [it.occurredAt, type, it.lineId ?? it.sku ?? '(all)', it.quantity, it.reference, it.warehouse];
  });
  const answers = order.resolvedDoubts.map((it) => [it.at, it.lineId, it.quantity, it.verdict, it.by, it.reason]);
  return [
    safeText(facts.filter(Boolean).join(', ')),
    lines.length &&
      formatTable(
        ['LINE', 'SKU', 'ORDERED', 'REJECTED', 'CANCELLED', 'SHIPPED', 'OPEN', 'OUTCOMES', 'NOW', 'WAREHOUSE'],
        lines,
      ),
    reasons.length && formatTable(['LINE', 'REJECTED', 'WHY'], reasons),
    sources.length && formatTable(['LINE', 'RESERVED IN', 'SKU', 'UNITS'], sources),
    promises.length && formatTable(['LINE', 'PROMISED'], promises),
    order.doubted.length &&
      safeText(`In doubt, to keep or reject: line ${order.doubted.map((it) => it.lineId).join(', ')}`),
    answers.length && formatTable(['TIME', 'LINE', 'UNITS', 'DOUBT', 'BY', 'REASON'], answers),
    returns.length && formatTable(['SKU', 'RESTOCKED', 'ANNOUNCED'], returns),
    events.length && formatTable(['TIME', 'EVENT', 'LINE', 'UNITS', 'REFERENCE', 'WAREHOUSE'], events),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function describeStates(states: readonly StateUnits[]): string | null {
  return (
    states.map(({ quantity, state }) => `${quantity} ${state === 'doubted' ? 'in doubt' : state}`).join(', ') || null
  );
}
