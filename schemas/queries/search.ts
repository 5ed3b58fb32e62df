import { z } from 'zod';
import { query } from '../../runtime/query';
import { LOT_STATUSES } from '../topics/settlement';
import { deliverySummary } from './delivery-views';
import { LINE_STATES, type ORDER_FILTERS, ORDER_STATUSES } from './order-states';
import { STOCK_STATES, type StockSort, type StockState } from './stock-filters';
import { amount, byName, flag, int, level, list, next, text, time } from './stock-views';

export const MAX_SEARCH_LENGTH = 200;
export const MAX_MATCHES = 100;
export const MAX_LIST_PAGE = 1000;

const listedStock = z.object({
  sku: text,
  name: text.nullable(),
  type: z.enum(['stock', 'kit', 'name', 'untracked']),
  ...level,
  free: amount,
  incoming: amount,
  short: amount.describe('The reserved units that it lacks, if it is oversold, and otherwise 0.'),
  states: list(z.enum(STOCK_STATES)),
  available: byName.describe('What each channel that lists it may sell, rounded down.'),
  buffered: z.record(text, amount).describe('What the buffer keeps back from each of those channels.'),
});
export type ListedStock = z.infer<typeof listedStock>;

export const stateUnits = list(z.object({ state: z.enum(LINE_STATES), quantity: amount }));

/** It has no buyer, so the index holds none. */
const listedOrder = z.object({
  channel: text,
  orderId: text,
  orderNumber: text.nullable(),
  status: z.enum(ORDER_STATUSES),
  placedAt: time.nullable(),
  states: stateUnits.describe('What has become of its units, over all lines.'),
  warehouses: list(text).describe('Where its units are reserved, or were shipped from.'),
});
export type ListedOrder = z.infer<typeof listedOrder>;

const listedLot = z.object({ lotId: text, status: z.enum(LOT_STATUSES), endsAt: time });
export type ListedLot = z.infer<typeof listedLot>;

const behind = flag.describe('The index is more than a few seconds behind, so recent changes may be missing.');
const page = {
  total: int.nullable().describe('How many pass the filters. It is null with `q`.'),
  next,
  behind,
};

export const matches = z.object({
  skus: list(listedStock),
  orders: list(listedOrder),
  deliveries: list(deliverySummary),
  lots: list(listedLot),
  more: list(z.enum(['skus', 'orders', 'deliveries', 'lots'])).describe('The lists that `limit` has cut short.'),
  behind,
});
export type Matches = z.infer<typeof matches>;

export const stockList = z.object({
  stock: list(listedStock),
  counts: z
    .record(z.enum(STOCK_STATES), int)
    .describe('The SKUs in each state, in that warehouse and on that channel.'),
  warehouses: list(text).describe('All that there are to filter by.'),
  channels: list(text),
  ...page,
});
export type StockList = z.infer<typeof stockList>;

export const orderList = z.object({ orders: list(listedOrder), channels: list(text), ...page });
export type OrderList = z.infer<typeof orderList>;

/** `waitMs` is how long the answer may wait for the index to read what has been committed by now. */
export type Asked = Readonly<{ limit: number; waitMs: number }>;
type Listing = Readonly<{ q?: string; channel?: string; after?: string | null }>;

export type StockFilter = Listing &
  Readonly<{ only?: StockState; warehouse?: string; sort?: StockSort; order?: 'ascending' | 'descending' }>;
export type OrderFilter = Listing & Readonly<{ state?: (typeof ORDER_FILTERS)[number] }>;

export const searchQuery = query<Asked & { q: string }, Matches>('search', 'search');
export const stockListQuery = query<Asked & StockFilter, StockList>('search', 'stock');
export const orderListQuery = query<Asked & OrderFilter, OrderList>('search', 'orders');
