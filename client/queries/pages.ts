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

/** For a query whose pages say where the next one starts. */
export async function* linkedPages<P extends Readonly<{ next: string | null }>>(
  ask: (after: string | null) => Promise<P>,
): AsyncGenerator<P> {
  let after: string | null = null;
  do {
    const page: P = await ask(after);
    yield page;
    after = page.next;
  } while (after !== null);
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
