import { formatMoney } from '../../domain/money';
import { MAX_MONEY } from '../../schemas/values';
import type { Books, Refusal } from './books';
import type { Lot, Sale } from './lot';

const MAX_PAID_IN = 10 * MAX_MONEY;
const MAX_CURRENCIES = 200;

/** Counts a payment towards its payer's limits, or says which one it would pass. */
export function admitPayment(books: Books, bidder: string, currency: string, amount: number): Refusal {
  const { wallets } = books.account(bidder);
  if (wallets.length >= MAX_CURRENCIES && wallets.every((own) => own.currency !== currency)) {
    return `${bidder} already has money in ${MAX_CURRENCIES} currencies`;
  }
  const wallet = books.wallet(bidder, currency);
  if (wallet.paidIn + amount > MAX_PAID_IN) return `${bidder} would have paid in more than ${MAX_PAID_IN} ${currency}`;
  wallet.paidIn += amount;
  return null;
}

/** Adds to the deposit on file. The money comes from a lot, or with no `lotId` from outside. */
export function credit(
  books: Books,
  bidder: string,
  { lotId, currency }: { lotId?: string; currency: string },
  amount: number,
  at = books.context.now,
): void {
  if (amount === 0) return;
  const wallet = books.wallet(bidder, currency);
  wallet.onFile += amount;
  wallet.creditedAt = Math.max(wallet.creditedAt, at);
  const money = formatMoney(amount, currency);
  if (lotId === undefined) books.noteAccount(books.account(bidder), 'deposit', money);
  else books.noteAccount(books.account(bidder), 'returned', `${money} from ${lotId}`);
}

/** Moves what the escrow lacks out of the winner's deposit on file, as far as that goes. */
export function applyDeposit(books: Books, lot: Lot, sale: Sale): void {
  const wallet = books.wallet(sale.winner, lot.currency);
  const amount = Math.min(wallet.onFile, sale.amountDue - lot.paid);
  if (amount === 0) return;
  wallet.onFile -= amount;
  lot.paid += amount;
  sale.depositApplied += amount;
  const money = formatMoney(amount, lot.currency);
  books.noteAccount(books.account(sale.winner), 'applied', `${money} to ${lot.lotId}`);
  books.note(lot, 'deposit_applied', money);
}
