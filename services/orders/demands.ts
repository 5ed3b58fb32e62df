import type { Demand } from '../../schemas/messages/ledger-orders';
import type { Order } from './order';
import type { Progress } from './progress/progress';
import { isUndecided } from './requests';

/** What the order wants of the ledger, by SKU. The result shares nothing with the order, which may then change. */
export function demandsOf(order: Order, progress: Progress): Map<string, Demand> {
  const demands = new Map<string, Demand>();
  for (const { line, shipments } of progress.lines) {
    const demand = demands.get(line.sku) ?? Object.assign(noDemand(order, line.sku), progress.returns.get(line.sku));
    demands.set(line.sku, demand);
    for (const shipment of shipments) demand.shipments.push(shipment);
    for (const request of line.requests) {
      if (isUndecided(request)) demand.requests.push({ id: request.id, units: request.open, firm: request.firm });
      else demand.reserved += request.open;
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
    shipments: [],
    returns: [],
    announced: [],
    keepUntil,
    groupSince: null,
    placedAt: null,
    writeOffs: [],
    replaces: [],
  };
}
