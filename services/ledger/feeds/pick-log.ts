import { sum } from '../../../domain/sum';
import { type Infer, list, record, time } from '../../../runtime/codec/shape';
import { table } from '../../../runtime/table';
import { WINDOW_MS } from '../counts/movement-memory';
import type { Ledger } from '../ledger';
import { countsNet, type Position } from '../stock/position';
import { positionAt, unitsPlacedBy } from '../stock/reserved-units';
import type { Sku } from '../stock/sku';
import { type Matching, matchPicks, type Pick, pickShape, type Shipment, shipmentShape } from './pick-matching';
import { mayLeaveFrom, shipmentKey, shipmentsSince } from './recent-shipments';

/** These bound a row's size, and the work of an event. Older shipments keep the picks that they have. */
const MAX_SHIPMENTS = 16;
const MAX_PICKS = 200;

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

/** Adds units to the pick of one position and time. Negative units take a pick back. */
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
    pick = { position, at: time, units: 0, source, open: unitsPlacedBy(sku.row, time), used: 0 };
    log.picks.push(pick);
  }
  pick.units += units;
  recallShipments(ledger, sku, log, time);
  return pick;
}

/** Goods that were picked have gone back on the shelf. The newest picks before then are the ones undone. */
export function logPutBack(ledger: Ledger, sku: Sku, at: Position, time: number, units: number): void {
  if (!sku.row.hasPicks) return;
  const position = sku.row.positions.indexOf(at);
  const { picks } = openPickLog(ledger, sku);
  const own = picks.filter((pick) => pick.position === position && pick.source === 'increment' && pick.at <= time);
  let rest = units;
  for (const pick of own.sort((a, b) => b.at - a.at)) {
    const undone = Math.min(rest, pick.units - pick.used);
    pick.units -= undone;
    rest -= undone;
  }
}

/** Call it before the shipment moves the shelf. Negative units take a shipment back. */
export function logShipment(ledger: Ledger, sku: Sku, shipped: Omit<Shipment, 'offset'>): void {
  if (!sku.row.hasPicks) return;
  const log = openPickLog(ledger, sku);
  if (shipped.units < 0) recallShipments(ledger, sku, log, shipped.at);
  const key = shipmentKey(shipped);
  let shipment = log.shipments.find((each) => each.at === shipped.at && shipmentKey(each) === key);
  if (!shipment) {
    shipment = { ...shipped, units: 0, offset: 0 };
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
function recallShipments(ledger: Ledger, sku: Sku, log: PickLog, since: number): void {
  const recalled = shipmentsSince(ledger, sku, since);
  if (recalled.length === 0) return;
  const listed = new Set(log.shipments.map(shipmentKey));
  for (const shipment of recalled) if (!listed.has(shipmentKey(shipment))) log.shipments.push(shipment);
}

/** The picks since a time that no open order accounts for. An order from before them may turn up late, and be theirs. */
export function unclaimedPicks(ledger: Ledger, sku: Sku, positions: readonly Position[], since: number): number {
  const log = readPickLog(ledger, sku);
  if (!log?.picks.some(({ at }) => at >= since)) return 0;
  const left = [...matchLog(ledger, sku, log).left];
  return sum(positions, (position) => {
    const own = left.filter(([pick]) => sku.row.positions[pick.position] === position);
    const recent = sum(own, ([{ at }, units]) => (at >= since ? units : 0));
    return Math.min(recent, Math.max(0, sum(own, ([, units]) => units) - position.picked));
  });
}

/** Drops what is too old or too much. The offsets of `matching` must have been booked. */
export function trimPickLog(log: PickLog, { taken, left }: Matching, now: number): void {
  const shipments = [...taken.keys()].filter(({ units }) => units > 0);
  for (const shipment of shipments.splice(0, shipments.length - MAX_SHIPMENTS)) {
    for (const { pick, units } of taken.get(shipment) ?? []) pick.used += units;
  }
  log.shipments = shipments;

  const inUse = new Set(shipments.flatMap((shipment) => (taken.get(shipment) ?? []).map(({ pick }) => pick)));
  log.picks.sort((a, b) => a.at - b.at);
  // Age goes by the newest pick too, so that a history from years ago loads like today's events.
  const oldBefore = Math.min(now, log.picks.at(-1)?.at ?? now) - WINDOW_MS;
  let excess = log.picks.length - MAX_PICKS;
  log.picks = log.picks.filter((pick) => {
    if (inUse.has(pick) || (pick.open > 0 && left.has(pick))) return true;
    const spent = pick.source === 'increment' && pick.units === pick.used;
    if (!spent && excess <= 0 && pick.at >= oldBefore) return true;
    excess--;
    if (pick.source !== 'increment') log.countsAfter = Math.max(log.countsAfter, pick.at);
    return false;
  });
  if (excess > 0) mergeOldest(log, inUse);
}

/** With very many picks waiting for their shipments, the oldest is dated with the next of its position. */
function mergeOldest(log: PickLog, inUse: ReadonlySet<Pick>): void {
  const [oldest, ...others] = log.picks.filter((pick) => !inUse.has(pick));
  const next = others.find(({ position, source }) => position === oldest?.position && source === oldest.source);
  if (!oldest || !next) return;
  next.units += oldest.units - oldest.used;
  if (next.source !== 'increment') log.countsAfter = Math.max(log.countsAfter, next.at);
  log.picks.splice(log.picks.indexOf(oldest), 1);
}
