import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../runtime/collections';
import type { DatedUnits, Demand } from '../../schemas/messages/ledger-orders';
import { eachPartRequestOf, partsOfLine, unitsOfPart } from './kits';
import { takingOver } from './merges';
import type { Line, Order } from './order';
import type { Progress } from './progress/progress';
import { returnsByLine } from './progress/returned-lines';
import { isUndecided } from './request-states';
import { placedAt } from './status';

export type Demands = ReadonlyMap<string, Demand>;

type Movement = 'shipments' | 'writeOffs' | 'returns' | 'announced';

/** What the order wants of the ledger, by SKU. The result shares nothing with the order, which may then change. */
export function demandsOf(order: Order, progress: Progress): Demands {
  const demands = new Map<string, Demand>();
  const since = placedAt(order);
  const demandFor = (sku: string): Demand => {
    const demand = demands.get(sku) ?? noDemand(order, sku, since);
    demands.set(sku, demand);
    return demand;
  };
  /** Books what has happened to a line's goods on the line's own SKU, or on each of its parts. */
  const addMovements = (line: Line, kind: Movement, movements: readonly DatedUnits[]): void => {
    for (const part of partsOfLine(order, line) ?? [null]) {
      const demand = demandFor(part?.sku ?? line.sku);
      for (const each of movements) demand[kind].push(part ? { ...each, units: unitsOfPart(part, each.units) } : each);
    }
  };
  for (const { line, shipments, writeOffs } of progress.lines) {
    addMovements(line, 'shipments', shipments);
    if (writeOffs.length > 0) addMovements(line, 'writeOffs', writeOffs);
    eachPartRequestOf(line, (asked, sku, units, { firm, group }) => {
      if (asked.state === 'deferred' || asked.state === 'rejected') return;
      const demand = demandFor(sku);
      if (group !== null) demand.groupSince = order.groupSince;
      if (group === null && asked.state !== 'doubted' && !isUndecided(asked)) demand.reserved += units;
      else demand.requests.push({ id: asked.id, units, firm, group });
    });
  }
  if (progress.returns.size === 0) return demands;
  const linesBySku = groupBy(progress.lines, ({ line }) => line.sku);
  for (const [sku, returns] of progress.returns) {
    for (const [line, kind, units] of returnsByLine(linesBySku.get(sku) ?? [], returns))
      addMovements(line, kind, [units]);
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
    warehouse: order.warehouse?.name ?? null,
  };
}
