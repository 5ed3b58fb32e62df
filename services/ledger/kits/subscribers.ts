import { isDeepStrictEqual } from 'node:util';
import type { Context } from '../../../domain/service';
import { ledgerBulk, ledgerLive } from '../../../schemas/messages/ledger';
import type { KitMessage, PartStock } from '../../../schemas/messages/ledger-kits';
import { isStocked, ownSupply } from '../availability/availability';
import { hasReport, type Sku, type SkuRow, spareUnits } from '../stock/sku';
import { type Totals, totalsOf } from '../stock/totals';

// A part's side of a subscription. subscriptions.ts has the side of its kits.

export function onSubscription({ row }: Sku, message: KitMessage<'subscribe' | 'unsubscribe'>): void {
  row.subscribers ??= { partitions: [], version: 0, sent: null };
  const { subscribers } = row;
  subscribers.partitions = subscribers.partitions.filter((partition) => partition !== message.partition);
  if (message.type === 'unsubscribe') return;
  subscribers.partitions.push(message.partition);
  subscribers.sent = null;
}

/**
 * Sends a part's stock to the partitions of its kits, if it has changed. A part that has itself become a kit or a name
 * sends nothing, because its kits are about to be given its parts in its place.
 */
export function tellSubscribers(context: Context, totals: Totals, sku: Sku): void {
  const { subscribers, definition } = sku.row;
  if (!subscribers || subscribers.partitions.length === 0 || definition) return;
  const stock = partStockOf(context, totals, sku.row);
  if (isDeepStrictEqual(stock, subscribers.sent)) return;
  subscribers.sent = stock;
  sku.changed = true;
  const message = { sku: sku.name, version: ++subscribers.version, stock, causedAt: sku.causedAt };
  // A count of the whole catalogue must not fill the inbox that orders use.
  const inbox = sku.live ? ledgerLive : ledgerBulk;
  for (const partition of subscribers.partitions) {
    context.sendTo(inbox, partition, { type: 'partChanged', ...message });
  }
}

function partStockOf({ settings }: Context, totals: Totals, row: SkuRow): PartStock {
  return {
    reported: hasReport(row),
    spare: spareUnits(row, settings),
    channels: settings.channels.map((channel) => {
      const { stock, buffered } = ownSupply(row, channel, settings, totalsOf(totals, channel.name).latencyMs);
      return { channel: channel.name, available: stock - buffered, stocked: isStocked(row, channel, settings) };
    }),
  };
}
