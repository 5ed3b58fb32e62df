import type { Context } from '../../domain/service';
import { auctionsInbox } from '../../schemas/messages/auctions';
import type { Order } from './order';
import { cancelledUnits, type Progress } from './progress';

/**
 * Tells the auctions service what has left and what was cancelled. After a default it says nothing until the ledger has
 * the units back under the hold, because the reply may be to release them or to sell them again.
 */
export function reportToLot(context: Context, order: Order, progress: Progress): void {
  const { lot, orderId } = order;
  if (!lot || lot.handingBack > 0 || (!lot.defaulted && order.updates.length === 0)) return;
  const lines = progress.lines
    .filter(({ ordered }) => ordered > 0)
    .map((each) => ({
      sku: each.line.sku,
      shipped: Math.min(each.shipped, each.ordered),
      cancelled: cancelledUnits(each),
    }));
  context.sendTo(auctionsInbox, 0, { type: 'orderProgress', orderId, lines, closed: lot.defaulted });
}
