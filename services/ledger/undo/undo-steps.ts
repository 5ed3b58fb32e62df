import { bookCount, type CountInput, snapshotOf } from '../counts/counts';
import type { Ledger } from '../ledger';
import { countedAt, type Position, type UndoStep } from '../stock/position';
import type { Sku } from '../stock/sku';

/** Enough to take back a wrong file and a wrong attempt to correct it. Every step makes the SKU's row longer. */
export const MAX_STEPS = 2;

/** Books a count as `bookCount` does, and keeps in the position what it takes to undo one of a snapshot. */
export function bookUndoable(ledger: Ledger, sku: Sku, position: Position, count: CountInput): string | null {
  const { newest: replaced, onHand, discrepancy, picked, undo } = position;
  const acceptedAt = replaced?.discarded ? countedAt(position) : null;
  const refusal = bookCount(ledger, sku, position, count);
  if (position.newest === replaced) return refusal;
  const snapshotId = snapshotOf(count);
  if (snapshotId === null) {
    // This count stands whatever becomes of the snapshots before it.
    if (undo.length > 0) position.undo = [];
    return refusal;
  }
  const snapshot = ledger.membership.seen(snapshotId).number;
  let step = undo.at(-1);
  if (step?.snapshot !== snapshot || replaced?.at !== position.newest?.at) {
    step = { snapshot, replaced, acceptedAt, onHand: 0, level: 0, picked: 0 };
    if (undo.push(step) > MAX_STEPS) undo.shift();
  }
  step.onHand += position.onHand - onHand;
  step.level += position.onHand + position.discrepancy - onHand - discrepancy;
  step.picked += position.picked - picked;
  return refusal;
}

/** A movement that is reported after a count that holds it changes nothing, so undoing that count must apply it. */
export function noteLateMovement(position: Position, delta: number, at: number): void {
  for (const [index, step] of position.undo.entries()) {
    const count = countOf(position, index);
    if (!count || at > count.at) continue;
    if (at > (step.replaced?.at ?? -Infinity)) step.level -= delta;
    if (!count.discarded && at > (acceptedBefore(step) ?? -Infinity)) step.onHand -= delta;
  }
}

/** The count that made a step. */
export function countOf({ undo, newest }: Position, index: number): Position['newest'] {
  return undo[index + 1]?.replaced ?? newest;
}

/** The time of the last accepted count before a step. */
export function acceptedBefore({ replaced, acceptedAt }: UndoStep): number | null {
  return replaced && !replaced.discarded ? replaced.at : acceptedAt;
}
