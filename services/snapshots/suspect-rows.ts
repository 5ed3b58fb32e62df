import { zeroesTooMuch } from '../../domain/brake';
import type { Brake } from '../../domain/settings';
import type { Snapshot } from '../../schemas/queries/snapshots';

/**
 * Whether the rows may have zeroed past the brake. Only a survey can tell, because a snapshot of what has sold out is
 * all zeros too. One row alone is an ordinary count.
 */
export function mayZeroTooMuch({ tally, warning }: Snapshot, brake: Brake): boolean {
  return warning === null && tally.emptied > 1 && zeroesTooMuch(tally.emptied, tally.stocked, brake);
}

/** What is wrong with the zeros in a snapshot that has just been surveyed, if anything. */
export function zerosWarning(snapshot: Snapshot, brake: Brake): string | null {
  const { emptied, filled } = snapshot.tally;
  const stockedBefore = Math.max(emptied, snapshot.stocked + emptied - filled);
  if (!mayZeroTooMuch(snapshot, brake) || !zeroesTooMuch(emptied, stockedBefore, brake)) return null;
  return `its rows set ${emptied} of ${stockedBefore} stocked positions to zero; "stockline snapshots undo" takes it back`;
}

/** A single row with no quantity may only be the first of many, unless the snapshot's end says otherwise. */
export function blanksWarning({ rows, tally, declared, warning }: Snapshot): string | null {
  if (warning !== null || tally.blank < rows || (rows < 2 && declared?.rows !== 1) || rows === 0) return null;
  return `none of its ${rows} rows has a quantity, so they counted nothing; check the name of that field`;
}
