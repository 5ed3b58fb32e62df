import { formatMoney } from '../../domain/money';
import { orderKey, ordersInbox } from '../../schemas/messages/orders';
import { AUCTION_CHANNEL, DAY_MS } from '../../schemas/values';
import type { Books } from './books';
import { openEscrow } from './escrow';
import { chargesFor, scheduleFor } from './fees';
import { isListed, type Leader, type Lot, type Sale, stillReserved, winningBid } from './lot';
import { closingNotices } from './notices';
import { notify } from './notifying';
import { cancelCloseTimer, relistOrRelease } from './offering';

export function close(books: Books, lot: Lot): void {
  if (!isListed(lot) || lot.biddingEndedAt !== null) return;
  lot.biddingEndedAt = Math.min(lot.endsAt, books.context.loggedAt);
  books.lots.put(lot.lotId, lot);
  settleIfDue(books, lot);
}

/** Everything here commits together: the winner, the escrow, the order, the audit rows and the settlement. */
export function settleIfDue(books: Books, lot: Lot): void {
  // The close and the ledger's last answer may come in either order.
  if (lot.status !== 'open' || lot.biddingEndedAt === null) return;
  lot.closedAt = books.context.now;
  cancelCloseTimer(books, lot);
  const bid = winningBid(lot);
  if (bid) sell(books, lot, bid);
  else {
    lot.status = 'no_sale';
    books.note(lot, 'closed', lot.leader ? 'no sale: the reserve was not met' : 'no sale: no bid counted');
    relistOrRelease(books, lot);
  }
  books.publish(lot);
  notify(books, closingNotices(lot));
  books.tally.settled(bid ? 'sold' : 'no_sale', lot.biddingEndedAt);
}

function sell(books: Books, lot: Lot, { bidder, amount }: Leader): void {
  const { now, settings } = books.context;
  const sale: Sale = {
    winner: bidder,
    price: amount,
    ...chargesFor(amount, scheduleFor(settings.auctions, lot.currency)),
    escrow: 'pending_deposit',
    depositApplied: 0,
    payBy: now + Math.round(settings.auctions.topUpDays * DAY_MS),
    defaulting: false,
    reversedAt: null,
  };
  lot.status = 'sold';
  lot.sale = sale;
  books.note(lot, 'closed', `sold to ${bidder} for ${formatMoney(amount, lot.currency)}`);
  books.context.send(ordersInbox, orderKey(AUCTION_CHANNEL, lot.lotId), {
    type: 'lotSold',
    orderId: lot.lotId,
    holdId: lot.holdId,
    buyer: bidder,
    assets: stillReserved(lot),
    occurredAt: now,
  });
  openEscrow(books, lot, sale);
}
