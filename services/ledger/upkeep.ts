import { createHash } from 'node:crypto';
import { type Timer, timer } from '../../runtime/service';
import { time } from '../../runtime/shape';
import { rowKey, table } from '../../runtime/table';
import type { StockMessage } from '../../schemas/messages/ledger-stock';
import { MAX_LATENCY_MS } from '../../schemas/values';
import { type Ledger, sellingTable } from './ledger';
import { WINDOW_MS } from './movement-memory';
import { republishSku } from './republish';
import { reviewed, SALES_REVIEW_MS } from './sales-rate';
import { startSweep } from './sweeps';
import { openSlot } from './totals';

/** The ids of recent `republish` commands, so that a retry sends nothing twice. */
export const republishedTable = table('republished', time, { expiresAt: (expiresAt) => expiresAt });

/** Republishes only if a setting that figures depend on differs from those behind the published ones. */
export function onSettings(ledger: Ledger): void {
  const { channels, buffer, staleCounts } = ledger.context.settings;
  const relevant = JSON.stringify([channels, buffer, staleCounts === 'strict']);
  const digest = createHash('sha256').update(relevant).digest('base64');
  if (digest === ledger.totals.offerSettings) return;
  ledger.totals.offerSettings = digest;
  ledger.saveTotals();
  if (ledger.totals.skus > 0) startSweep(ledger, 'settings', { type: 'settings' });
}

export function onLatency(ledger: Ledger, { channel, latencyMs }: StockMessage<'channelLatency'>): void {
  if (!ledger.context.settings.channelsByName.has(channel)) return;
  openSlot(ledger.totals, channel).latencyMs = Math.min(latencyMs, MAX_LATENCY_MS);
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

export function onRepublish(ledger: Ledger, { repairId, sku, channel, by, reason }: StockMessage<'republish'>): void {
  const done = ledger.context.rows(republishedTable);
  const key = rowKey('republish', repairId, sku ?? '', channel ?? '');
  if (done.get(key) !== undefined) return;
  done.put(key, ledger.context.now + WINDOW_MS);
  if (sku === null) startSweep(ledger, key, { type: 'republish', channel, by, reason });
  else republishSku(ledger, sku, { channel, by, reason });
}

export function onCompleteSnapshot(ledger: Ledger, message: StockMessage<'surveySnapshot' | 'applySnapshot'>): void {
  const { snapshotId, warehouse, channel, statedAt, countedAt } = message;
  const approval = message.type === 'applySnapshot' ? message.approval : null;
  const snapshot = { snapshotId, statedAt, countedAt, approval, seen: ledger.marks.seen(snapshotId) };
  const key = rowKey(message.type, snapshotId, warehouse, channel ?? '');
  if (message.type === 'surveySnapshot') {
    startSweep(ledger, key, { type: 'survey', warehouse, channel, snapshot, stocked: 0, omitted: 0 });
  } else {
    ledger.marks.noteComplete(message, snapshot);
    startSweep(ledger, key, { type: 'apply', warehouse, channel, snapshot, zeroed: 0 });
  }
}
