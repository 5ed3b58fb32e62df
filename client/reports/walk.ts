import type { Projected } from '../../schemas/queries/changelog';
import { type ReportPage, type ReportPageRequest, stockLinesQuery } from '../../schemas/queries/reports';
import { awaitChangelog, type Reader, requireCurrent } from '../queries/changelog';
import { linkedPages } from '../queries/pages';
import type { Scope } from './scope';

/** The pages of each partition of the changelog, with all that has been booked so far. */
export async function walks<P extends ReportPage<unknown>>(
  reader: Reader,
  { period, prefix }: Scope,
  ask: (partition: number, request: ReportPageRequest) => Promise<Projected<P>>,
): Promise<AsyncGenerator<P>[]> {
  const walk = (partition: number, upTo: number): AsyncGenerator<P> =>
    linkedPages(async (after) =>
      requireCurrent(await ask(partition, { period, prefix, after, upTo }), partition, upTo),
    );
  const length = await reader.queries.partitions(stockLinesQuery.service);
  return Promise.all(Array.from({ length }, async (_, at) => walk(at, await awaitChangelog(reader, at))));
}

/** The first `limit` rows in some order, and how many there are. It holds little more than those. */
export async function firstRows<R>(
  batches: AsyncIterable<readonly R[]>,
  limit: number,
  order: (a: R, b: R) => number,
): Promise<{ rows: R[]; count: number }> {
  let rows: R[] = [];
  let count = 0;
  for await (const batch of batches) {
    count += batch.length;
    const last = rows[limit - 1];
    const earlier = last === undefined ? batch : batch.filter((row) => order(row, last) < 0);
    if (earlier.length > 0) rows = rows.concat(earlier).sort(order).slice(0, limit);
  }
  return { rows, count };
}
