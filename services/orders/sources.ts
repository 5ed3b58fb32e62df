/** Which warehouses hold a request's units. The ledger says so with each grant, and again when that changes. */
import { unitsOf } from '../../domain/sum';
import type { OrdersMessageOf, Source } from '../../schemas/messages/orders';
import { eachPartRequest, eachPartRequestOf } from './kits';
import type { Line, Order, PartRequest, ReservationRequest } from './order';
import { isUndecided } from './request-states';

/** Where the open units of a line's requests are reserved, with one entry for each warehouse and stocked SKU. */
export function sourcesOf(line: Pick<Line, 'sku' | 'requests'>): Source[] {
  const sources: Source[] = [];
  eachPartRequestOf(line, (asked, _sku, open) => {
    let rest = isUndecided(asked) ? 0 : open;
    for (const source of asked.from) {
      const units = Math.min(rest, source.units);
      const same = sources.find(({ warehouse, sku }) => warehouse === source.warehouse && sku === source.sku);
      if (same) same.units += units;
      else if (units > 0) sources.push({ warehouse: source.warehouse, sku: source.sku, units, own: source.own });
      rest -= units;
    }
  });
  return sources;
}

/** Divides all that the order reserves of one SKU among its requests. As many units as can stay where they were. */
export function takeSources(order: Order, { sku, from, routed }: OrdersMessageOf<'reservedIn'>): void {
  if (routed && order.routing > 0) order.routing--;
  const supply = from.map((source) => ({ ...source }));
  const holders: { asked: PartRequest; request: ReservationRequest; wanted: number; kept: Source[] }[] = [];
  eachPartRequest(order, (asked, askedSku, wanted, request) => {
    if (askedSku !== sku || isUndecided(asked) || wanted === 0) return;
    const kept: Source[] = [];
    for (const { warehouse, units } of asked.from) {
      const there = supply.filter((source) => source.warehouse === warehouse);
      kept.push(...take(there, Math.min(units, wanted - unitsOf(kept))));
    }
    holders.push({ asked, request, wanted, kept });
  });
  for (const { asked, request, wanted, kept } of holders) {
    const lost = Math.min(wanted, unitsOf(asked.from)) > unitsOf(kept);
    const gained = take(supply, wanted - unitsOf(kept));
    // A backorder's units were in no warehouse, so they have not moved when stock comes to cover them.
    request.moved ||= request.published && asked.state === 'reserved' && lost && gained.length > 0;
    asked.from = [...kept, ...gained];
  }
}

/** Takes up to so many units out of the sources. */
function take(sources: readonly Source[], wanted: number): Source[] {
  let rest = wanted;
  return sources.flatMap((source) => {
    const units = Math.min(rest, source.units);
    source.units -= units;
    rest -= units;
    return units > 0 ? { ...source, units } : [];
  });
}
