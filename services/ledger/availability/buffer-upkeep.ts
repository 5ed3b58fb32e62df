import { createHash } from 'node:crypto';
import { type Timer, timer } from '../../../runtime/service';
import type { StockMessage } from '../../../schemas/messages/ledger-stock';
import { MAX_LATENCY_MS } from '../../../schemas/values';
import { type Ledger, sellingTable } from '../ledger';
import { totalsOf } from '../stock/totals';
import { startSweep } from '../sweeps/sweeps';
import { reviewed, SALES_REVIEW_MS } from './sales-rate';

/** Republishes only if a setting that availability depends on differs from those behind what is published. */
export function onSettings(ledger: Ledger): void {
  const { channels, buffer, staleCounts } = ledger.context.settings;
  const relevant = JSON.stringify([channels, buffer, staleCounts === 'strict']);
  const digest = createHash('sha256').update(relevant).digest('base64');
  if (digest === ledger.totals.publishedUnder) return;
  ledger.totals.publishedUnder = digest;
  ledger.saveTotals();
  if (ledger.totals.skus > 0) startSweep(ledger, 'settings', { type: 'settings' });
}

export function onLatency(ledger: Ledger, { channel, latencyMs }: StockMessage<'channelLatency'>): void {
  if (!ledger.context.settings.channelsByName.has(channel)) return;
  totalsOf(ledger.totals, channel).latencyMs = Math.min(latencyMs, MAX_LATENCY_MS);
  startSweep(ledger, 'latency', { type: 'latency' });
}

/** Lets the buffer of a SKU that has stopped selling fall, although nothing more happens to that SKU. */
export function salesTimer(ledger: Ledger): Timer<unknown> {
  const { context } = ledger;
  const selling = context.rows(sellingTable);
  return timer({
    table: sellingTable,
    fire(name): void {
      const before = ledger.peek(name)?.sales ?? null;
      const sales = before && reviewed(before, context.now);
      if (sales !== before) ledger.open(name, 'never').row.sales = sales;
      if (sales) selling.put(name, context.now + SALES_REVIEW_MS);
      else selling.delete(name);
    },
  });
}
