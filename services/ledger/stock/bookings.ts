import assert from 'node:assert';
import { applyMovement } from '../counts/count-rules';
import { bookOwedZero } from '../counts/counts';
import { redateFuture } from '../counts/future-dates';
import type { Cause, Ledger } from '../ledger';
import { noteLateMovement } from '../undo/undo-steps';
import { impliedLevel, notePicks, type Position, reportsPicks } from './position';
import type { Sku } from './sku';

export function reserve(ledger: Ledger, sku: Sku, position: Position, units: number, why: Cause): void {
  position.reserved += units;
  ledger.enter(sku, position, 'RESERVE', units, why);
}

export function release(ledger: Ledger, sku: Sku, position: Position, units: number, why: Cause): void {
  endReservation(sku, position, units);
  ledger.enter(sku, position, 'RELEASE', units, why);
}

/** Ships units that are reserved in this position. Where picks are reported, the pick moves the shelf instead. */
export function fulfil(ledger: Ledger, sku: Sku, position: Position, units: number, why: Cause): void {
  if (reportsPicks(position, ledger.context.settings)) {
    position.picked = Math.max(0, position.picked - units);
    release(ledger, sku, position, units, { ...why, reason: 'shipped; the warehouse reports the pick' });
  } else {
    endReservation(sku, position, units);
    move(ledger, sku, position, 'FULFILL', -units, why);
  }
}

function endReservation(sku: Sku, position: Position, units: number): void {
  position.reserved -= units;
  if (position.reserved < 0) assert.fail(`${sku.name} in ${position.warehouse}: reserved fell to ${position.reserved}`);
  position.picked = Math.min(position.picked, position.reserved);
}

/**
 * Books a change of the shelf at `why.occurredAt`, under the count rules. To undo one, book the opposite ADJUST at the
 * same time. The time must not be later than the event's arrival; `aheadMs` is by how much the stated time was.
 */
export function move(
  ledger: Ledger,
  sku: Sku,
  position: Position,
  type: 'RESTOCK' | 'RETURN' | 'ADJUST' | 'FULFILL',
  delta: number,
  why: Cause,
  id: string | null = null,
  aheadMs = 0,
): void {
  const { settings, now } = ledger.context;
  const at = why.occurredAt;
  // If it is in doubt whether a count holds this movement, a loss is taken to be after it, and a gain before it.
  redateFuture(position, now, delta < 0 ? at : now);
  bookOwedZero(ledger, sku, position, at);
  ledger.enter(sku, position, type, type === 'FULFILL' ? -delta : delta, why);
  const impliedBefore = impliedLevel(position, settings);
  if (applyMovement(position, delta, at)) notePicks(position, impliedBefore, settings);
  else {
    // Dating the offset at the count keeps the stock by event time right both before and after that count.
    const occurredAt = ledger.memory.timeOfCountHolding(sku, position, at);
    ledger.enter(sku, position, 'ADJUST', -delta, { ...why, reason: 'already in a count', occurredAt });
  }
  if (position.newest && at <= position.newest.at) {
    ledger.drift.explain(sku.name, position, delta, at);
    noteLateMovement(position, delta, at);
  }
  ledger.memory.addMovement(sku, position, { id, at, aheadMs, delta, bookedAt: now });
}

/** Puts a return on sale before it arrives. It is no movement: counts exclude it, and it makes none of them stale. */
export function announceReturn(ledger: Ledger, sku: Sku, position: Position, units: number, why: Cause): void {
  position.announced += units;
  position.onHand += units;
  ledger.enter(sku, position, 'RETURN', units, why);
}

/** Takes an announced return off the book. If the goods did arrive, book them with `move` as well. */
export function endAnnouncement(ledger: Ledger, sku: Sku, position: Position, units: number, why: Cause): void {
  position.announced -= units;
  if (position.announced < 0)
    assert.fail(`${sku.name} in ${position.warehouse}: announced fell to ${position.announced}`);
  position.onHand -= units;
  ledger.enter(sku, position, 'ADJUST', -units, why);
}
