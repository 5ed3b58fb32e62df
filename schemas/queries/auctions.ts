import { query } from '../../runtime/query';
import type { Settlement } from '../topics/settlement';
import type { PageRequest } from './ledger';

/** A lot as it stands now. Times in these views are ISO 8601. */
export type LotView = Readonly<
  Omit<Settlement, 'endsAt' | 'closedAt' | 'payBy' | 'reversedAt'> & {
    endsAt: string;
    closedAt: string | null;
    payBy: string | null;
    reversedAt: string | null;
    /** The best bid that counts, whether or not it meets the reserve. */
    leader: Readonly<{ bidder: string; amount: number }> | null;
  }
>;

export type BidderView = Readonly<{ bidder: string; strikes: number; deposit: Readonly<Record<string, number>> }>;

export const BID_VERDICTS = ['counted', 'below_start', 'after_end', 'not_open', 'own_lot', 'barred'] as const;
export type BidView = Readonly<{
  eventId: string;
  bidder: string;
  amount: number;
  occurredAt: string;
  verdict: (typeof BID_VERDICTS)[number];
}>;

/** `step` numbers the entries of one lot or bidder from 1. */
export type AuditView = Readonly<{ step: number; at: string; action: string; detail: string }>;
export type AuditRequest = Readonly<{ of: 'lot' | 'bidder'; id: string; after: number; limit: number }>;

export const lotQuery = query<{ lotId: string }, LotView | null>('auctions', 'lot');
/** In the order of their ids. */
export const lotsPageQuery = query<PageRequest, LotView[]>('auctions', 'lots-page');
/** In the order of their event ids. */
export const bidsPageQuery = query<PageRequest & { lotId: string }, BidView[]>('auctions', 'bids-page');
export const auditPageQuery = query<AuditRequest, AuditView[]>('auctions', 'audit-page');
export const bidderQuery = query<{ bidder: string }, BidderView | null>('auctions', 'bidder');
/** Everyone who has bid or paid, in the order of their ids. */
export const biddersPageQuery = query<PageRequest, BidderView[]>('auctions', 'bidders-page');
