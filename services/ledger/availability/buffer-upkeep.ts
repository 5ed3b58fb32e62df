import { createHash } from 'node:crypto';
import { type Timer, timer } from '../../../runtime/service';
import type { StockMessage } from '../../../schemas/messages/ledger-stock';
import { MAX_LATENCY_MS } from '../../../schemas/values';
import { announceReport } from '../feeds/silent-warehouses';
import { type Ledger, sellingTable } from '../ledger';
import { reportsPicks } from '../stock/position';
import { totalsOf } from '../stock/totals';
import { startSweep } from '../sweeps/sweeps';
import { reviewed, SALES_REVIEW_MS } from './sales-rate';

/** Republishes only if a setting that availability depends on differs from those behind what is published. */
export function onSettings(ledger: Ledger): void {
  const { settings, formatLevel } = ledger.context;
  const { channels, warehouses, buffer, staleCounts } = settings;
  const relevant = JSON.stringify([channels, [...warehouses], buffer, staleCounts === 'strict', formatLevel]);
  const digest = createHash('sha256').update(relevant).digest('base64');
  if (digest === ledger.totals.publishedUnder) return;
  ledger.totals.publishedUnder = digest;
  ledger.saveTotals();
  if (ledger.totals.skus > 0) startSweep(ledger, 'settings', { type: 'settings' });
}

/** Applies the settings to one SKU, in the sweep that a change of them starts. */
export function reviewSettings(ledger: Ledger, name: string): void {
  const sku = ledger.review(name);
  // A restore keeps no subscriptions, because they name partitions.
  if (sku.row.definition) ledger.subscriptions.update(sku);
  for (const position of sku.row.positions) {
    announceReport(ledger, position);
    // What `reportsPicks` took as picked is not known to be, once that setting has gone.
    if (position.picked === 0 || sku.row.hasPicks || reportsPicks(position, ledger.context.settings)) continue;
    position.picked = 0;
    sku.changed = true;
  }
  ledger.stockChanged(sku);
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
