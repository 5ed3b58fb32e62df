import { formatMoney } from '../../domain/money';
import { raise } from '../../domain/service';
import type { AuctionsMessageOf } from '../../schemas/messages/auctions';
import { AUCTION_CHANNEL } from '../../schemas/values';
import { strike } from './bidding';
import type { Books } from './books';
import { credit } from './deposits';
import { dropDebt } from './escrow';
import { awaitingPayment, type Lot, type Sale, shippedUnits, stillReserved } from './lot';
import { reversalNotices } from './notices';
import { notify } from './notifying';
import { relistOrRelease, takeDown } from './offering';

/** Follows a lot's outbound order, whose end may undo the sale. */
export function followOrder(books: Books, { orderId, lines, closed }: AuctionsMessageOf<'orderProgress'>): void {
  const lot = books.lots.get(orderId);
  const sale = lot?.sale;
  // Anyone may send an order event on the channel `auction`, so the order need not be one of ours.
  if (!lot || !sale) return;
  const totals = new Map(lines.map((line) => [line.sku, line]));
  let [shipped, cancelled] = [0, 0];
  for (const asset of lot.assets) {
    const total = totals.get(asset.sku) ?? asset;
    shipped += total.shipped - asset.shipped;
    cancelled += total.cancelled - asset.cancelled;
    asset.shipped = total.shipped;
    asset.cancelled = total.cancelled;
  }
  books.lots.put(lot.lotId, lot);
  if (shipped > 0) noteShipment(books, lot, sale, shipped);
  if (lot.status !== 'sold') return;
  if (cancelled > 0) books.note(lot, 'cancelled', `${cancelled} of its units`);
  if (shippedUnits(lot) === 0 && stillReserved(lot).length === 0) reverse(books, lot, sale, 'no_sale');
  else if (closed && sale.defaulting) reverse(books, lot, sale, 'defaulted');
}

function noteShipment(books: Books, lot: Lot, sale: Sale, units: number): void {
  books.note(lot, 'shipped', `${units} of its units`);
  if (sale.escrow === 'held') return;
  const message = `Goods of the lot ${lot.lotId} were shipped to ${sale.winner}, but its escrow is ${sale.escrow}.`;
  raise(books.context, 'shipped_unpaid', message, { lotId: lot.lotId, channel: AUCTION_CHANNEL, orderId: lot.lotId });
  // News of a shipment can come after the default. A relist must not go on offering goods that have left.
  let heir = lot;
  while (heir.relistedAs !== null) heir = books.lot(heir.relistedAs);
  if (heir.status === 'open') takeDown(books, heir, 'withdrawn', `its goods were shipped under ${lot.lotId}`);
}

function reverse(books: Books, lot: Lot, sale: Sale, status: 'no_sale' | 'defaulted'): void {
  if (awaitingPayment(lot)) dropDebt(books, lot, sale);
  lot.status = status;
  sale.escrow = 'cancelled';
  sale.reversedAt = books.context.now;
  const money = formatMoney(lot.paid, lot.currency);
  const action = status === 'defaulted' ? 'defaulted' : 'sale_cancelled';
  if (shippedUnits(lot) > 0) books.note(lot, action, `${money} stays with the lot, because goods have left`);
  else {
    books.note(lot, action, `${money} went back to the deposit on file`);
    credit(books, sale.winner, lot, lot.paid);
    lot.paid = 0;
    sale.depositApplied = 0;
  }
  if (status === 'defaulted') strike(books, sale.winner, lot);
  relistOrRelease(books, lot);
  books.publish(lot);
  notify(books, reversalNotices(lot, sale));
  books.tally.outcome(status === 'defaulted' ? 'defaulted' : 'cancelled');
}
