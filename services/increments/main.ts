import type { MessageContext, Service } from '../../domain/service';
import { admitStock } from '../../domain/stock-input';
import { relay, requireFormat } from '../../runtime/service';
import { ledgerLive } from '../../schemas/messages/ledger';
import { stockDeliveries } from '../../schemas/topics/deliveries';
import { type Increment, stockIncrements } from '../../schemas/topics/inbound';
import { routeDelivery } from './deliveries';

function route(increment: Increment, context: MessageContext): void {
  const { sku, eventId, delta, occurredAt, kind, reason } = increment;
  const place = admitStock(context, increment, occurredAt);
  // Nothing has moved when the delta is 0, so it must not make a count stale.
  if (!place || delta === 0) return;
  if (kind === 'pick') requireFormat(context, 2);
  const { warehouse, channel } = place;
  context.send(ledgerLive, sku, {
    type: 'increment',
    sku,
    warehouse,
    channel,
    eventId,
    delta,
    occurredAt,
    kind,
    reason,
  });
}

export const service: Service = {
  name: 'increments',
  relays: [relay(stockIncrements, route), relay(stockDeliveries, routeDelivery)],
};
