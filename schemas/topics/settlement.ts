import {
  described,
  type Infer,
  identifier,
  integer,
  list,
  oneOf,
  optional,
  record,
  time,
} from '../../runtime/codec/shape';
import type { Topic } from '../../runtime/topic';
import { money } from '../values';

export const LOT_STATUSES = ['pending', 'refused', 'open', 'withdrawn', 'sold', 'no_sale', 'defaulted'] as const;
export const lotStatus = oneOf(...LOT_STATUSES);
export const escrowState = oneOf('held', 'pending_deposit', 'cancelled');

export const extraFee = record('ExtraFee', { name: identifier, payer: oneOf('buyer', 'seller'), amount: integer });
export type ExtraFee = Infer<typeof extraFee>;

const asset = record('SettledAsset', {
  sku: identifier,
  quantity: integer,
  state: oneOf('listed', 'sold_pending_shipment', 'shipped', 'released'),
});
export type Asset = Infer<typeof asset>;

const settlement = record('Settlement', {
  lotId: identifier,
  status: lotStatus,
  seller: identifier,
  currency: identifier,
  startPrice: money,
  reservePrice: optional(money),
  endsAt: time,
  closedAt: optional(time),
  winner: optional(identifier),
  price: optional(money),
  escrow: optional(escrowState),
  amountDue: described("The price plus the buyer's fees, and the sum of sellerPayout, platformFee and fees.", integer),
  paid: described('The money that is with the lot now.', integer),
  depositApplied: described("The part of `paid` that came from the winner's deposit on file.", integer),
  platformFee: described('The commission.', integer),
  sellerPayout: integer,
  fees: list(extraFee),
  payBy: described('When an escrow that is still short is cancelled.', optional(time)),
  reversedAt: described('When the sale was undone, by a default or a cancellation.', optional(time)),
  orderId: described('The outbound order, on the channel `auction`.', optional(identifier)),
  relistedAs: described('The lot that took over the assets which this one released.', optional(identifier)),
  assets: described('A SKU has one entry for each state that its units are in.', list(asset)),
});
export type Settlement = Infer<typeof settlement>;

export const auctionSettlements: Topic<Settlement> = {
  name: 'auction.settlements',
  doc: 'A lot, each time its status or escrow changes from the close on. The last one for a lot stands.',
  partitions: 'one',
  // These are accounting records, so they never expire.
  config: { 'retention.ms': '-1', 'retention.bytes': '-1' },
  reader: null,
  shape: settlement,
  key: (lot) => lot.lotId,
};
