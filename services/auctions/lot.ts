import { sum } from '../../domain/sum';
import {
  added,
  flag,
  type Infer,
  identifier,
  integer,
  list,
  oneOf,
  optional,
  record,
  time,
} from '../../runtime/codec/shape';
import { LATEST_TIME } from '../../runtime/wire/time';
import type { AuctionsMessageOf } from '../../schemas/messages/auctions';
import type { BidView } from '../../schemas/queries/auctions';
import { escrowState, extraFee, lotStatus } from '../../schemas/topics/settlement';
import { MINUTE_MS } from '../../schemas/values';

const leader = record('Leader', { bidder: identifier, amount: integer, occurredAt: time });
export type Leader = Infer<typeof leader>;

const sale = record('Sale', {
  winner: identifier,
  price: integer,
  amountDue: integer,
  sellerPayout: integer,
  platformFee: integer,
  fees: list(extraFee),
  escrow: escrowState,
  depositApplied: integer,
  payBy: time,
  /** The deadline has passed, and the orders service has been asked what became of the goods. */
  defaulting: flag,
  reversedAt: optional(time),
});
export type Sale = Infer<typeof sale>;

const member = record('GroupMember', { sku: identifier, state: oneOf('asked', 'givingWay', 'granted', 'deferred') });
const group = record('LotGroup', { since: time, members: list(member) });

export const lotShape = record('Lot', {
  lotId: identifier,
  /** The first lot's id. Its relists share its hold in the ledger, so the assets are never free in between. */
  holdId: identifier,
  /** How many lots came before this one on the same hold. */
  relists: integer,
  status: lotStatus,
  seller: identifier,
  assets: list(record('Asset', { sku: identifier, quantity: integer, shipped: integer, cancelled: integer })),
  /** How many of the assets the ledger has yet to answer for, once they are not tentative. */
  unanswered: integer,
  currency: identifier,
  startPrice: integer,
  reservePrice: optional(integer),
  listedAt: time,
  endsAt: time,
  leader: optional(leader),
  /** When the close came. A lot that is still pending then takes no more bids, and settles once it is answered. */
  biddingEndedAt: optional(time),
  closedAt: optional(time),
  sale: optional(sale),
  /** The money that is with the lot. */
  paid: integer,
  relistedAs: optional(identifier),
  auditSteps: integer,
  /** Set while the holds of several assets are tentative. */
  group: added(2, optional(group), null),
});
export type Lot = Infer<typeof lotShape>;
export type LotTerms = Omit<AuctionsMessageOf<'listed'>, 'type'>;

export function newLot(terms: LotTerms): Lot {
  const { lotId, seller, assets, currency, startPrice, reservePrice, endsAt, occurredAt } = terms;
  return {
    lotId,
    holdId: lotId,
    relists: 0,
    status: 'pending',
    seller,
    assets: assets.map(({ sku, quantity }) => ({ sku, quantity, shipped: 0, cancelled: 0 })),
    unanswered: assets.length,
    currency,
    startPrice,
    reservePrice,
    listedAt: occurredAt,
    endsAt,
    leader: null,
    biddingEndedAt: null,
    closedAt: null,
    sale: null,
    paid: 0,
    relistedAs: null,
    auditSteps: 0,
    group: null,
  };
}

export function relistOf(lot: Lot, lotId: string, now: number): Lot {
  // A platform that sends its own closes may list a lot until the last day that a time can name.
  const endsAt = Math.min(now + Math.max(lot.endsAt - lot.listedAt, MINUTE_MS), LATEST_TIME);
  const fresh = newLot({ ...lot, lotId, assets: stillReserved(lot), occurredAt: now, endsAt });
  return { ...fresh, holdId: lot.holdId, relists: lot.relists + 1, status: 'open', unanswered: 0 };
}

export function repeats(terms: LotTerms, lot: Lot): boolean {
  const quantities = new Map(lot.assets.map(({ sku, quantity }) => [sku, quantity]));
  return (
    (['seller', 'currency', 'startPrice', 'reservePrice', 'endsAt'] as const).every((at) => terms[at] === lot[at]) &&
    terms.assets.length === quantities.size &&
    terms.assets.every(({ sku, quantity }) => quantities.get(sku) === quantity)
  );
}

/** The units that have neither left nor been cancelled. */
export function stillReserved(lot: Lot): LotTerms['assets'] {
  return lot.assets
    .map(({ sku, quantity, shipped, cancelled }) => ({ sku, quantity: quantity - shipped - cancelled }))
    .filter(({ quantity }) => quantity > 0);
}

export function shippedUnits(lot: Lot): number {
  return sum(lot.assets, ({ shipped }) => shipped);
}

export function isListed(lot: Lot): boolean {
  return lot.status === 'pending' || lot.status === 'open';
}

/** Whether bidding was over at this time, even if the lot has not settled yet. */
export function hasEnded(lot: Lot, at: number): boolean {
  return lot.biddingEndedAt !== null || at > lot.endsAt;
}

export function judgeBid(lot: Lot, bid: Leader, barred: boolean): BidView['verdict'] {
  if (bid.occurredAt > lot.endsAt) return 'after_end';
  if (!isListed(lot) || lot.biddingEndedAt !== null) return 'not_open';
  if (bid.bidder === lot.seller) return 'own_lot';
  if (barred) return 'barred';
  return bid.amount < lot.startPrice ? 'below_start' : 'counted';
}

export function outranks(bid: Leader, leader: Leader | null): boolean {
  if (!leader) return true;
  return bid.amount === leader.amount ? bid.occurredAt < leader.occurredAt : bid.amount > leader.amount;
}

export function winningBid({ leader, reservePrice }: Lot): Leader | null {
  return leader && leader.amount >= (reservePrice ?? 0) ? leader : null;
}

/** The sale, while a payment can still complete it. */
export function awaitingPayment({ sale }: Lot): Sale | null {
  return sale?.escrow === 'pending_deposit' && !sale.defaulting ? sale : null;
}
