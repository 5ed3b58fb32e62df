import assert from 'node:assert';
import { unitsOf } from '../../../domain/sum';
import { REASONS } from '../../../schemas/topics/entry-reasons';
import { restateDifference } from '../counts/count-differences';
import { applyMovement } from '../counts/count-rules';
import { redateFuture } from '../counts/future-dates';
import { bookOwedZero } from '../counts/zero-counts';
import { noteHeldByCount } from '../feeds/falls';
import type { Cause, Ledger } from '../ledger';
import { noteLateMovement } from '../undo/undo-steps';
import { impliedLevel, isInCount, type Movement, notePicks, type Position, reportsPicks } from './position';
import { addReservedFor } from './reserved-units';
import type { Sku } from './sku';

/** `channel` is that of the order. A 0.2.0 replica would not keep it up to date, so it is noted only from level 2. */
export function reserve(
  ledger: Ledger,
  sku: Sku,
  position: Position,
  channel: string,
  units: number,
  why: Cause,
): void {
  position.reserved += units;
  if (ledger.context.formatLevel >= 2) addReservedFor(position, channel, units);
  ledger.enter(sku, position, 'RESERVE', units, why);
}

export function release(
  ledger: Ledger,
  sku: Sku,
  position: Position,
  channel: string,
  units: number,
  why: Cause,
): void {
  endReservation(sku, position, channel, units);
  ledger.enter(sku, position, 'RELEASE', units, why);
}

/** Units that leave the shelf for good, from the position that reserves them. */
export type Departure = Readonly<{ channel: string; units: number; writtenOff: boolean; order: Movement['order'] }>;

/** Ships or writes off reserved units. Under `reportsPicks` the warehouse's own increment moves the shelf instead. */
export function fulfil(ledger: Ledger, sku: Sku, position: Position, departure: Departure, why: Cause): void {
  const { channel, units, writtenOff, order } = departure;
  if (reportsPicks(position, ledger.context.settings)) {
    position.picked = Math.max(0, position.picked - units);
    const reason = `${writtenOff ? 'written off' : 'shipped'}; ${REASONS.pickReported}`;
    release(ledger, sku, position, channel, units, { ...why, reason });
  } else if (writtenOff) {
    release(ledger, sku, position, channel, units, why);
    move(ledger, sku, position, 'ADJUST', -units, { ...why, reason: REASONS.writtenOff }, { order });
  } else {
    endReservation(sku, position, channel, units);
    move(ledger, sku, position, 'FULFILL', -units, why, { order });
  }
}

function endReservation(sku: Sku, position: Position, channel: string, units: number): void {
  position.reserved -= units;
  if (position.reserved < 0) assert.fail(`${sku.name} in ${position.warehouse}: reserved fell to ${position.reserved}`);
  addReservedFor(position, channel, -units);
  if (unitsOf(position.reservedFor) > position.reserved)
    assert.fail(`${sku.name} in ${position.warehouse}: released another channel's units`);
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
  { id = null, aheadMs = 0, order = null }: Partial<Pick<Movement, 'id' | 'aheadMs' | 'order'>> = {},
): void {
  const { settings, now } = ledger.context;
  const at = why.occurredAt;
  // If it is in doubt whether a count holds this movement, a loss is taken to be after it, and a gain before it.
  redateFuture(position, ledger.context.latestTime, delta < 0 ? at : now);
  bookOwedZero(ledger, sku, position, at);
  ledger.enter(sku, position, type, type === 'FULFILL' ? -delta : delta, why);
  const impliedBefore = impliedLevel(position, settings);
  if (applyMovement(position, delta, at)) notePicks(position, impliedBefore, settings);
  else {
    // Dating the offset at the count keeps the stock by event time right both before and after that count.
    const occurredAt = ledger.memory.timeOfCountHolding(sku, position, at);
    ledger.enter(sku, position, 'ADJUST', -delta, { ...why, reason: REASONS.inCount, occurredAt });
  }
  if (position.newest && at <= position.newest.at) {
    ledger.drift.explain(sku.name, position, delta, at);
    noteLateMovement(position, delta, at);
    restateDifference(ledger, sku, position, at, delta);
    if (isInCount(position, at, settings)) noteHeldByCount(ledger, sku, position, at, delta, order !== null);
  }
  ledger.memory.addMovement(sku, position, { id, at, aheadMs, delta, bookedAt: now, order });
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
