import type { Query, QueryClient } from '../runtime/query';
import type { PageRequest } from '../schemas/queries/ledger';

const PAGE_ROWS = 500;

/** Walks a paged query through one partition. `keyOf` gives the key that the rows are sorted by. */
export async function* pagesOf<R>(
  queries: QueryClient,
  question: Query<PageRequest, R[]>,
  partition: number,
  keyOf: (row: R) => string,
): AsyncGenerator<R[]> {
  for (let after: string | null = null; ; ) {
    const page: R[] = await queries.askPartition(question, partition, { after, limit: PAGE_ROWS });
    yield page;
    const last = page[PAGE_ROWS - 1];
    if (last === undefined) return;
    after = keyOf(last);
  }
}
