import { notFound, type StocklineError } from '../../runtime/errors';
import { formatOptionalTime } from '../../runtime/wire/time';
import { type Moment, type PastStock, pastStockPageQuery, pastStockQuery } from '../../schemas/queries/changelog';
import {
  type PositionLine,
  type PositionView,
  positionPageQuery,
  type StockView,
  stockPageQuery,
  stockQuery,
} from '../../schemas/queries/ledger';
import type { Stock } from '../../schemas/queries/stock-views';
import { awaitChangelog, changelogPartition, type Reader, requireCurrent } from './changelog';
import { inEachPartition, linesOf, linkedPages, pagesAfter } from './pages';

export const MAX_STOCK_PAGE = 500;

/** The ledger's entries do not say what each channel was offered, so a past stock has no `available`. */
export type StockThen = PastStock & Readonly<{ available: null }>;

/** SKUs in order. `next` is the `after` of the following page. */
export type StockPage<S> = Readonly<{ stock: S[]; next: string | null }>;
export type PageOptions = Readonly<{ after?: string | null; limit?: number; prefix?: string }>;

export function unknownSku(sku: string): StocklineError {
  return notFound(`there is no SKU ${JSON.stringify(sku)}; case and leading zeros matter`);
}

export async function stockOf({ queries }: Reader, sku: string): Promise<Stock> {
  const view = await queries.ask(stockQuery, sku, { sku });
  if (!view) throw unknownSku(sku);
  return toStock(view);
}

/** The SKU that holds a name's stock. Any other SKU, known or not, holds its own. */
export async function stockedAs({ queries }: Pick<Reader, 'queries'>, sku: string): Promise<string> {
  const definition = (await queries.ask(stockQuery, sku, { sku }))?.definition;
  return definition?.type === 'name' ? definition.sku : sku;
}

/** Fails with `unavailable` if the changelog is behind, and with `not_found` only for a SKU that is unknown today. */
export async function stockThen(reader: Reader, sku: string, moment: Moment): Promise<StockThen> {
  const partition = await changelogPartition(reader, sku);
  const end = await awaitChangelog(reader, partition);
  const answer = await reader.queries.askPartition(pastStockQuery, partition, { sku, moment });
  const past = requireCurrent(answer, partition, end);
  if (!past) await stockOf(reader, sku);
  return { sku, onHand: 0, reserved: 0, positions: [], ...past, available: null };
}

/** One page of all SKUs, or of those with a prefix. */
export async function stockPage({ queries }: Reader, options: PageOptions = {}): Promise<StockPage<Stock>> {
  const { after = null, prefix } = options;
  const limit = Math.min(Math.max(options.limit ?? 50, 1), MAX_STOCK_PAGE);
  const found = (await queries.askAll(stockPageQuery, { after, prefix, limit: limit + 1 })).flat();
  const stock = found.sort(bySku).slice(0, limit).map(toStock);
  return { stock, next: found.length > limit ? (stock.at(-1)?.sku ?? null) : null };
}

/** Every SKU in order, a batch at a time. Each is as it was when it was read. */
export async function* allStock(reader: Reader): AsyncGenerator<Stock[]> {
  const partitions = await inEachPartition(reader.queries, stockPageQuery, (at) => stockInPartition(reader, at));
  for await (const views of merged(partitions)) yield views.map(toStock);
}

/** The same for only the figures of each position, which is several times as quick. */
export async function* allPositions({ queries }: Reader): AsyncGenerator<PositionLine[]> {
  const pagesOf = (partition: number): AsyncGenerator<PositionLine[]> =>
    linesOf(linkedPages((after) => queries.askPartition(positionPageQuery, partition, { after })));
  yield* merged(await inEachPartition(queries, positionPageQuery, pagesOf));
}

/** Every SKU that had an entry by then, in order, a batch at a time. */
export async function* allStockThen(reader: Reader, moment: Moment): AsyncGenerator<StockThen[]> {
  const partitions = await inEachPartition(reader.queries, pastStockPageQuery, (partition) =>
    pastStockInPartition(reader, partition, moment),
  );
  for await (const batch of merged(partitions)) yield batch.map((past) => ({ ...past, available: null }));
}

export function stockInPartition(
  { queries }: Reader,
  partition: number,
  withRemoved = false,
): AsyncGenerator<StockView[]> {
  return pagesAfter((last, limit) =>
    queries.askPartition(stockPageQuery, partition, { after: last?.sku ?? null, limit, withRemoved }),
  );
}

async function* pastStockInPartition(reader: Reader, partition: number, moment: Moment): AsyncGenerator<PastStock[]> {
  const end = await awaitChangelog(reader, partition);
  const pages = linkedPages(async (after) => {
    const request = { after, moment, upTo: end };
    return requireCurrent(await reader.queries.askPartition(pastStockPageQuery, partition, request), partition, end);
  });
  for await (const { stock } of pages) yield stock;
}

type Named = Readonly<{ sku: string }>;

/** Merges sorted streams, and holds about one page of each. */
export async function* merged<S extends Named>(streams: readonly AsyncGenerator<S[]>[]): AsyncGenerator<S[]> {
  const sources = streams.map((stream) => ({ stream, held: [] as S[], done: false }));
  for (;;) {
    await Promise.all(
      sources.map(async (source) => {
        while (!source.done && source.held.length < MAX_STOCK_PAGE / 2) {
          const page = await source.stream.next();
          if (page.done) source.done = true;
          else source.held.push(...page.value);
        }
      }),
    );
    // A stream that has more to come may next give anything after its last SKU.
    const [limit] = sources.flatMap(({ held, done }) => (done ? [] : held.slice(-1))).sort(bySku);
    const safe = (held: S[]): number => held.findLastIndex((each) => !limit || bySku(each, limit) <= 0) + 1;
    yield sources.flatMap(({ held }) => held.splice(0, safe(held))).sort(bySku);
    if (!limit) return;
  }
}

export function bySku(a: Named, b: Named): number {
  return byCodePoints(a.sku, b.sku);
}

/** As SQLite sorts. JavaScript's own order differs beyond the basic plane. */
export function byCodePoints(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

function toStock(view: StockView): Stock {
  return { ...view, positions: view.positions.map(toPosition) };
}

export function toPosition(view: PositionView): Stock['positions'][number] {
  return { ...view, countedAt: formatOptionalTime(view.countedAt), updatedAt: formatOptionalTime(view.updatedAt) };
}
