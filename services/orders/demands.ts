import type { Demand } from '../../schemas/messages/ledger-orders';
import { isUndecided } from './claims';
import type { Order } from './order';
import type { Progress } from './progress';

/** What the order wants of the ledger, by SKU. The result shares nothing with the order, which may then change. */
export function demandsOf(order: Order, progress: Progress): Map<string, Demand> {
  const demands = new Map<string, Demand>();
  for (const { line, shipments } of progress.lines) {
    let demand = demands.get(line.sku);
    if (!demand) {
      demand = noDemand(order, line.sku);
      const returns = progress.returns.get(line.sku);
      if (returns) Object.assign(demand, { returns: returns.restocked, announced: returns.announced });
      demands.set(line.sku, demand);
    }
    for (const shipment of shipments) demand.shipments.push(shipment);
    for (const claim of line.claims) {
      if (isUndecided(claim)) demand.requests.push({ id: claim.id, units: claim.open, firm: claim.firm });
      else demand.reserved += claim.open;
    }
  }
  return demands;
}

export function noDemand({ channel, orderId, keepUntil }: Order, sku: string): Demand {
  return {
    channel,
    orderId,
    sku,
    reserved: 0,
    requests: [],
    groupSince: null,
    placedAt: null,
    writeOffs: [],
    replaces: [],
    shipments: [],
    returns: [],
    announced: [],
    keepUntil,
  };
}
