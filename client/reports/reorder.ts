import { toUnits, unitsRoundedUp } from '../../runtime/codec/quantity';
import { formatOptionalTime } from '../../runtime/wire/time';
import type { Reports, RowOf } from '../../schemas/queries/report-views';
import {
  type Period,
  type Sales,
  type Supply,
  salesPageQuery,
  salesQuery,
  supplyQuery,
} from '../../schemas/queries/reports';
import { DAY_MS } from '../../schemas/values';
import type { Reader } from '../queries/changelog';
import { bySku, merged } from '../queries/stock';
import { headingOf, type Scope } from './scope';
import { firstRows, walks } from './walk';

type Row = RowOf<'reorder'>;

/** The ledger answers between two batches, so it is asked about few SKUs at a time. */
const SKUS_PER_QUESTION = 500;

/** The SKUs whose free and incoming stock will not last `days` at the period's rate of sale, in order. */
export async function* reorderRows(reader: Reader, scope: Scope): AsyncGenerator<Row[]> {
  const { period, days } = scope;
  // Whole days, so that a change of the clocks does not change the rate.
  const periodDays = Math.max(1, Math.round((Math.min(period.to, reader.clock.now()) - period.from) / DAY_MS));
  const partitions = await walks(reader, scope, (partition, page) =>
    reader.queries.askPartition(salesPageQuery, partition, { ...page, times: days / periodDays }),
  );
  yield* merged(
    partitions.map(async function* (pages, partition) {
      for await (const { lines } of pages) {
        while (lines.length > 0) {
          const some = lines.splice(0, SKUS_PER_QUESTION);
          const supplies = await reader.queries.askPartition(supplyQuery, partition, {
            skus: some.map(({ sku }) => sku),
          });
          const rows: Row[] = [];
          for (const [index, sales] of some.entries()) {
            const supply = supplies[index];
            if (!supply) continue;
            const sold = sales.names.length > 0 ? await soldUnderAllNames(reader, sales, period) : sales.sold;
            rows.push(rowOf(sales.sku, Math.max(sold, 0), supply, periodDays, days));
          }
          yield rows.filter(({ reorder }) => reorder > 0);
        }
      }
    }),
  );
}

/** What runs out first comes first. */
export async function reorderReport(reader: Reader, scope: Scope, limit: number): Promise<Reports['reorder']> {
  const order = (a: Row, b: Row): number => a.daysLeft - b.daysLeft || b.reorder - a.reorder || bySku(a, b);
  const { rows, count } = await firstRows(reorderRows(reader, scope), limit, order);
  return { ...headingOf(scope, count), days: scope.days, rows };
}

async function soldUnderAllNames({ queries }: Reader, sales: Sales, period: Period): Promise<number> {
  let { sold } = sales;
  const names = new Set(sales.names);
  for (const sku of names) {
    if (sku === sales.sku) continue;
    const { result } = await queries.ask(salesQuery, sku, { sku, period });
    sold += result.sold;
    for (const name of result.names) names.add(name);
  }
  return sold;
}

function rowOf(sku: string, sold: number, { free, incoming, dueAt }: Supply, periodDays: number, days: number): Row {
  return {
    sku,
    sold: toUnits(sold),
    perDay: toUnits(Math.round(sold / periodDays)),
    free: toUnits(free),
    incoming: toUnits(incoming),
    dueAt: formatOptionalTime(dueAt),
    daysLeft: free > 0 ? Math.floor((free * periodDays) / sold) : 0,
    reorder: unitsRoundedUp((sold * days) / periodDays - free - incoming),
  };
}
