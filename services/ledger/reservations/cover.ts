import { UNASSIGNED } from '../../../domain/levels';
import { sum } from '../../../domain/sum';
import { benefitOfDoubt } from '../feeds/doubt';
import { unclaimedPicks } from '../feeds/pick-log';
import { silentWarehouses } from '../feeds/silent-warehouses';
import type { Ledger } from '../ledger';
import { freeUnits, type Position } from '../stock/position';
import { hasAcceptedCount, type Sku } from '../stock/sku';
import { servingPositions } from './allocation';
import type { Request } from './queue';
import type { Cover } from './request-rules';

export function positionsFor({ context: { settings } }: Ledger, { row }: Sku, channel: string): Position[] {
  return servingPositions(row, settings.channelsByName.get(channel), settings);
}

export function freeIn({ context }: Ledger, positions: readonly Position[]): number {
  let free = 0;
  for (const position of positions) free += freeUnits(position, context.settings);
  return free;
}

/** An order that reaches the ledger after its own pick has those units too. */
export function coverOf(
  ledger: Ledger,
  sku: Sku,
  request: Request,
  positions = positionsFor(ledger, sku, request.channel),
): Cover {
  let free = freeIn(ledger, positions);
  if (request.units > free && request.request !== null)
    free += unclaimedPicks(ledger, sku, positions, request.occurredAt);
  return { free, ahead: request.request === null ? 0 : backorderAllowance(sku), counted: hasAcceptedCount(sku.row) };
}

/** The catalogue's limit. Backorders in a real position have come off its free stock, and the others come off here. */
export function backorderAllowance({ row }: Sku): number {
  const limit = row.terms?.backorderLimit;
  if (!limit) return 0;
  return Math.max(
    0,
    limit - sum(row.positions, ({ warehouse, reserved }) => (warehouse === UNASSIGNED ? reserved : 0)),
  );
}

/** A lot is not promised on a doubt, and refusing one refunds nobody. */
export function doubtFor(ledger: Ledger, sku: Sku, { request, channel, occurredAt }: Request): number {
  const { settings } = ledger.context;
  if (request === null) return 0;
  if (silentWarehouses(ledger, settings.channelsByName.get(channel)).length > 0) return Infinity;
  return benefitOfDoubt(positionsFor(ledger, sku, channel), occurredAt, settings);
}
