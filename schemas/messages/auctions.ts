import {
  added,
  flag,
  type Infer,
  identifier,
  integer,
  list,
  optional,
  record,
  text,
  time,
  variants,
} from '../../runtime/codec/shape';
import { packedTopic } from '../../runtime/topic';
import { lotAsset } from '../topics/inbound';

const message = variants({
  /** `defined` says that the SKU has no stock of its own. */
  assetsAnswer: { holdId: identifier, sku: identifier, held: flag, defined: added(2, flag, false) },
  /** The running totals of a lot's outbound order, sent whenever they change. Cancelled units are already released. */
  orderProgress: {
    orderId: identifier,
    lines: list(record('LineProgress', { sku: identifier, shipped: integer, cancelled: integer })),
    closed: flag,
  },
  listed: {
    lotId: identifier,
    seller: identifier,
    /** Each SKU once. */
    assets: list(lotAsset),
    currency: identifier,
    startPrice: integer,
    reservePrice: optional(integer),
    endsAt: time,
    occurredAt: time,
  },
  deposit: { eventId: identifier, bidder: identifier, amount: integer, currency: identifier, occurredAt: time },
  bid: { eventId: identifier, lotId: identifier, bidder: identifier, amount: integer, occurredAt: time },
  topped_up: {
    eventId: identifier,
    lotId: identifier,
    amount: integer,
    currency: optional(identifier),
    occurredAt: time,
  },
  close: { lotId: identifier, occurredAt: time },
  withdrawn: { lotId: identifier, occurredAt: time },
  preferences: { party: identifier, email: optional(identifier), realtime: flag, digest: flag, occurredAt: time },
  liftStrike: { commandId: identifier, bidder: identifier, by: text, reason: text },
  /** The hold of this SKU goes on waiting for an older group, so the lot must hold nothing else meanwhile. */
  giveWay: { holdId: identifier, sku: identifier },
});
export type AuctionsMessage = Infer<typeof message>;
export type AuctionsMessageOf<T extends AuctionsMessage['type']> = Extract<AuctionsMessage, { type: T }>;

export const auctionsInbox = packedTopic('auctions.inbox', message, {
  doc: 'Auction events, and answers from the ledger and the orders service.',
  reader: 'auctions',
  partitions: 'one',
});
