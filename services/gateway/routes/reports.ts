import { z } from 'zod';
import { csvHeading, REPORTS } from '../../../client/reports';
import { MAX_DAYS, type Scope, scopeOf } from '../../../client/reports/scope';
import {
  FIELDS,
  oversoldReport,
  REPORT_NAMES,
  type ReportName,
  type Reports,
  reorderReport,
  shrinkageReport,
  stockReport,
} from '../../../schemas/queries/report-views';
import { readCsv } from '../csv-route';
import { type Gateway, instantOf, limit, moment, name, type Route, read, type TypedRoute } from '../route';

const MAX_ROWS = 1000;

const days = z.coerce.number().int().min(0).max(MAX_DAYS).optional();
const asked = {
  month: z
    .string()
    .max(7)
    .optional()
    .describe('Such as `2026-03`. With no period, it is this month, or the last 30 days for reordering.'),
  from: moment('start').optional(),
  to: moment('end').optional().describe('A date is taken in, and a time is left out. The default is now.'),
  prefix: name.optional().describe('Only the SKUs that start with this.'),
};
const byWarehouse = {
  ...asked,
  warehouse: name.optional(),
  closeAfter: days.describe('News that is booked more than this many days after a period goes into a later one.'),
};
type Input = z.output<z.ZodObject<typeof byWarehouse & { days: typeof days }>>;
type Asked = z.input<z.ZodObject<typeof byWarehouse & { days: typeof days; limit: typeof days }>>;

const DESCRIPTIONS = {
  stock: { about: 'Opening stock, movements and closing stock', input: byWarehouse, answer: stockReport },
  shrinkage: { about: 'Losses and finds, opening counts apart', input: byWarehouse, answer: shrinkageReport },
  oversold: { about: 'What oversold, and why', input: asked, answer: oversoldReport },
  reorder: {
    about: 'What to reorder',
    input: { ...asked, days: days.describe('How long the stock should last, lead time included. The default is 30.') },
    answer: reorderReport,
  },
};

function scope(gateway: Gateway, report: ReportName, { from, to, ...options }: Input): Scope {
  const period = { from: instantOf(gateway, from), to: instantOf(gateway, to) };
  return scopeOf(report, { ...options, ...period }, gateway.settings(), gateway.clock.now());
}

type SummaryRoute<N extends ReportName> = TypedRoute<'GET', `/v1/reports/${N}`, Asked, Reports[N]>;

function summaryRoute<N extends ReportName>(report: N): SummaryRoute<N> {
  const { about, input, answer } = DESCRIPTIONS[report as ReportName];
  const route: Route = read(`/v1/reports/${report}`, {
    id: `${report}Report`,
    summary: `${about}: the totals, and the first rows.`,
    input: { ...input, limit: limit(50, MAX_ROWS) },
    answer,
    handle: (gateway, options) =>
      REPORTS[report as ReportName].summary(gateway, scope(gateway, report, options), options.limit),
  });
  return route;
}

function csvRoute(report: ReportName): Route {
  const { about, input } = DESCRIPTIONS[report];
  return readCsv(`/v1/reports/${report}.csv`, {
    id: `${report}ReportCsv`,
    summary: `${about}: every row.`,
    input,
    table: (gateway, options) => ({
      headings: FIELDS[report].map(csvHeading),
      batches: REPORTS[report].rows(gateway, scope(gateway, report, options)),
    }),
  });
}

export const reportRoutes = [
  summaryRoute('stock'),
  summaryRoute('shrinkage'),
  summaryRoute('oversold'),
  summaryRoute('reorder'),
] as const;
export const reportCsvRoutes = REPORT_NAMES.map(csvRoute);
