import { flag, type Infer, identifier, integer, list, record, variants } from '../../runtime/shape';
import { packedTopic } from '../../runtime/topic';

const message = variants({
  assetsAnswer: { holdId: identifier, sku: identifier, held: flag },
  /** The running totals of a lot's outbound order, sent whenever they change. Cancelled units are already released. */
  orderProgress: {
    orderId: identifier,
    lines: list(record('LineProgress', { sku: identifier, shipped: integer, cancelled: integer })),
    closed: flag,
  },
});
export type AuctionsMessage = Infer<typeof message>;

export const auctionsInbox = packedTopic('auctions.inbox', message, {
  doc: 'Auction events, and answers from the ledger and the orders service.',
  reader: 'auctions',
  partitions: 'one',
});
