import { query } from '../../runtime/query';
import type { CatalogRecord } from '../topics/inbound';
import type { PageRequest } from './ledger';

export type CatalogView = Readonly<CatalogRecord>;
export type WaitingSku = Readonly<{ sku: string; since: number }>;

export const catalogQuery = query<{ sku: string }, CatalogView | null>('skus', 'entry');
/** One partition's SKUs that have stock and no catalogue entry, in order. */
export const waitingSkusQuery = query<PageRequest, WaitingSku[]>('skus', 'waiting');
/** One partition's entries, in order. */
export const catalogPageQuery = query<PageRequest, CatalogView[]>('skus', 'entry-page');
/** The entries of those of one partition's SKUs that have any. */
export const catalogEntriesQuery = query<{ skus: readonly string[] }, CatalogView[]>('skus', 'entries');
/** The first kits and names that list a SKU. Every partition but the one with the definitions has none. */
export const holdersQuery = query<{ sku: string; limit: number }, string[]>('skus', 'holders');
