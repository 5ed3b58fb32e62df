import type { Context } from '../../../domain/service';
import { HOUR_MS } from '../../../schemas/values';
import type { Sku } from '../stock/sku';
import { sweepTable } from '../sweeps/sweeps';

// When a seller goes live, the warehouses' first counts come one after another, and in between every open order that
// a later one will cover looks oversold. Those alerts wait for a sweep, which raises the ones that still stand.

const SWEEP_KEY = 'firstCounts';

/** Call it when orders that came before any count move to a warehouse, while another has yet to report. */
export function waitForFirstCounts(context: Context): void {
  if (isWaiting(context)) return;
  const sweep = { job: { type: 'settings' }, after: null, startedAt: context.now + HOUR_MS } as const;
  context.rows(sweepTable).put(SWEEP_KEY, sweep);
}

/** An order, an increment or a later count that leaves a SKU short raises its alert at once. */
export function awaitsFirstCounts(context: Context, { row, live }: Sku): boolean {
  return !live && row.positions.every(({ counts }) => counts <= 1) && isWaiting(context);
}

function isWaiting(context: Context): boolean {
  const sweep = context.rows(sweepTable).get(SWEEP_KEY);
  return sweep !== undefined && sweep.startedAt > context.now;
}
