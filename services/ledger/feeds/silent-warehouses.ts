import type { Channel } from '../../../domain/settings';
import { ledgerLive } from '../../../schemas/messages/ledger';
import type { Ledger } from '../ledger';
import { emptyPosition, isReported, type Position } from '../stock/position';
import { serves } from '../stock/sku';

/** Takes a count or an increment. A position that a return opened outside the settings waits for a count. */
export function noteReport(ledger: Ledger, position: Position, isCount: boolean): void {
  if (position.knownFrom === 'report') return;
  if (position.knownFrom === 'return' && !isCount && !ledger.context.settings.warehouses.has(position.warehouse))
    return;
  position.knownFrom = 'report';
  announceReport(ledger, position);
}

/** Tells every partition, once, that a warehouse in the settings has sent a count or an increment. */
export function announceReport(ledger: Ledger, position: Position): void {
  const { context, totals } = ledger;
  const { warehouse } = position;
  if (context.formatLevel < 2 || !isReported(position) || !context.settings.warehouses.has(warehouse)) return;
  if (totals.reportingWarehouses.includes(warehouse)) return;
  totals.reportingWarehouses.push(warehouse);
  context.broadcast(ledgerLive, { type: 'warehouseReported', warehouse });
}

export function onWarehouseReported({ totals }: Ledger, warehouse: string): void {
  if (!totals.reportingWarehouses.includes(warehouse)) totals.reportingWarehouses.push(warehouse);
}

/** The warehouses in the settings that would serve a channel, but have reported no SKU yet. They may hold anything. */
export function silentWarehouses({ context, totals }: Ledger, channel: Channel | undefined): string[] {
  const { settings, formatLevel } = context;
  if (formatLevel < 2) return [];
  const reporting = new Set(totals.reportingWarehouses);
  return [...settings.warehouses.keys()].filter(
    (name) => !reporting.has(name) && serves(emptyPosition(name, channel?.name ?? null), channel, settings),
  );
}
