import type { Context, Service } from '../../domain/service';
import { answer } from '../../runtime/query';
import { type Handlers, relay, timer } from '../../runtime/service';
import { type OrdersMessage, ordersInbox } from '../../schemas/messages/orders';
import { orderHealthQuery, orderPageQuery, orderQuery } from '../../schemas/queries/orders';
import { orderEvents } from '../../schemas/topics/inbound';
import { OrderHandler } from './handler';
import { holderAnswer } from './holders';
import { routeEvent } from './intake';
import {
  apologyFallbacks,
  doubtedOrders,
  openOrders,
  orderLines,
  reservationConflicts,
  strandedReservations,
} from './metrics';
import { activeTable, indexKey, OrderIndex, TABLES } from './order-index';
import { rejectionSweep, rejectionSweepTable, startRejectionSweep } from './rejection-sweep';
import { relocate } from './relocation';
import { replayedTable } from './replayed-rejections';
import { summaryOf, viewOf } from './views';

function open(context: Context): Handlers<OrdersMessage> {
  const index = new OrderIndex(context);
  const handler = new OrderHandler(context, index);
  return {
    handle: (message) => handler.handle(message),
    finish: () => handler.finish(),
    onSettings(): void {
      handler.onSettings();
      startRejectionSweep(context);
    },
    timers: [
      // A payment, shipment or return that is queued is read before the deadline that it would cancel.
      timer({
        table: activeTable,
        after: [[orderEvents], [ordersInbox]],
        fire: (key, order) => handler.onDue(key, order),
      }),
      rejectionSweep(context),
    ],
    answers: [
      answer(orderQuery, ({ channel, orderId }) => {
        const order = index.get(indexKey(channel, orderId));
        return order ? viewOf(order) : null;
      }),
      answer(orderPageQuery, (request) => {
        const { orders, next } = index.page(request);
        return { orders: orders.map(summaryOf), next };
      }),
      holderAnswer(context),
      answer(orderHealthQuery, () => index.health()),
    ],
    measure(): void {
      const health = index.health();
      openOrders.inc(health.open);
      strandedReservations.inc(health.stranded);
      doubtedOrders.inc(health.doubted);
    },
  };
}

export const service: Service = {
  name: 'orders',
  relays: [relay(orderEvents, routeEvent)],
  processor: { inboxes: [ordersInbox], tables: [...TABLES, rejectionSweepTable, replayedTable], open, relocate },
  metrics: [orderLines, reservationConflicts, apologyFallbacks],
  gauges: [openOrders, strandedReservations, doubtedOrders],
};
