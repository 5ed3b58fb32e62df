import { groupBy, inChunks } from '../../runtime/collections';
import { partitionFor } from '../../runtime/log/partitioner';
import type { Connection } from '../../runtime/service';
import { formatOptionalTime, formatTime } from '../../runtime/wire/time';
import {
  type CatalogView,
  catalogEntriesQuery,
  catalogPageQuery,
  catalogQuery,
  waitingSkusQuery,
} from '../../schemas/queries/skus';
import { inEachPartition, pagesAfter } from './pages';
import { bySku, merged, type PageOptions } from './stock';

/** Few enough that the longest names fit in one request. */
const SKUS_PER_QUESTION = 500;

export type CatalogEntry = Omit<CatalogView, 'updatedAt'> & Readonly<{ updatedAt: string | null }>;

export async function catalogEntry({ queries }: Connection, sku: string): Promise<CatalogEntry | null> {
  const entry = await queries.ask(catalogQuery, sku, { sku });
  return entry && toEntry(entry);
}

/** One page of the catalogue, in order. `next` is the `after` of the following page. */
export async function catalogPage(
  { queries }: Connection,
  { after = null, prefix, limit = 50 }: PageOptions,
): Promise<{ entries: CatalogEntry[]; next: string | null }> {
  const found = (await queries.askAll(catalogPageQuery, { after, prefix, limit: limit + 1 })).flat();
  const entries = found.sort(bySku).slice(0, limit).map(toEntry);
  return { entries, next: found.length > limit ? (entries.at(-1)?.sku ?? null) : null };
}

/** Every entry in order, or those with a prefix, a batch at a time. */
export async function* allEntries({ queries }: Connection, prefix?: string): AsyncGenerator<CatalogEntry[]> {
  const partitions = await inEachPartition(queries, catalogPageQuery, (partition) =>
    pagesAfter<CatalogView>((last, limit) =>
      queries.askPartition(catalogPageQuery, partition, { after: last?.sku ?? null, prefix, limit }),
    ),
  );
  for await (const views of merged(partitions)) yield views.map(toEntry);
}

/** The entries of those SKUs that have any. */
export async function entriesOf({ queries }: Connection, skus: Iterable<string>): Promise<Map<string, CatalogView>> {
  const partitions = await queries.partitions(catalogEntriesQuery.service);
  const found = new Map<string, CatalogView>();
  const ask = async ([partition, own]: [number, string[]]): Promise<void> => {
    for (const skus of inChunks(own, SKUS_PER_QUESTION)) {
      for (const entry of await queries.askPartition(catalogEntriesQuery, partition, { skus }))
        found.set(entry.sku, entry);
    }
  };
  await Promise.all([...groupBy(skus, (sku) => partitionFor(sku, partitions))].map(ask));
  return found;
}

function toEntry(view: CatalogView): CatalogEntry {
  return { ...view, updatedAt: formatOptionalTime(view.updatedAt) };
}

/** The first SKUs, by name, that have stock and are not published because the catalogue has not named them. */
export async function waitingSkus({ queries }: Connection, limit: number): Promise<{ sku: string; since: string }[]> {
  const pages = await queries.askAll(waitingSkusQuery, { after: null, limit });
  const first = pages.flat().sort((a, b) => (a.sku < b.sku ? -1 : 1));
  return first.slice(0, limit).map(({ sku, since }) => ({ sku, since: formatTime(since) }));
}
