import { toUnits } from '../../../runtime/codec/quantity';
import type { LastFall } from '../../../schemas/queries/reports';
import { REASONS } from '../../../schemas/topics/entry-reasons';
import { EFFECTS, type LedgerEntry } from '../../../schemas/topics/ledger-entry';
import type { History } from '../history';
import { entryInUnits } from '../questions';
import { replay, stretches } from '../stretches';

export function lastFall(source: History, sku: string, time: number): LastFall {
  let free: number | undefined;
  for (const stretch of stretches(source, sku).reverse()) {
    if (stretch.span.bookedAt.min > time) continue;
    const booked = replay(source, stretch).filter(({ bookedAt }) => bookedAt <= time);
    const last = booked.at(-1);
    free ??= last && toUnits(last.onHand - last.reserved);
    const fall = booked.findLast((entry, index) => lowersFree(entry, time) && !isOffset(entry, booked[index + 1]));
    if (fall) return { free: free ?? 0, entry: entryInUnits(fall) };
  }
  return { free: free ?? 0, entry: null };
}

/** A discarded count moves nothing, but what it shows to be missing is no longer free. */
function lowersFree({ type, quantity, reason, bookedAt }: LedgerEntry, time: number): boolean {
  if (type === 'NOTE') return bookedAt === time && (reason?.includes(REASONS.stale) ?? false);
  return (EFFECTS[type].onHand - EFFECTS[type].reserved) * quantity < 0;
}

/** A movement that a count already holds comes with its opposite, and the two change nothing. */
function isOffset(entry: LedgerEntry, next: LedgerEntry | undefined): boolean {
  return entry.reason === REASONS.inCount || next?.reason === REASONS.inCount;
}
