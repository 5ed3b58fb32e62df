import type { Channel, Settings } from '../../../domain/settings';
import { toUnits } from '../../../runtime/codec/quantity';
import type { ChannelLoss } from '../../../schemas/queries/previews';
import { channelLimit, isOffered, ownSupply } from '../availability/availability';
import type { Ledger } from '../ledger';
import type { SkuRow } from '../stock/sku';

/** What each of today's channels would lose of some SKUs under other settings. */
export function previewSettings(ledger: Ledger, rows: readonly [string, SkuRow][], wanted: Settings): ChannelLoss[] {
  const { settings } = ledger.context;
  return settings.channels.map((today) => {
    const loss = { channel: today.name, offSale: 0, lowered: 0, units: 0 };
    const then = wanted.channels.find(({ name }) => name === today.name);
    const latencyMs = ledger.totals.channels.find(({ channel }) => channel === today.name)?.latencyMs ?? 0;
    for (const [, row] of rows) {
      const before = availableUnits(row, today, settings, latencyMs);
      const after = then ? availableUnits(row, then, wanted, latencyMs) : 0;
      if (after >= before) continue;
      loss.lowered++;
      loss.units += before - after;
      if (after === 0) loss.offSale++;
    }
    return { ...loss, units: toUnits(loss.units) };
  });
}

function availableUnits(row: SkuRow, channel: Channel, settings: Settings, latencyMs: number): number {
  if (!isOffered(row, channel, settings)) return 0;
  const { stock, buffered } = ownSupply(row, channel, settings, latencyMs);
  return Math.min(stock - buffered, channelLimit(channel));
}
