import { formatMoney } from '../../domain/money';
import { rowKey } from '../../runtime/table';
import type { AuctionsMessageOf } from '../../schemas/messages/auctions';
import { orderKey, ordersInbox } from '../../schemas/messages/orders';
import { AUCTION_CHANNEL } from '../../schemas/values';
import type { Books, Refusal } from './books';
import { admitPayment, applyDeposit, credit } from './deposits';
import { awaitingPayment, hasEnded, isListed, type Lot, type Sale, winningBid } from './lot';
import { sortable } from './tables';

const DEBTS_PER_SCAN = 16;

/** Fills a new sale's escrow from the winner's money, and starts the wait for the rest if that is not enough. */
export function openEscrow(books: Books, lot: Lot, sale: Sale): void {
  returnExcess(books, lot, sale);
  applyDeposit(books, lot, sale);
  if (lot.paid === sale.amountDue) {
    hold(books, lot, sale);
    return;
  }
  books.debts.put(debtKey(lot, sale), { lotId: lot.lotId, payBy: sale.payBy });
  books.wallet(sale.winner, lot.currency).debts++;
}

export function takeDeposit(books: Books, event: AuctionsMessageOf<'deposit'>): Refusal {
  const { eventId, bidder, currency, amount } = event;
  return books.once(['deposit', bidder, eventId], () => {
    const refusal = admitPayment(books, bidder, currency, amount);
    if (refusal !== null) return refusal;
    credit(books, bidder, { currency }, amount, books.timeOf(event));
    payDebts(books, bidder, currency, books.timeOf(event));
    return null;
  });
}

/** The earliest deadline is paid first. Those that had passed when the money came are left to default. */
function payDebts(books: Books, bidder: string, currency: string, paidAt: number): void {
  const wallet = books.wallet(bidder, currency);
  const prefix = rowKey(bidder, currency, '');
  while (wallet.debts > 0 && wallet.onFile > 0) {
    const debts = books.debts.scan({ prefix, after: prefix + sortable(paidAt), limit: DEBTS_PER_SCAN });
    for (const [, { lotId }] of debts) {
      const lot = books.lot(lotId);
      if (!lot.sale) continue;
      applyDeposit(books, lot, lot.sale);
      holdIfCovered(books, lot, lot.sale);
    }
    if (debts.length < DEBTS_PER_SCAN) return;
  }
}

export function takeTopUp(books: Books, lot: Lot, event: AuctionsMessageOf<'topped_up'>): Refusal {
  const { eventId, currency, amount } = event;
  const paidAt = books.timeOf(event);
  return books.once(['top-up', lot.lotId, eventId], () => {
    // After an outage a top-up can be read before its lot has settled. It then waits with the lot.
    const early = isListed(lot) && hasEnded(lot, paidAt);
    const payer = early ? winningBid(lot)?.bidder : lot.sale?.winner;
    if (payer === undefined) return `the lot ${lot.lotId} is ${lot.status} and has no winner; send a deposit instead`;
    if (currency !== null && currency !== lot.currency) return `the lot ${lot.lotId} is in ${lot.currency}`;
    const refusal = admitPayment(books, payer, lot.currency, amount);
    if (refusal !== null) return refusal;
    const sale = awaitingPayment(lot);
    const money = formatMoney(amount, lot.currency);
    if (!early && (!sale || paidAt > sale.payBy)) {
      books.note(lot, 'topped_up', `${money}, which the escrow no longer takes, went to the deposit on file`);
      credit(books, payer, lot, amount, paidAt);
      return null;
    }
    lot.paid += amount;
    books.note(lot, 'topped_up', money);
    if (sale) {
      returnExcess(books, lot, sale, paidAt);
      holdIfCovered(books, lot, sale);
    }
    return null;
  });
}

/** A default waits for the orders service, which alone knows whether the goods have left or been cancelled. */
export function passDeadline(books: Books, lot: Lot, sale: Sale): void {
  const wallet = books.wallet(sale.winner, lot.currency);
  // Money that came back from another lot in time must save its owner from a strike, as a new deposit would.
  if (wallet.creditedAt <= sale.payBy && lot.paid + wallet.onFile >= sale.amountDue) {
    applyDeposit(books, lot, sale);
    holdIfCovered(books, lot, sale);
    return;
  }
  dropDebt(books, lot, sale);
  sale.defaulting = true;
  books.note(lot, 'deadline_passed', `${formatMoney(sale.amountDue - lot.paid, lot.currency)} is unpaid`);
  books.context.send(ordersInbox, orderKey(AUCTION_CHANNEL, lot.lotId), { type: 'lotDefaulted', orderId: lot.lotId });
}

function returnExcess(books: Books, lot: Lot, sale: Sale, paidAt?: number): void {
  const excess = Math.max(0, lot.paid - sale.amountDue);
  lot.paid -= excess;
  credit(books, sale.winner, lot, excess, paidAt);
}

function holdIfCovered(books: Books, lot: Lot, sale: Sale): void {
  if (lot.paid < sale.amountDue) return;
  dropDebt(books, lot, sale);
  hold(books, lot, sale);
  books.publish(lot);
}

function hold(books: Books, lot: Lot, sale: Sale): void {
  sale.escrow = 'held';
  books.note(lot, 'escrow_held', formatMoney(lot.paid, lot.currency));
  books.context.send(ordersInbox, orderKey(AUCTION_CHANNEL, lot.lotId), { type: 'lotPaid', orderId: lot.lotId });
}

function debtKey(lot: Lot, sale: Sale): string {
  return rowKey(sale.winner, lot.currency, sortable(sale.payBy), lot.lotId);
}

export function dropDebt(books: Books, lot: Lot, sale: Sale): void {
  books.debts.delete(debtKey(lot, sale));
  books.wallet(sale.winner, lot.currency).debts--;
}
