import type { Place } from '../../../domain/levels';
import { formatQuantity } from '../../../runtime/codec/quantity';
import type { NameMessage } from '../../../schemas/messages/ledger-names';
import type { StockMessage } from '../../../schemas/messages/ledger-stock';
import { REASONS } from '../../../schemas/topics/entry-reasons';
import { MAX_QUANTITY, MAX_UNITS } from '../../../schemas/values';
import { noteIncrement } from '../feeds/falls';
import { noteReport } from '../feeds/silent-warehouses';
import { isOnlyNoted } from '../kits/noted-stock';
import type { Cause, Ledger } from '../ledger';
import { move } from '../stock/bookings';
import { countedAt, impliedLevel, type Position } from '../stock/position';
import { findPosition, openPosition, type Sku } from '../stock/sku';
import { bookUndoable } from '../undo/undo-steps';
import { yieldsToOtherName } from './count-rules';
import { type CountInput, causeOf } from './counts';
import { WINDOW_DAYS } from './movement-memory';
import { bookOwedZero } from './zero-counts';

/** All of a SKU's positions share one row, which must fit in a journal record. */
const MAX_POSITIONS = 2000;

type Count = StockMessage<'count'> | NameMessage<'countByName'>;
type Increment = StockMessage<'increment'> | NameMessage<'incrementByName'>;

/** Opens a position, or refuses the input if the SKU has too many. */
export function admit(ledger: Ledger, { name, row }: Sku, { warehouse, channel }: Place): Position | undefined {
  if (row.positions.length < MAX_POSITIONS) return openPosition(row, warehouse, channel);
  const position = findPosition(row, warehouse, channel);
  if (!position) ledger.context.refuse(`${name} already has ${MAX_POSITIONS} positions, which is the limit`);
  return position;
}

export function onCount(ledger: Ledger, count: Count): void {
  const { quantity, snapshotId, countedAt: statedAt } = count;
  if (snapshotId !== null && ledger.membership.refusesUndone(snapshotId, statedAt)) return;
  if (quantity === null) {
    if (snapshotId !== null && listUncounted(ledger, count, snapshotId))
      ledger.membership.countBlankRow(snapshotId, count);
    return;
  }
  const sku = ledger.open(count.sku, 'bulk');
  const position = admit(ledger, sku, count);
  if (!position) return;
  const name = count.type === 'count' ? null : count.name;
  const isNewRow =
    snapshotId !== null &&
    (name === null ? ledger.membership.add(snapshotId, sku.name, position) : listUncounted(ledger, count, snapshotId));
  const before = impliedLevel(position, ledger.context.settings);
  const arrivedAt = ledger.context.loggedAt;
  takeCount(
    ledger,
    sku,
    position,
    {
      cause: 'count',
      reference: snapshotId,
      reason: name === null ? null : `sent as ${name}`,
      quantity,
      statedAt,
      arrivedAt,
    },
    name,
  );
  if (!isNewRow) return;
  // A count that is only noted empties nothing, so it must not set off the brake.
  if (isOnlyNoted(sku.row.definition)) ledger.membership.countRow(snapshotId, position, 0, 0);
  else ledger.membership.countRow(snapshotId, position, before, impliedLevel(position, ledger.context.settings));
}

/** Notes that a snapshot has a row which is no count of the SKU by its own name. Returns whether the row is new. */
export function listUncounted(ledger: Ledger, count: Count, snapshotId: string): boolean {
  if (count.type === 'countByName') {
    ledger.membership.addByName(snapshotId, count.sku, count);
    return count.isNewRow;
  }
  const row = ledger.peek(count.sku);
  const position = row && findPosition(row, count.warehouse, count.channel);
  return position
    ? ledger.membership.add(snapshotId, ledger.open(count.sku, 'never').name, position)
    : ledger.membership.addAbsent(snapshotId, count.sku, count);
}

export function onManualCount(ledger: Ledger, count: StockMessage<'manualCount'>): void {
  const { by: reference, reason, quantity, countedAt: statedAt } = count;
  const sku = ledger.open(count.sku);
  const position = admit(ledger, sku, count);
  const arrivedAt = ledger.context.loggedAt;
  if (position) takeCount(ledger, sku, position, { cause: 'repair', reference, reason, quantity, statedAt, arrivedAt });
}

