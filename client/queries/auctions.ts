import { randomUUID } from 'node:crypto';
import { identifier } from '../../runtime/codec/shape';
import { notFound } from '../../runtime/errors';
import type { Connection } from '../../runtime/service';
import { auctionsInbox } from '../../schemas/messages/auctions';
import {
  type AuditRequest,
  type AuditView,
  auditPageQuery,
  type BidderView,
  type BidView,
  bidderQuery,
  bidsPageQuery,
  type LotView,
  lotQuery,
  lotsPageQuery,
} from '../../schemas/queries/auctions';
import { recordAction } from '../actions/actions';
import { checkRequest, postAndWait, type Signature } from '../admin/operator';
import { allRows, pagesAfter, pagesOf } from './pages';

export type LotFilter = Readonly<{ status?: LotView['status']; seller?: string; winner?: string }>;
export type LotDetail = LotView & Readonly<{ bids: BidView[]; audit: AuditView[] }>;
export type BidderDetail = BidderView & Readonly<{ audit: AuditView[] }>;

/** In the order of their ids, a page at a time. */
export async function* listLots(
  { queries }: Connection,
  { status, seller, winner }: LotFilter = {},
): AsyncGenerator<LotView[]> {
  const wanted = (lot: LotView): boolean =>
    (status ?? lot.status) === lot.status &&
    (seller ?? lot.seller) === lot.seller &&
    (winner ?? lot.winner) === lot.winner;
  for await (const page of pagesOf(queries, lotsPageQuery, 0, (lot) => lot.lotId)) yield page.filter(wanted);
}

/** A lot with its bids, in the order in which they were made, and its audit trail. */
export async function lotDetail(connection: Connection, lotId: string): Promise<LotDetail> {
  const { queries } = connection;
  const lot = await queries.askPartition(lotQuery, 0, { lotId });
  if (!lot) throw notFound(`no lot has the id ${JSON.stringify(lotId)}`);
  const bids = await allRows(
    pagesAfter<BidView>((last, limit) =>
      queries.askPartition(bidsPageQuery, 0, { lotId, after: last?.eventId ?? null, limit }),
    ),
  );
  bids.sort((a, b) => Date.parse(a.occurredAt) - Date.parse(b.occurredAt));
  return { ...lot, bids, audit: await auditTrail(connection, 'lot', lotId) };
}

export async function bidderDetail(connection: Connection, bidder: string): Promise<BidderDetail> {
  return { ...(await findBidder(connection, bidder)), audit: await auditTrail(connection, 'bidder', bidder) };
}

/** Takes one strike away, and returns the bidder once that has committed. */
export async function liftStrike(
  connection: Connection,
  request: Signature & Readonly<{ bidder: string }>,
): Promise<BidderView> {
  const { bidder, by, reason } = checkRequest({ bidder: identifier }, request);
  const { strikes } = await findBidder(connection, bidder);
  if (strikes === 0) throw notFound(`${JSON.stringify(bidder)} has no strike`);
  const command = { type: 'liftStrike', commandId: randomUUID(), bidder, by, reason } as const;
  await recordAction(connection, { action: 'lift_strike', subject: bidder, by, reason });
  await postAndWait(connection, auctionsInbox, null, command);
  return findBidder(connection, bidder);
}

async function findBidder({ queries }: Connection, bidder: string): Promise<BidderView> {
  const view = await queries.askPartition(bidderQuery, 0, { bidder });
  if (!view) throw notFound(`${JSON.stringify(bidder)} has neither bid nor paid`);
  return view;
}

function auditTrail({ queries }: Connection, of: AuditRequest['of'], id: string): Promise<AuditView[]> {
  return allRows(
    pagesAfter<AuditView>((last, limit) =>
      queries.askPartition(auditPageQuery, 0, { of, id, after: last?.step ?? 0, limit }),
    ),
  );
}

/** What the winner has yet to pay. */
export function owedOn({ amountDue, paid }: LotView): number {
  return Math.max(0, amountDue - paid);
}
