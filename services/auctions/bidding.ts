import { rowKey } from '../../runtime/table';
import type { AuctionsMessageOf } from '../../schemas/messages/auctions';
import type { Books, Refusal } from './books';
import { judgeBid, type Lot, outranks } from './lot';

export function placeBid(books: Books, lot: Lot, bid: AuctionsMessageOf<'bid'>): void {
  const { eventId, bidder, amount, occurredAt } = bid;
  const key = rowKey(lot.lotId, eventId);
  if (books.bids.get(key)) return;
  const barred = books.account(bidder).strikes >= books.context.settings.auctions.strikeLimit;
  const verdict = judgeBid(lot, bid, barred);
  books.bids.put(key, { eventId, bidder, amount, occurredAt, verdict });
  books.tally.bid(verdict);
  if (verdict !== 'counted' || !outranks(bid, lot.leader)) return;
  lot.leader = { bidder, amount, occurredAt };
  books.lots.put(lot.lotId, lot);
}

export function strike(books: Books, bidder: string, lot: Lot): void {
  const account = books.account(bidder);
  account.strikes++;
  books.noteAccount(account, 'strike', `for not paying for ${lot.lotId}`);
}

export function liftStrike(books: Books, { commandId, bidder, by, reason }: AuctionsMessageOf<'liftStrike'>): Refusal {
  return books.once(['lift', commandId], () => {
    const account = books.accounts.get(bidder);
    if (account && account.strikes > 0) {
      account.strikes--;
      books.noteAccount(account, 'strike_lifted', `by ${by}: ${reason}`);
    }
    return null;
  });
}
