import { z } from 'zod';
import { bufferSummary } from '../../../client/queries/buffer-summary';
import { listStock, search, searchOrders, WAIT_MS } from '../../../client/queries/search';
import { stockCsv } from '../../../client/queries/stock-csv';
import { ORDER_FILTERS } from '../../../schemas/queries/order-states';
import {
  MAX_LIST_PAGE,
  MAX_MATCHES,
  MAX_SEARCH_LENGTH,
  matches,
  orderList,
  stockList,
} from '../../../schemas/queries/search';
import { STOCK_SORTS, STOCK_STATES } from '../../../schemas/queries/stock-filters';
import { amount, int, list, text } from '../../../schemas/queries/stock-views';
import { readCsv } from '../csv-route';
import { limit, name, read } from '../route';

const q = z
  .string()
  .max(MAX_SEARCH_LENGTH)
  .describe('Words that must all occur, in any case, with or without accents.');
const page = { after: z.string().optional(), limit: limit(50, MAX_LIST_PAGE) };
const polled = { waitMs: WAIT_MS.polled };

const stockFilter = {
  q: q.optional(),
  only: z.enum(STOCK_STATES).optional(),
  warehouse: name.optional().describe('Only its SKUs, with its figures.'),
  channel: name.optional().describe('Only the SKUs that it lists. `out` and `hidden` are then about it.'),
  sort: z.enum(STOCK_SORTS).default('sku'),
  order: z.enum(['ascending', 'descending']).default('ascending'),
};

export const searchRoutes = [
  read('/v1/search', {
    id: 'search',
    summary: 'SKUs, orders, deliveries and lots, by any part of an id, a product name or an order number.',
    input: { q, limit: limit(10, MAX_MATCHES).describe('For each kind.') },
    answer: matches,
    handle: (gateway, request) => search(gateway, { ...request, ...polled }),
  }),
  read('/v1/search/stock', {
    id: 'searchStock',
    summary: 'Stock, filtered and sorted.',
    input: { ...stockFilter, ...page },
    answer: stockList,
    handle: (gateway, filter) => listStock(gateway, { ...filter, ...polled }),
  }),
  readCsv('/v1/search/stock.csv', {
    id: 'searchStockCsv',
    summary: 'Every row of that list.',
    input: stockFilter,
    table: (gateway, filter) => stockCsv(gateway, gateway.settings(), filter),
  }),
  read('/v1/search/orders', {
    id: 'searchOrders',
    summary: 'Orders in every state, the newest first.',
    input: {
      q: q.optional(),
      state: z.enum(ORDER_FILTERS).optional().describe("The order's status, or the state of any of its units."),
      channel: name.optional(),
      ...page,
    },
    answer: orderList,
    handle: (gateway, filter) => searchOrders(gateway, { ...filter, ...polled }),
  }),
  read('/v1/buffer', {
    id: 'getBuffer',
    summary: 'How much the buffer keeps off sale, and the way to sell the last units.',
    input: {},
    answer: z.object({
      channels: list(
        z.object({
          channel: text,
          stockedSkus: int,
          hiddenSkus: int.describe('Stocked SKUs of which the buffer leaves nothing to sell.'),
          offeredUnits: amount,
          bufferedUnits: amount,
        }),
      ),
      sentences: list(text).describe('As `stockline status` prints them. There are none if no SKU is hidden.'),
    }),
    handle: (gateway) => bufferSummary(gateway, gateway.settings()),
  }),
] as const;
