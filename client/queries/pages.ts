import type { Query, QueryClient } from '../../runtime/query';
import type { PageRequest } from '../../schemas/queries/ledger';

const PAGE_ROWS = 500;

/** For a query that resumes after a row. It asks until a page is short. */
export async function* pagesAfter<R>(ask: (last: R | undefined, limit: number) => Promise<R[]>): AsyncGenerator<R[]> {
  let last: R | undefined;
  do {
    const page = await ask(last, PAGE_ROWS);
    yield page;
    last = page[PAGE_ROWS - 1];
  } while (last !== undefined);
}

/** For a query whose pages say where the next one starts. That is asked for while this one is being used. */
export async function* linkedPages<P extends Readonly<{ next: string | null }>>(
  ask: (after: string | null) => Promise<P>,
): AsyncGenerator<P> {
  for (let coming: Promise<P> | null = ask(null); coming; ) {
    const page: P = await coming;
    coming = page.next === null ? null : ask(page.next);
    // Its failure is thrown when it is awaited, and is of no interest if the reader has gone by then.
    coming?.catch(() => {});
    yield page;
  }
}

export async function* linesOf<L>(pages: AsyncIterable<Readonly<{ lines: L[] }>>): AsyncGenerator<L[]> {
  for await (const { lines } of pages) yield lines;
}

/** Walks a paged query through one partition. `keyOf` gives the key that the rows are sorted by. */
export function pagesOf<R>(
  queries: QueryClient,
  question: Query<PageRequest, R[]>,
  partition: number,
  keyOf: (row: R) => string,
): AsyncGenerator<R[]> {
  return pagesAfter((last, limit) =>
    queries.askPartition(question, partition, { after: last === undefined ? null : keyOf(last), limit }),
  );
}

export async function allRows<R>(pages: AsyncIterable<readonly R[]>): Promise<R[]> {
  const rows: R[] = [];
  for await (const page of pages) for (const row of page) rows.push(row);
  return rows;
}

/** Calls `each` for every partition of the service that answers a question, all at once. */
export async function inEachPartition<R>(
  queries: QueryClient,
  { service }: Readonly<{ service: string }>,
  each: (partition: number) => R | Promise<R>,
): Promise<R[]> {
  return Promise.all(Array.from({ length: await queries.partitions(service) }, (_, partition) => each(partition)));
}
