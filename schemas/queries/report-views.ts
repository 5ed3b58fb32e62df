import { z } from 'zod';
import { amount, int, list, text, time } from './stock-views';

// How reports are shown. The command, the HTTP API and the console take their types from here.

export const REPORT_NAMES = ['stock', 'shrinkage', 'oversold', 'reorder'] as const;
export type ReportName = (typeof REPORT_NAMES)[number];

const heading = {
  from: time,
  to: time.describe('The first moment after the period.'),
  finalAt: time.nullable().describe('With `closeAfter`, when late news stops changing the figures.'),
  count: int.describe('How many rows the whole report has. Its CSV lists them all.'),
};

const shrinkage = {
  countedShort: amount.describe('What counts found to be missing.'),
  countedOver: amount.describe('What counts found beyond the book, opening counts apart.'),
  adjusted: amount.describe('The losses and finds that warehouses and people reported.'),
  writtenOff: amount.describe('The units of cancelled orders that did not go back on the shelf.'),
  lostInTransit: amount,
};

const stockFigures = z.object({
  opening: amount,
  openingCounts: amount.describe('Stock that was there before its first count told of it.'),
  received: amount,
  shipped: amount,
  returned: amount,
  picked: amount.describe('Units that were picked, less those that were shipped after their pick.'),
  transferred: amount,
  catalogue: amount.describe('Stock that moved to another name, or off the books of a SKU that became a kit.'),
  ...shrinkage,
  closing: amount.describe('The sum of all the other figures.'),
});
const shrinkageFigures = z.object({ ...shrinkage, shrinkage: amount.describe('Their sum. A loss is negative.') });

const place = { sku: text, warehouse: text };

export const stockReport = z.object({
  ...heading,
  rows: list(z.object({ ...place, ...stockFigures.shape })),
  warehouses: list(z.object({ warehouse: text, ...stockFigures.shape })),
  total: stockFigures,
});
export const shrinkageReport = z.object({
  ...heading,
  rows: list(z.object({ ...place, ...shrinkageFigures.shape })),
  warehouses: list(z.object({ warehouse: text, ...shrinkageFigures.shape })),
  total: shrinkageFigures,
});

export const OVERSELL_CAUSES = ['order', 'lot', 'count', 'loss', 'transfer', 'catalogue', 'no_stock', 'other'] as const;

const oversell = z.object({
  at: time,
  sku: text,
  outcome: z
    .enum(['rejected', 'short'])
    .describe('An order line was rejected, or stock fell short of its reservations.'),
  units: amount,
  channel: text.nullable(),
  orderId: text.nullable(),
  cause: z.enum(OVERSELL_CAUSES).describe('What had last lowered the free stock.'),
  why: text,
});
export const oversoldReport = z.object({
  ...heading,
  rows: list(oversell),
  causes: list(z.object({ cause: oversell.shape.cause, rows: int, units: amount })),
});

const reorder = z.object({
  sku: text,
  sold: amount.describe('Shipped less returned in the period, in kits and under other names too.'),
  perDay: amount,
  free: amount,
  incoming: amount,
  dueAt: time.nullable().describe('When the next of the incoming units are due.'),
  daysLeft: int.describe('How many whole days the free stock lasts.'),
  reorder: int.describe('The units that free and incoming stock lack to last `days`.'),
});
export const reorderReport = z.object({ ...heading, days: int, rows: list(reorder) });

export type Reports = {
  stock: z.infer<typeof stockReport>;
  shrinkage: z.infer<typeof shrinkageReport>;
  oversold: z.infer<typeof oversoldReport>;
  reorder: z.infer<typeof reorderReport>;
};
export type RowOf<N extends ReportName> = Reports[N]['rows'][number];
export type Heading = Pick<Reports['stock'], keyof typeof heading>;

/** The fields of each report's rows, in the order of its columns. */
export const FIELDS = {
  stock: stockReport.shape.rows.unwrap().element.keyof().options,
  shrinkage: shrinkageReport.shape.rows.unwrap().element.keyof().options,
  oversold: oversell.keyof().options,
  reorder: reorder.keyof().options,
};
