import { query } from '../../runtime/query';
import type { CatalogRecord } from '../topics/inbound';
import type { PageRequest } from './ledger';

export type CatalogView = Readonly<CatalogRecord>;
export type WaitingSku = Readonly<{ sku: string; since: number }>;

export const catalogQuery = query<{ sku: string }, CatalogView | null>('skus', 'entry');
/** One partition's SKUs that have stock and no catalogue entry, in order. */
export const waitingSkusQuery = query<PageRequest, WaitingSku[]>('skus', 'waiting');
