import { isDeepStrictEqual } from 'node:util';
import type { Demand } from '../../schemas/messages/ledger-orders';
import { isTentative } from './group';
import { takingOver } from './merges';
import type { Order } from './order';
import type { Progress } from './progress/progress';
import { isUndecided } from './requests';
import { placedAt } from './status';

export type Demands = ReadonlyMap<string, Demand>;

/** What the order wants of the ledger, by SKU. The result shares nothing with the order, which may then change. */
export function demandsOf(order: Order, progress: Progress): Demands {
  const demands = new Map<string, Demand>();
  const since = placedAt(order);
  for (const { line, shipments, writeOffs } of progress.lines) {
    const demand =
      demands.get(line.sku) ?? Object.assign(noDemand(order, line.sku, since), progress.returns.get(line.sku));
    demands.set(line.sku, demand);
    for (const shipment of shipments) demand.shipments.push(shipment);
    for (const writeOff of writeOffs) demand.writeOffs.push(writeOff);
    for (const request of line.requests) {
      const { id, open, firm, state } = request;
      if (state === 'deferred') continue;
      const tentative = isTentative(order, request);
      if (tentative) demand.groupSince = order.groupSince;
      if (tentative || state === 'doubted' || isUndecided(request)) demand.requests.push({ id, units: open, firm });
      else demand.reserved += open;
    }
  }
  return demands;
}

/** The demands that the ledger has yet to hear, with an empty one for each SKU that the order has dropped. */
export function changedDemands(order: Order, told: Demands | null, wanted: Demands): Demand[] {
  const changed: Demand[] = [];
  for (const [sku, demand] of wanted) {
    const before = told?.get(sku);
    // The units nearly always differ, and are far quicker to compare.
    if (before?.reserved !== demand.reserved || !isDeepStrictEqual(before, demand)) changed.push(demand);
  }
  for (const sku of told?.keys() ?? []) if (!wanted.has(sku)) changed.push(noDemand(order, sku, placedAt(order)));
  return changed;
}

function noDemand(order: Order, sku: string, since: number | null): Demand {
  const { channel, orderId, keepUntil } = order;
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
    placedAt: since,
    writeOffs: [],
    replaces: takingOver(order),
  };
}
