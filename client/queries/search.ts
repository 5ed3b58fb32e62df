import { StocklineError } from '../../runtime/errors';
import type { Query } from '../../runtime/query';
import type { Connection } from '../../runtime/service';
import {
  type Asked,
  type ListedStock,
  MAX_LIST_PAGE,
  MAX_SEARCH_LENGTH,
  type Matches,
  type OrderFilter,
  type OrderList,
  orderListQuery,
  type StockFilter,
  type StockList,
  searchQuery,
  stockListQuery,
} from '../../schemas/queries/search';
import { linkedPages } from './pages';

/** How long an answer waits for the index to catch up. Whoever polls would rather be told that it is `behind`. */
export const WAIT_MS = { polled: 30, once: 10_000 };

type Asker = Pick<Connection, 'queries'>;

/** SKUs, orders, deliveries and lots that have every word of `q`. `limit` is for each kind. */
export function search(asker: Asker, request: Partial<Asked> & Readonly<{ q: string }>): Promise<Matches> {
  return ask(asker, searchQuery, { limit: 10, ...request });
}

export function listStock(asker: Asker, filter: Partial<Asked> & StockFilter = {}): Promise<StockList> {
  return ask(asker, stockListQuery, filter);
}

/** Orders in every state, the newest first. */
export function searchOrders(asker: Asker, filter: Partial<Asked> & OrderFilter = {}): Promise<OrderList> {
  return ask(asker, orderListQuery, filter);
}

/** The whole of a list. A file cannot say that it lacks rows, so it is refused while the index is behind. */
export async function* allListedStock(asker: Asker, filter: StockFilter): AsyncGenerator<readonly ListedStock[]> {
  const pages = linkedPages(async (after) => {
    const waitMs = after === null ? WAIT_MS.once : 0;
    const page = await listStock(asker, { ...filter, after, limit: MAX_LIST_PAGE, waitMs });
    if (after === null && page.behind)
      throw new StocklineError('unavailable', 'the search index is behind; try again shortly');
    return page;
  });
  for await (const { stock } of pages) yield stock;
}

async function ask<A extends Readonly<{ q?: string }>, R>(
  { queries }: Asker,
  question: Query<Asked & A, R>,
  request: Partial<Asked> & A,
): Promise<R> {
  const { limit = 50, waitMs = WAIT_MS.once, q = '' } = request;
  if (q.length > MAX_SEARCH_LENGTH)
    throw new StocklineError('usage', `a search has at most ${MAX_SEARCH_LENGTH} characters`);
  if (limit < 1 || limit > MAX_LIST_PAGE) throw new StocklineError('usage', `a page holds 1 to ${MAX_LIST_PAGE} rows`);
  return queries.askPartition(question, 0, { ...request, limit, waitMs });
}
