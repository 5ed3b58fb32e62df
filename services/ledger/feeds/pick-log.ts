import { sum } from '../../../domain/sum';
import { type Infer, list, record, time } from '../../../runtime/codec/shape';
import { table } from '../../../runtime/table';
import type { Ledger } from '../ledger';
import { countsNet, type Position, reportsPicks } from '../stock/position';
import { positionAt, shippableUnits, unitsPlacedBy } from '../stock/reserved-units';
import type { Sku } from '../stock/sku';
import {
  claimPicks,
  type Matching,
  matchPicks,
  type Pick,
  pickShape,
  type Shipment,
  shipmentShape,
} from './pick-matching';
import { mayLeaveFrom, shipmentKey, shipmentsSince } from './recent-shipments';

/** A SKU's recent picks and shipments. Only a SKU that has had a pick or a net count has this row. */
const pickLogShape = record('PickLog', {
  picks: list(pickShape),
  shipments: list(shipmentShape),
  /** Every net count after this time that differed from the book is among the picks. */
  countsAfter: time,
});
export type PickLog = Infer<typeof pickLogShape>;
export const pickLogTable = table('picks', pickLogShape);

export function readPickLog({ context }: Ledger, { name, row }: Sku): PickLog | undefined {
  return row.hasPicks ? context.rows(pickLogTable).get(name) : undefined;
}

/** Opens the log to change it. */
export function openPickLog(ledger: Ledger, sku: Sku): PickLog {
  const log = readPickLog(ledger, sku) ?? { picks: [], shipments: [], countsAfter: 0 };
  sku.row.hasPicks = true;
  ledger.context.rows(pickLogTable).put(sku.name, log);
  return log;
}

export function matchLog({ context: { settings } }: Ledger, { row }: Sku, log: PickLog): Matching {
  // Once a warehouse counts its shelf, it counts what is on order too.
  const picks = log.picks.filter(
    (pick) => pick.source === 'increment' || countsNet(positionAt(row, pick.position), settings),
  );
  return matchPicks(picks, log.shipments, (shipment, position) => mayLeaveFrom(row, settings, shipment, position));
}

/** Under `reportsPicks` a position's picked units are not worked out from the log. */
export function claimedPicks(
  { context: { settings } }: Ledger,
  { row }: Sku,
  left: Matching['left'],
): Map<Pick, number> {
  return claimPicks(
    left,
    row.positions.map((at) => (reportsPicks(at, settings) ? 0 : shippableUnits(row, at, settings))),
  );
}

/** Adds units to the pick of one position and time. */
export function logPick(
  ledger: Ledger,
  sku: Sku,
  at: Position,
  time: number,
  source: Pick['source'],
  units: number,
): Pick {
  const log = openPickLog(ledger, sku);
  const position = sku.row.positions.indexOf(at);
  const isCount = source !== 'increment';
  let pick = log.picks.find(
    (each) => each.position === position && each.at === time && (each.source !== 'increment') === isCount,
  );
  if (!pick) {
    pick = { position, at: time, units: 0, source, open: unitsPlacedBy(sku.row, time), used: 0, cancelled: 0 };
    log.picks.push(pick);
  }
  pick.units += units;
  recallShipments(ledger, sku, log, time);
  return pick;
}

/** Goods that were picked have gone back on the shelf. They are first of all those whose order has been cancelled. */
export function logPutBack(ledger: Ledger, sku: Sku, position: Position, at: number, units: number): void {
  if (!sku.row.hasPicks) return;
  const log = openPickLog(ledger, sku);
  const isOwn = (pick: Pick): boolean => sku.row.positions[pick.position] === position && pick.source === 'increment';
  const newestFirst = log.picks.filter((pick) => isOwn(pick) && pick.at <= at).sort((a, b) => b.at - a.at);
  const unclaimed = unclaimedIn(ledger, sku, log);
  let rest = units;
  for (const undoable of [(pick: Pick) => unclaimed.get(pick) ?? 0, (pick: Pick) => pick.units - pick.used]) {
    for (const pick of newestFirst) {
      const undone = Math.min(rest, undoable(pick));
      pick.units -= undone;
      rest -= undone;
    }
  }
}

/** Call it before the shipment moves the shelf. Negative units take a shipment back. */
export function logShipment(ledger: Ledger, sku: Sku, shipped: Omit<Shipment, 'offset'>): void {
  const log = openPickLog(ledger, sku);
  if (shipped.units < 0) recallShipments(ledger, sku, log, shipped.at);
  const key = shipmentKey(shipped);
  let shipment = log.shipments.find((each) => each.at === shipped.at && shipmentKey(each) === key);
  if (!shipment) {
    // Part of it may have left before the log began, and would be missed if all of it were taken back.
    const earlier = shipmentsSince(ledger, sku, shipped.at).find((each) => shipmentKey(each) === key);
    shipment = earlier ?? { ...shipped, units: 0, offset: 0 };
    log.shipments.push(shipment);
  }
  shipment.units += shipped.units;
  if (shipment.units >= 0) return;
  // These units had been offset for good. They are picks again, and their offset is taken back with the shipment.
  const units = -shipment.units;
  shipment.offset += units;
  shipment.units = 0;
  logPick(ledger, sku, positionAt(sku.row, shipment.position), shipment.placedAt, 'increment', units);
}

/** A pick may arrive after its shipment, which the log need not have listed. */
export function recallShipments(ledger: Ledger, sku: Sku, log: PickLog, since: number): void {
  const recalled = shipmentsSince(ledger, sku, since);
  if (recalled.length === 0) return;
  const listed = new Set(log.shipments.map(shipmentKey));
  for (const shipment of recalled) if (!listed.has(shipmentKey(shipment))) log.shipments.push(shipment);
}

/** The picks since a time that no open order accounts for. An order from before them may turn up late, and be theirs. */
export function unclaimedPicks(ledger: Ledger, sku: Sku, positions: readonly Position[], since: number): number {
  const log = readPickLog(ledger, sku);
  if (!log?.picks.some(({ at }) => at >= since)) return 0;
  const counts = (pick: Pick): boolean => pick.at >= since && positions.includes(positionAt(sku.row, pick.position));
  return sum([...unclaimedIn(ledger, sku, log)], ([pick, units]) => (counts(pick) ? units : 0));
}

export function unclaimedIn(ledger: Ledger, sku: Sku, log: PickLog): Map<Pick, number> {
  const { left } = matchLog(ledger, sku, log);
  const claimed = claimedPicks(ledger, sku, left);
  return new Map([...left].map(([pick, units]) => [pick, units - (claimed.get(pick) ?? 0)]));
}
