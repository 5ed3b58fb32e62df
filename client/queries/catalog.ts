import type { Connection } from '../../runtime/service';
import { formatOptionalTime, formatTime } from '../../runtime/wire/time';
import { type CatalogView, catalogQuery, waitingSkusQuery } from '../../schemas/queries/skus';

export type CatalogEntry = Omit<CatalogView, 'updatedAt'> & Readonly<{ updatedAt: string | null }>;

export async function catalogEntry({ queries }: Connection, sku: string): Promise<CatalogEntry | null> {
  const entry = await queries.ask(catalogQuery, sku, { sku });
  return entry && { ...entry, updatedAt: formatOptionalTime(entry.updatedAt) };
}

/** The first SKUs, by name, that have stock and are not published because the catalogue has not named them. */
export async function waitingSkus({ queries }: Connection, limit: number): Promise<{ sku: string; since: string }[]> {
  const pages = await queries.askAll(waitingSkusQuery, { after: null, limit });
  const first = pages.flat().sort((a, b) => (a.sku < b.sku ? -1 : 1));
  return first.slice(0, limit).map(({ sku, since }) => ({ sku, since: formatTime(since) }));
}
