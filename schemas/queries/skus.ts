import { query } from '../../runtime/query';
import type { CatalogTerms } from '../messages/ledger-stock';
import type { PageRequest } from './ledger';

export type CatalogView = Readonly<CatalogTerms & { sku: string; name: string | null; updatedAt: number | null }>;
export type WaitingSku = Readonly<{ sku: string; since: number }>;

export const catalogQuery = query<{ sku: string }, CatalogView | null>('skus', 'entry');
/** One partition's SKUs that have stock and no catalogue entry, in order. */
export const waitingSkusQuery = query<PageRequest, WaitingSku[]>('skus', 'waiting');
