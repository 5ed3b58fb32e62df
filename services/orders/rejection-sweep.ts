import type { Context } from '../../domain/service';
import { roundedUp } from '../../runtime/codec/quantity';
import { flag, optional, record, text, time } from '../../runtime/codec/shape';
import { type Timer, timer } from '../../runtime/service';
import { table } from '../../runtime/table';
import { orderRejections } from '../../schemas/topics/rejections';
import type { Order } from './order';
import { activeTable, closedTable } from './order-index';
import { everRejected } from './progress/line-progress';
import { progressOf } from './progress/progress';
import { someRequest } from './status';

// A rejection from before format level 2 has no record on `orders.rejections`, and a connector takes it to stand in full.
// So each partition walks its orders once, and publishes the lines of which less stands.

const KEY = 'sweep';
const ORDERS_PER_BATCH = 500;

const sweep = record('RejectionSweep', { dueAt: optional(time), inClosed: flag, after: optional(text) });
export const rejectionSweepTable = table('rejection_sweep', sweep, { dueAt: (row) => row.dueAt });

export function startRejectionSweep(context: Context): void {
  const rows = context.rows(rejectionSweepTable);
  if (context.formatLevel >= 2 && !rows.get(KEY)) rows.put(KEY, { dueAt: context.now, inClosed: false, after: null });
}

export function rejectionSweep(context: Context): Timer<unknown> {
  // Closed orders have no order that another replica would share, so it begins them again. A repeat does no harm.
  const closed = context.rows(closedTable).closed();
  const nextClosed = (): [string, Order][] =>
    Array.from({ length: ORDERS_PER_BATCH }, () => closed.next().value).filter((row) => row !== undefined);
  return timer({
    table: rejectionSweepTable,
    fire(_key, { dueAt, inClosed, after }): void {
      const page = inClosed ? nextClosed() : context.rows(activeTable).scan({ after, limit: ORDERS_PER_BATCH });
      for (const [, order] of page) {
        if (!someRequest(order, ({ state }) => state === 'rejected')) continue;
        const { channel, orderId } = order;
        for (const { line, toRefund: quantity } of progressOf(order).lines) {
          const { lineId, sku } = line;
          if (quantity < everRejected(line))
            context.publish(orderRejections, {
              channel,
              orderId,
              lineId,
              sku,
              ...roundedUp(quantity),
              changedAt: null,
            });
        }
      }
      const next = page[ORDERS_PER_BATCH - 1]?.[0] ?? null;
      const done = inClosed && next === null;
      context
        .rows(rejectionSweepTable)
        .put(KEY, { dueAt: done ? null : dueAt, inClosed: inClosed || next === null, after: next });
    },
  });
}
