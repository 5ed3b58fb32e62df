import type { CompleteSnapshot } from '../complete-snapshots/membership';
import type { Ledger } from '../ledger';
import type { Position } from '../stock/position';
import type { Sku } from '../stock/sku';
import { bookUndoable } from '../undo/undo-steps';
import { causeOf } from './counts';
import { isFuture } from './future-dates';

/** Counts as zero a position that a complete snapshot left out. */
export function bookOmission(ledger: Ledger, sku: Sku, position: Position, snapshot: CompleteSnapshot): void {
  const { snapshotId: reference, statedAt, countedAt: arrivedAt, approval } = snapshot;
  const reason = `left out of a complete snapshot${approval === null ? '' : `, ${approval}`}`;
  const zero = { cause: 'count', reference, reason, quantity: 0, statedAt, arrivedAt } as const;
  const refusal = bookUndoable(ledger, sku, position, zero);
  // No input record stands behind this count, so the history takes the place of a dead letter.
  if (refusal !== null) ledger.enter(sku, position, 'NOTE', 0, causeOf(zero, refusal, arrivedAt));
}

/** Call it before booking an event, so that one older than a complete snapshot cannot bring back what that left out. */
export function bookOwedZero(ledger: Ledger, sku: Sku, position: Position, at: number): void {
  const snapshot = ledger.membership.owedZero(sku.name, position, at);
  // One that was dated by a fast clock would zero every event until that time came.
  if (snapshot && !isFuture(snapshot.countedAt, ledger.context.latestTime))
    bookOmission(ledger, sku, position, snapshot);
}
