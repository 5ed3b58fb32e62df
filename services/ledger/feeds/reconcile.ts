import { UNASSIGNED } from '../../../domain/levels';
import { unitsOf } from '../../../domain/sum';
import { REASONS } from '../../../schemas/topics/entry-reasons';
import type { Cause, Ledger } from '../ledger';
import { move, release, reserve } from '../stock/bookings';
import { countsNet, impliedLevel, isInCount, isSellable, type Position, reportsPicks } from '../stock/position';
import { canServe, orderedUnits, positionAt, UNSOLD_LOTS } from '../stock/reserved-units';
import { preferredPositions, type Sku } from '../stock/sku';
import { reduceDoubt } from './doubt';
import { unpickedUnits } from './falls';
import { claimedPicks, logPick, matchLog, openPickLog } from './pick-log';
import type { Matching } from './pick-matching';
import { trimPickLog } from './pick-trimming';

/** Brings what is picked, and where units are reserved, in line with a SKU's stock and orders after either changed. */
export function reconcile(ledger: Ledger, sku: Sku): void {
  const { row } = sku;
  for (const position of row.positions) if (position.doubt) giveBack(ledger, sku, position);
  if (row.hasPicks) markPicked(ledger, sku, offsetShipments(ledger, sku));
  if (row.positions.length > 1) for (const position of row.positions) followGoods(ledger, sku, position);
}

/** Once the settings say how a warehouse reports, what was in doubt there is known to have been picked. */
function giveBack(ledger: Ledger, sku: Sku, position: Position): void {
  const { settings, now } = ledger.context;
  const { doubt, newest } = position;
  if (doubt && reportsPicks(position, settings)) {
    const twice = Math.min(doubt.shipped, doubt.loss);
    const why = because(REASONS.takenTwice, position.updatedAt ?? now);
    if (twice > 0) move(ledger, sku, position, 'ADJUST', twice, why);
    position.picked = Math.min(position.reserved, position.picked + doubt.count + doubt.loss - doubt.shipped);
    position.doubt = null;
    sku.changed = true;
  } else if (doubt?.count && newest && countsNet(position, settings)) {
    logPick(ledger, sku, position, newest.at, 'count', doubt.count);
    const log = openPickLog(ledger, sku);
    log.countsAfter = Math.max(log.countsAfter, newest.at);
    reduceDoubt(position, doubt.count);
    sku.changed = true;
  }
}

/** Books shipped units back on where a pick had already taken them off. Returns the picks that no shipment took. */
function offsetShipments(ledger: Ledger, sku: Sku): Matching['left'] {
  const log = openPickLog(ledger, sku);
  // An offset that a net count holds changes that count's fall, and so what later shipments can take.
  for (;;) {
    const matching = matchLog(ledger, sku, log);
    let again = false;
    for (const [shipment, picks] of matching.taken) {
      const change = unitsOf(picks) - shipment.offset;
      if (change === 0) continue;
      shipment.offset += change;
      const { at, placedAt, channel } = shipment;
      const position = positionAt(sku.row, shipment.position);
      const why = because(change > 0 ? REASONS.shippedAsPicked : REASONS.pickCorrected, at);
      move(ledger, sku, position, 'ADJUST', change, why, { order: { placedAt, channel } });
      again = isInCount(position, at, ledger.context.settings);
      if (again) break;
    }
    if (again) continue;
    trimPickLog(log, matching, ledger.context.now);
    return matching.left;
  }
}

/** A pick shows which warehouse ships, so the reservation moves there. */
function markPicked(ledger: Ledger, sku: Sku, left: Matching['left']): void {
  const { settings } = ledger.context;
  const { positions } = sku.row;
  const wanted = new Map(positions.map((at) => [at, reportsPicks(at, settings) ? at.picked : 0]));
  const keeps = (at: Position): number => wanted.get(at) ?? 0;
  for (const [{ position }, units] of claimedPicks(ledger, sku, left)) {
    const at = positionAt(sku.row, position);
    wanted.set(at, keeps(at) + units);
  }
  for (const to of positions.filter((at) => !reportsPicks(at, settings))) {
    for (const from of keeps(to) > orderedUnits(to) ? positions : []) {
      for (const { channel, units } of [...from.reservedFor]) {
        if (from === to || channel === UNSOLD_LOTS || !canServe(to, channel, settings)) continue;
        const moved = Math.min(units, keeps(to) - orderedUnits(to), orderedUnits(from) - keeps(from));
        moveReservation(ledger, sku, from, to, channel, moved, `picked in ${to.warehouse}`);
      }
    }
    setPicked(ledger, sku, to, Math.min(keeps(to), orderedUnits(to)));
  }
}

function setPicked(ledger: Ledger, sku: Sku, position: Position, picked: number): void {
  const more = picked - position.picked;
  if (more === 0) return;
  position.picked = picked;
  sku.changed = true;
  const { doubt } = position;
  if (!doubt || more < 0) return;
  // No unit is both picked and in doubt.
  const unshipped = doubt.count + doubt.loss - doubt.shipped;
  reduceDoubt(position, Math.min(more, unshipped - unpickedUnits(ledger, sku, position, doubt.at)));
}

/** What a position cannot cover of its reservations moves to the others that serve the same channels. */
function followGoods(ledger: Ledger, sku: Sku, from: Position): void {
  const { settings } = ledger.context;
  const spare = (at: Position): number =>
    (isSellable(at, settings) ? impliedLevel(at, settings) : 0) + at.picked - at.reserved;
  if (from.reserved === 0 || from.warehouse === UNASSIGNED || spare(from) >= 0) return;
  for (const share of [...from.reservedFor]) {
    let { units } = share;
    for (const to of preferredPositions(sku.row, settings.channelsByName.get(share.channel), settings)) {
      const moved = Math.min(units, -spare(from), from.reserved - from.picked, spare(to));
      if (moved <= 0 || to.warehouse === UNASSIGNED) continue;
      moveReservation(
        ledger,
        sku,
        from,
        to,
        share.channel,
        moved,
        `${from.warehouse} is short, and ${to.warehouse} covers it`,
      );
      units -= moved;
    }
  }
}

function moveReservation(
  ledger: Ledger,
  sku: Sku,
  from: Position,
  to: Position,
  channel: string,
  units: number,
  reason: string,
): void {
  if (units <= 0) return;
  const why = because(reason, ledger.context.now);
  release(ledger, sku, from, channel, units, why);
  reserve(ledger, sku, to, channel, units, why);
  ledger.movedReservations.add(sku.name);
}

function because(reason: string, occurredAt: number): Cause {
  return { cause: 'order', reference: null, reason, occurredAt };
}