function takeCount(ledger: Ledger, sku: Sku, position: Position, count: CountInput, name: string | null = null): void {
  if (yieldsToOtherName(position, count.quantity, count.statedAt, name)) {
    const reason = `count of ${formatQuantity(count.quantity)} discarded: another name has a larger one at that time`;
    ledger.enter(sku, position, 'NOTE', 0, causeOf(count, reason, Math.min(count.statedAt, count.arrivedAt)));
    return;
  }
  // A count from the snapshot's own instant is not older than it.
  bookOwedZero(ledger, sku, position, Math.min(count.statedAt, count.arrivedAt) + 1);
  const { newest } = position;
  const refusal = bookUndoable(ledger, sku, position, count);
  if (position.newest !== newest) position.countedAs = name;
  if (refusal !== null) ledger.context.refuse(refusal);
  ledger.stockChanged(sku);
}

export function onIncrement(ledger: Ledger, increment: Increment): void {
  const { eventId, delta, kind } = increment;
  // A loss is an adjustment whatever it is called, such as a receipt that is taken back.
  const type = delta < 0 || kind === 'adjust' || kind === 'pick' ? 'ADJUST' : kind === 'return' ? 'RETURN' : 'RESTOCK';
  let reason = increment.reason ?? (type === 'ADJUST' ? reasonFor(increment) : null);
  if (kind === 'pick' && increment.reason !== null) reason = `${reason} (${reasonFor(increment)})`;
  if (increment.type === 'incrementByName')
    reason = `sent as ${increment.name}${reason === null ? '' : ` (${reason})`}`;
  const occurredAt = Math.min(increment.occurredAt, ledger.context.loggedAt);
  takeMovement(ledger, increment, eventId, type, { cause: 'increment', reference: eventId, reason, occurredAt });
}

function reasonFor({ kind, delta }: Increment): string {
  if (kind === 'pick') return delta < 0 ? REASONS.picked : REASONS.putBack;
  return kind === null || kind === 'adjust' ? 'unspecified' : `negative ${kind}`;
}

export function onManualAdjust(ledger: Ledger, adjust: StockMessage<'manualAdjust'>): void {
  const occurredAt = Math.min(adjust.occurredAt, ledger.context.loggedAt);
  const why = { cause: 'repair', reference: adjust.by, reason: adjust.reason, occurredAt } as const;
  takeMovement(ledger, adjust, `repair:${adjust.repairId}`, 'ADJUST', why);
}

function takeMovement(
  ledger: Ledger,
  event: Increment | StockMessage<'manualAdjust'>,
  id: string,
  type: 'RESTOCK' | 'RETURN' | 'ADJUST',
  why: Cause,
): void {
  const { delta, occurredAt: statedAt } = event;
  const sku = ledger.open(event.sku);
  const position = admit(ledger, sku, event);
  if (!position) return;
  const booked = ledger.memory.findId(sku, position, id);
  if (booked) {
    if (booked.delta === null || booked.delta === delta) return;
    const advice = `to correct it, send the difference of ${formatQuantity(delta - booked.delta)} under a new id`;
    ledger.context.refuse(
      `the id ${id} was booked with a delta of ${formatQuantity(booked.delta)}, not ${formatQuantity(delta)}; ${advice}`,
    );
    return;
  }
  const counted = why.occurredAt <= (countedAt(position) ?? -Infinity);
  const level = Math.max(Math.abs(position.onHand + delta), Math.abs(position.onHand + position.discrepancy + delta));
  if (!counted && ledger.memory.mayHaveForgotten(sku, position, statedAt)) {
    ledger.context.refuse(`the increment may repeat one booked over ${WINDOW_DAYS} days ago, whose id is forgotten`);
  } else if (!counted && level > MAX_QUANTITY) {
    ledger.context.refuse(`the increment would take the position past the limit of ${MAX_UNITS} units`);
  } else {
    move(ledger, sku, position, type, delta, why, { id, aheadMs: statedAt - why.occurredAt });
    noteReport(ledger, position, false);
    noteIncrement(ledger, sku, position, why.occurredAt, delta, event.type !== 'manualAdjust' && event.kind === 'pick');
    ledger.stockChanged(sku);
  }
}
