import { formatMoney } from '../../domain/money';
import { formatTime } from '../../runtime/wire/time';
import type { Notification } from '../../schemas/topics/outbound';
import type { Lot, Sale } from './lot';

/** A notification without its id. The recipient is a party's id. */
export type Notice = Omit<Notification, 'id'>;

export function closingNotices(lot: Lot): Notice[] {
  const { lotId, sale, seller } = lot;
  if (!sale) {
    const body = `${lot.leader ? 'No bid met the reserve.' : 'No bid counted.'}${relisting(lot)}`;
    return [{ kind: 'lot_unsold', recipient: seller, subject: `Lot ${lotId} did not sell`, body }];
  }
  const money = (amount: number): string => formatMoney(amount, lot.currency);
  const held = sale.escrow === 'held';
  const payment = held
    ? 'It is paid in full.'
    : `Please pay ${money(sale.amountDue - lot.paid)} by ${formatTime(sale.payBy)}.`;
  const escrow = held
    ? 'The money is in escrow.'
    : `Do not ship yet: the buyer has until ${formatTime(sale.payBy)} to pay.`;
  return [
    {
      kind: 'lot_won',
      recipient: sale.winner,
      subject: `You won lot ${lotId}`,
      body: `Your bid of ${money(sale.price)} won, and the amount due is ${money(sale.amountDue)}. ${payment}`,
    },
    {
      kind: 'lot_sold',
      recipient: seller,
      subject: `Lot ${lotId} sold`,
      body: `It sold for ${money(sale.price)}, and your payout is ${money(sale.sellerPayout)}. ${escrow}`,
    },
  ];
}

export function reversalNotices(lot: Lot, sale: Sale): Notice[] {
  const defaulted = lot.status === 'defaulted';
  const kind = defaulted ? 'lot_defaulted' : 'lot_unsold';
  const subject = `The sale of lot ${lot.lotId} is cancelled`;
  const cause = defaulted ? 'The amount due was not paid in time.' : 'Its order was cancelled.';
  const strike = defaulted ? ' This counts as a strike.' : '';
  const money =
    lot.paid > 0
      ? `Goods have already left, so the ${formatMoney(lot.paid, lot.currency)} that you paid is kept for review.`
      : 'Anything that you paid is back in your deposit.';
  return [
    { kind, recipient: sale.winner, subject, body: `${cause}${strike} ${money}` },
    { kind, recipient: lot.seller, subject, body: `${cause}${relisting(lot)}` },
  ];
}

function relisting({ relistedAs }: Lot): string {
  return relistedAs === null ? '' : ` It is listed again as lot ${relistedAs}.`;
}
