import type { Projected } from '../../schemas/queries/changelog';
import { type ReportPage, type ReportPageRequest, stockLinesQuery } from '../../schemas/queries/reports';
import { awaitChangelog, type Reader, requireCurrent } from '../queries/changelog';
import type { Scope } from './scope';

/**
 * The pages of each partition of the changelog. It fails before the first page if any partition is behind, and asks
 * for the next page while one is being used.
 */
export async function walks<P extends ReportPage<unknown>>(
  reader: Reader,
  { period, prefix }: Scope,
  ask: (partition: number, request: ReportPageRequest) => Promise<Projected<P>>,
): Promise<AsyncGenerator<P>[]> {
  async function* walk(partition: number, upTo: number): AsyncGenerator<P> {
    const page = async (after: string | null): Promise<P> =>
      requireCurrent(await ask(partition, { period, prefix, after, upTo }), partition, upTo);
    for (let coming: Promise<P> | null = page(null); coming; ) {
      const current: P = await coming;
      coming = current.next === null ? null : page(current.next);
      // Its failure is thrown when it is awaited, and is of no interest if the reader has gone by then.
      coming?.catch(() => {});
      yield current;
    }
  }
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
