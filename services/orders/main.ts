import type { Context, Service } from '../../domain/service';
import { answer } from '../../runtime/query';
import { type Handlers, relay, timer } from '../../runtime/service';
import { type OrdersMessage, ordersInbox } from '../../schemas/messages/orders';
import { orderHealthQuery, orderPageQuery, orderQuery } from '../../schemas/queries/orders';
import { orderEvents } from '../../schemas/topics/inbound';
import { Desk } from './desk';
import { routeEvent } from './intake';
import { onLotMessage } from './lot-orders';
import { apologyFallbacks, openOrders, orderLines, reservationConflicts, strandedReservations } from './metrics';
import { activeTable, bookKey, OrderBook, TABLES } from './order-book';
import { Outcomes } from './outcomes';
import { relocate } from './relocation';
import { summaryOf, viewOf } from './views';

function open(context: Context): Handlers<OrdersMessage> {
  const book = new OrderBook(context);
  const outcomes = new Outcomes(context);
  const desk = new Desk(context, book, outcomes);
  return {
    handle(message): void {
      if (message.type === 'event') desk.onEvent(message);
      else if (message.type === 'requestAnswered') desk.onAnswer(message);
      else if (message.type === 'release') desk.onRelease(message);
      else onLotMessage(context, desk, message);
    },
    finish(): void {
      desk.takeAnswers();
      const { lines, conflicts } = outcomes.finish();
      book.finish(lines, conflicts);
    },
    onSettings: () => outcomes.onSettings(),
    timers: [
      // A payment, shipment or return that is queued is read before the deadline that it would cancel.
      timer({
        table: activeTable,
        after: [[orderEvents], [ordersInbox]],
        fire: (key, order) => desk.onDue(key, order),
      }),
    ],
    answers: [
      answer(orderQuery, ({ channel, orderId }) => {
        const order = book.get(bookKey(channel, orderId));
        return order ? viewOf(order) : null;
      }),
      answer(orderPageQuery, (request) => {
        const { orders, next } = book.page(request);
        return { orders: orders.map(summaryOf), next };
      }),
      answer(orderHealthQuery, () => book.health()),
    ],
    measure(): void {
      const health = book.health();
      openOrders.inc(health.open);
      strandedReservations.inc(health.stranded);
    },
  };
}

export const service: Service = {
  name: 'orders',
  relays: [relay(orderEvents, routeEvent)],
  processor: { inboxes: [ordersInbox], tables: TABLES, open, relocate },
  metrics: [orderLines, reservationConflicts, apologyFallbacks],
  gauges: [openOrders, strandedReservations],
};
