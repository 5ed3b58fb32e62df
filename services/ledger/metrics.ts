import { Gauge } from 'prom-client';
import type { StockHealth } from '../../schemas/queries/ledger';

function gauge(name: string, help: string, ...labelNames: 'channel'[]): Gauge<'channel'> {
  return new Gauge({ name, help, labelNames, registers: [] });
}

const skus = gauge('stockline_skus', 'SKUs in the ledger.');
// Replicas each hold some partitions, so ratios are exported as their two sums.
const bookUnits = gauge('stockline_count_book_units', 'Units on the book at the counts of the last 7 days.');
const driftUnits = gauge('stockline_count_drift_units', 'Units by which those counts differed from the book.');
const stockedSkus = gauge('stockline_stocked_skus', 'SKUs of which a channel has stock, before the buffer.', 'channel');
const hiddenSkus = gauge('stockline_buffer_hidden_skus', 'Stocked SKUs that the buffer takes off sale.', 'channel');
const offeredUnits = gauge('stockline_offered_units', 'Units that a channel may sell.', 'channel');
const bufferedUnits = gauge('stockline_buffer_units', 'Units that the buffer keeps back from a channel.', 'channel');

export const STOCK_GAUGES = [skus, bookUnits, driftUnits, stockedSkus, hiddenSkus, offeredUnits, bufferedUnits];

export function measureStock(health: StockHealth): void {
  skus.inc(health.skus);
  bookUnits.inc(health.bookUnits);
  driftUnits.inc(health.driftUnits);
  for (const { channel, ...stock } of health.channels) {
    stockedSkus.inc({ channel }, stock.stockedSkus);
    hiddenSkus.inc({ channel }, stock.hiddenSkus);
    offeredUnits.inc({ channel }, stock.offeredUnits);
    bufferedUnits.inc({ channel }, stock.bufferedUnits);
  }
}
