import { z } from 'zod';
import { explain } from '../../../client/queries/explain';
import { historyOf, MAX_HISTORY_PAGE, MAX_SERIES_POINTS, seriesOf } from '../../../client/queries/history';
import { MAX_STOCK_PAGE, stockOf, stockPage, stockThen } from '../../../client/queries/stock';
import * as answers from '../answers';
import { Refusal } from '../refusal';
import { instantOf, limit, moment, name, read } from '../route';

export const stockRoutes = [
  read('/v1/stock', {
    id: 'getStock',
    summary: "A SKU's stock, now or in the past.",
    input: {
      sku: name,
      at: moment('last').optional().describe('Counts what had happened by this time, or by the close of this date.'),
      bookedAt: moment('last').optional().describe('Counts what the ledger had booked by this time.'),
    },
    answer: answers.stock,
    handle(gateway, { sku, at, bookedAt }) {
      const time = instantOf(gateway, at ?? bookedAt);
      if (time === undefined) return stockOf(gateway, sku);
      if (at !== undefined && bookedAt !== undefined) throw new Refusal(400, 'give at or bookedAt, not both');
      return stockThen(gateway, sku, { by: at === undefined ? 'bookedAt' : 'occurredAt', time });
    },
  }),
  read('/v1/skus', {
    id: 'listSkus',
    summary: 'SKUs in order, with their stock.',
    input: { prefix: name.optional(), after: name.optional(), limit: limit(50, MAX_STOCK_PAGE) },
    answer: answers.stockPage,
    handle: stockPage,
  }),
  read('/v1/explanation', {
    id: 'explainStock',
    summary: "Each step from the shelf to each channel's availability.",
    input: { sku: name },
    answer: answers.explanation,
    handle: (gateway, { sku }) => explain(gateway, sku),
  }),
  read('/v1/history', {
    id: 'getHistory',
    summary: "A SKU's entries in the ledger.",
    input: {
      sku: name,
      order: z.enum(['newest', 'oldest']).default('newest'),
      after: z.coerce.number().int().min(0).optional(),
      limit: limit(50, MAX_HISTORY_PAGE),
      from: moment('start').optional().describe('Only what happened from this date or time on.'),
      to: moment('end').optional().describe('Only what happened before this time, or by the end of this date.'),
    },
    answer: answers.history,
    handle: (gateway, { sku, from, to, ...options }) =>
      historyOf(gateway, sku, { ...options, from: instantOf(gateway, from), to: instantOf(gateway, to) }),
  }),
  read('/v1/series', {
    id: 'getSeries',
    summary: "A SKU's totals over time, for a chart.",
    input: {
      sku: name,
      from: moment('start').optional(),
      to: moment('last').optional(),
      points: limit(200, MAX_SERIES_POINTS),
    },
    answer: answers.series,
    handle: (gateway, { sku, from, to, points }) =>
      seriesOf(gateway, sku, { points, from: instantOf(gateway, from), to: instantOf(gateway, to) }),
  }),
];
