import { type Answer, answer } from '../../runtime/query';
import { rowKey, scanAll } from '../../runtime/table';
import { formatTime } from '../../runtime/wire/time';
import {
  auditPageQuery,
  type BidderView,
  bidderQuery,
  biddersPageQuery,
  bidsPageQuery,
  lotQuery,
  lotsPageQuery,
} from '../../schemas/queries/auctions';
import type { Books } from './books';
import { type Account, auditKey } from './tables';
import { viewOf } from './views';

const TIMERS_PER_SCAN = 500;

export function answers({ lots, bids, audit, accounts }: Books): Answer[] {
  return [
    answer(lotQuery, ({ lotId }) => {
      const lot = lots.get(lotId);
      return lot ? viewOf(lot) : null;
    }),
    answer(lotsPageQuery, (page) => lots.scan(page).map(([, lot]) => viewOf(lot))),
    answer(bidsPageQuery, ({ lotId, after, limit }) =>
      bids
        .scan({ prefix: rowKey(lotId, ''), after: after === null ? null : rowKey(lotId, after), limit })
        .map(([, bid]) => ({ ...bid, occurredAt: formatTime(bid.occurredAt) })),
    ),
    answer(auditPageQuery, ({ of, id, after, limit }) =>
      audit
        .scan({ prefix: rowKey(of, id, ''), after: auditKey(of, id, after), limit })
        .map(([, row]) => ({ ...row, at: formatTime(row.at) })),
    ),
    answer(bidderQuery, ({ bidder }) => {
      const account = accounts.get(bidder);
      return account ? bidderView(account) : null;
    }),
    answer(biddersPageQuery, (page) => accounts.scan(page).map(([, account]) => bidderView(account))),
  ];
}

function bidderView({ bidder, strikes, wallets }: Account): BidderView {
  return { bidder, strikes, deposit: Object.fromEntries(wallets.map(({ currency, onFile }) => [currency, onFile])) };
}

export function countOverdue({ closeTimers }: Books, now: number): number {
  let count = 0;
  for (const [, { endsAt }] of scanAll(closeTimers, '', TIMERS_PER_SCAN)) {
    if (endsAt > now) break;
    count++;
  }
  return count;
}
