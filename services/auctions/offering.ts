import { rowKey } from '../../runtime/table';
import { formatTime } from '../../runtime/wire/time';
import type { AuctionsMessageOf } from '../../schemas/messages/auctions';
import { auctionEvents } from '../../schemas/topics/inbound';
import type { Books, Refusal } from './books';
import { credit } from './deposits';
import { holdAssets, noteAnswer, releaseAssets } from './holding';
import { hasEnded, isListed, type Lot, type LotTerms, newLot, relistOf, repeats, stillReserved } from './lot';
import { sortable } from './tables';

export function listLot(books: Books, terms: LotTerms): Refusal {
  const known = books.lots.get(terms.lotId);
  if (known) {
    if (known.relists > 0) return `the lot id ${known.lotId} is taken by a relist of ${known.holdId}`;
    return repeats(terms, known) ? null : `the lot ${known.lotId} was listed before on other terms; use a new id`;
  }
  const lot = newLot(terms);
  holdAssets(books, lot);
  setCloseTimer(books, lot);
  books.note(lot, 'listed', `by ${lot.seller}, until ${formatTime(lot.endsAt)}`);
  return null;
}

export function takeAnswer(books: Books, lot: Lot, { sku, held, defined }: AuctionsMessageOf<'assetsAnswer'>): void {
  if (lot.status !== 'pending') return;
  if (defined) takeDown(books, lot, 'refused', `${sku} is a kit, another name or untracked; list the stocked SKUs`);
  else if (!held) takeDown(books, lot, 'refused', `shared stock does not cover ${sku}`);
  else if (noteAnswer(books, lot, sku, 'granted')) {
    lot.status = 'open';
    books.note(lot, 'opened', 'its assets are off sale');
  }
}

export function withdraw(books: Books, lot: Lot, event: { occurredAt: number }): void {
  if (!isListed(lot)) return;
  // A seller must not escape a sale just because the sweep is late.
  if (hasEnded(lot, books.timeOf(event))) books.note(lot, 'withdrawal_ignored', 'bidding had already ended');
  else takeDown(books, lot, 'withdrawn', 'at the request of the seller');
}

/** Ends a pending or open lot without settling it. */
export function takeDown(books: Books, lot: Lot, status: 'refused' | 'withdrawn', detail: string): void {
  lot.status = status;
  lot.group = null;
  cancelCloseTimer(books, lot);
  // A release travels behind its hold, so it also undoes the holds that have not been answered yet.
  releaseAssets(books, lot.holdId, lot.assets);
  if (lot.leader) credit(books, lot.leader.bidder, lot, lot.paid);
  lot.paid = 0;
  books.note(lot, status, detail);
}

/** What becomes of the assets of a lot that found no buyer, or lost one. */
export function relistOrRelease(books: Books, lot: Lot): void {
  const kept = new Set(stillReserved(lot).map(({ sku }) => sku));
  // Goods that ship or are cancelled while a default is under way have already gone back under the hold.
  releaseAssets(
    books,
    lot.holdId,
    lot.assets.filter(({ sku }) => !kept.has(sku)),
  );
  if (kept.size === 0) return;
  if (lot.relists >= books.context.settings.auctions.relistLimit) {
    releaseAssets(books, lot.holdId, lot.assets);
    books.note(lot, 'released', 'its assets are on sale again');
    return;
  }
  let number = lot.relists + 1;
  // A seller may have used a relist's id for a lot of their own.
  while (books.lots.get(`${lot.holdId}/${number}`)) number++;
  const relist = relistOf(lot, `${lot.holdId}/${number}`, books.context.now);
  setCloseTimer(books, relist);
  books.note(relist, 'listed', `as a relist of ${lot.lotId}, until ${formatTime(relist.endsAt)}`);
  lot.relistedAs = relist.lotId;
  books.note(lot, 'relisted', `as ${relist.lotId}`);
}

function closeTimerKey(lot: Lot): string {
  return rowKey(sortable(lot.endsAt), lot.lotId);
}

function setCloseTimer(books: Books, lot: Lot): void {
  books.closeTimers.put(closeTimerKey(lot), { lotId: lot.lotId, endsAt: lot.endsAt, fired: false });
}

export function cancelCloseTimer(books: Books, lot: Lot): void {
  books.closeTimers.delete(closeTimerKey(lot));
}

const NO_FIELDS = {
  eventId: null,
  seller: null,
  assets: null,
  currency: null,
  startPrice: null,
  reservePrice: null,
  endsAt: null,
  bidder: null,
  amount: null,
  party: null,
  email: null,
  realtime: null,
  digest: null,
};

/** The close goes through the public topic, so that it is read after every bid that is already waiting there. */
export function sendClose(books: Books, key: string, { lotId, endsAt }: { lotId: string; endsAt: number }): void {
  books.closeTimers.put(key, { lotId, endsAt, fired: true });
  books.context.emit(auctionEvents, { ...NO_FIELDS, type: 'close', lotId, occurredAt: books.context.now });
}
