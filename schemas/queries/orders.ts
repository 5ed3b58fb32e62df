import { query } from '../../runtime/query';
import type { OrderName } from '../messages/orders';
import type { Holder, OrderSummary, OrderView } from './order-views';

export type OrderPageRequest = Readonly<{
  only: 'open' | 'stranded' | 'doubted' | 'unmatched';
  after: string | null;
  limit: number;
}>;
/** `next` is the `after` of the following page, or null after the last. A page before the last may be short. */
export type OrderPage = Readonly<{ orders: readonly OrderSummary[]; next: string | null }>;

/** `lines` were answered in the last 24 hours, and `conflicts` are those of them that stock could not cover. */
export type OrderHealth = Readonly<{
  open: number;
  stranded: number;
  doubted: number;
  lines: number;
  conflicts: number;
}>;

export const orderQuery = query<OrderName, OrderView | null>('orders', 'order');
export const orderPageQuery = query<OrderPageRequest, OrderPage>('orders', 'order-page');
/** The orders that reserve any of these stocked SKUs, among one page of a partition's open orders. */
export const holderPageQuery = query<
  { skus: readonly string[]; after: string | null },
  { orders: Holder[]; next: string | null }
>('orders', 'holder-page');
export const orderHealthQuery = query<null, OrderHealth>('orders', 'order-health');
