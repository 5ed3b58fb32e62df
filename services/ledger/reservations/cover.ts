import { UNASSIGNED } from '../../../domain/levels';
import { sum } from '../../../domain/sum';
import { backorderLimitFor } from '../availability/backorder-limit';
import { doubtedInTransit, dueUnits } from '../deliveries/incoming';
import { benefitOfDoubt } from '../feeds/doubt';
import { unclaimedPicks } from '../feeds/pick-log';
import { silentWarehouses } from '../feeds/silent-warehouses';
import type { Ledger } from '../ledger';
import { freeUnits, type Position } from '../stock/position';
import { hasAcceptedCount, type Sku, serves } from '../stock/sku';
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
  return {
    free,
    ahead: request.request === null ? 0 : backorderAllowance(ledger, sku, request.channel),
    counted: hasAcceptedCount(sku.row),
  };
}

/** How many more units than are free a channel may sell: the incoming ones that it sells ahead, and the catalogue's limit. */
export function backorderAllowance({ context: { settings } }: Ledger, { row }: Sku, channel: string): number {
  if (!row.incoming && !row.terms?.backorderLimit) return 0;
  const served = settings.channelsByName.get(channel);
  // Units that are in no real warehouse have not come off the free stock.
  const unassigned = sum(row.positions, (at) =>
    at.warehouse === UNASSIGNED && serves(at, served, settings) ? at.reserved : 0,
  );
  return Math.max(0, backorderLimitFor(row, served, settings) - unassigned) + dueUnits(row, served, settings);
}

/** A lot is not promised on a doubt, and refusing one refunds nobody. */
export function doubtFor(ledger: Ledger, sku: Sku, { request, channel, occurredAt }: Request): number {
  const { settings } = ledger.context;
  if (request === null) return 0;
  const served = settings.channelsByName.get(channel);
  if (silentWarehouses(ledger, served).length > 0) return Infinity;
  return (
    benefitOfDoubt(positionsFor(ledger, sku, channel), occurredAt, settings) +
    doubtedInTransit(sku.row, served, settings)
  );
}
