import { z } from 'zod';
import { DAY_MS, MINUTE_MS } from '../../schemas/values';
import type { Http } from '../marketplace/http';
import type { OrderPage } from '../marketplace/marketplace';
import { type PulledOrder, readOrder } from '../marketplace/pulled-order';
import { name } from '../shop';
import { modifiedAfter, type Page, pagesOf } from './api';
import type { Holds } from './holds';
import { ORDER_FIELDS, orderState } from './order-state';

const OVERLAP_MS = 5 * MINUTE_MS;
/** A plugin's own status may mean that an order is over, so an older one is not taken to be open. */
const OTHER_STATUSES_MS = 30 * DAY_MS;

const outline = z.object({ status: z.string(), line_items: z.array(z.object({ sku: name })) });

export async function* orders(http: Http, holds: Holds, cursor: string | null): AsyncIterable<OrderPage> {
  const statesOf = ({ rows, date }: Page): OrderPage['orders'] =>
    rows.map((row) => readOrder(String(row.id), () => stateOf(row, holds.heldOf(row, date).length > 0)));
  // The end of a hold changes what is left to sell, and does not change its order, so these are looked at every time.
  const pending = await holds.refresh();
  yield { orders: statesOf(pending) };

  const changed = modifiedAfter(cursor === null ? pending.date - OTHER_STATUSES_MS : Number(cursor) - OVERLAP_MS);
  // `any` leaves out the bin.
  const other = cursor === null ? { status: 'pending,on-hold,processing' } : { ...changed, status: 'trash' };
  for (const filter of [other, { ...changed, status: 'any' }]) {
    for await (const page of pagesOf(http, '/orders', { ...filter, _fields: ORDER_FIELDS })) {
      yield { orders: statesOf(page).filter((order) => cursor !== null || isOpen(order)) };
    }
  }
  yield { orders: [], cursor: String(pending.date) };
}

function stateOf(row: unknown, isHeld: boolean): PulledOrder {
  const { status, line_items: lines } = outline.parse(row);
  const skus = lines.flatMap(({ sku }) => sku ?? []);
  return { ...orderState(row), skus, undeducted: status === 'pending' && !isHeld };
}

function isOpen(order: OrderPage['orders'][number]): boolean {
  return 'unreadable' in order || order.events.some(({ lines, shipments }) => lines?.length && !shipments?.length);
}
