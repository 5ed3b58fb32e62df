import { formatQuantity } from '../../../runtime/codec/quantity';
import { REASONS } from '../../../schemas/topics/entry-reasons';
import { MAX_QUANTITY, MAX_UNITS } from '../../../schemas/values';
import { noteCount } from '../feeds/falls';
import { logSupersededCount } from '../feeds/net-counts';
import { noteReport } from '../feeds/silent-warehouses';
import type { Cause, Ledger } from '../ledger';
import { tellCounted } from '../reservations/told-orders';
import { countsNet, impliedLevel, notePicks, type Position } from '../stock/position';
import { hasAcceptedCount, reservedUnits, type Sku } from '../stock/sku';
import { noteDifference } from './count-differences';
import { countTime, judgeCount } from './count-rules';
import { redateFuture } from './future-dates';
import { WINDOW_DAYS } from './movement-memory';

/** What a count says, and who said it. `statedAt` may be ahead of `arrivedAt`. */
export type CountInput = Readonly<
  Omit<Cause, 'occurredAt'> & { quantity: number; statedAt: number; arrivedAt: number }
>;

/** The level that a count implies now, or null if the movements after it are no longer known. */
export function levelFrom(ledger: Ledger, sku: Sku, position: Position, quantity: number, at: number): number | null {
  const upToDate = position.updatedAt === null || at >= position.updatedAt;
  const later = upToDate ? 0 : ledger.memory.sumAfter(sku, position, at);
  return later === null ? null : quantity + later + position.announced;
}

/** Books a count, or returns why it cannot be judged. */
export function bookCount(ledger: Ledger, sku: Sku, position: Position, count: CountInput): string | null {
  const { settings } = ledger.context;
  const { quantity, statedAt } = count;
  redateFuture(position, ledger.context.latestTime, statedAt);
  const at = countTime(position, statedAt, count.arrivedAt);
  let verdict = judgeCount(position, quantity, statedAt, at, settings.staleCounts);
  const strict = settings.staleCounts === 'strict';
  const net = !strict && countsNet(position, settings);
  noteReport(ledger, position, true);
  if (verdict === 'repeat') return null;
  if (verdict === 'superseded') {
    const reason = `count of ${formatQuantity(quantity)} discarded: there is a newer count`;
    ledger.enter(sku, position, 'NOTE', 0, causeOf(count, reason, at));
    const level = levelFrom(ledger, sku, position, quantity, at);
    if (level === null) return null;
    noteDifference(ledger, sku, position, at, level, false);
    if (net) logSupersededCount(ledger, sku, position, at, level);
    return null;
  }
  const level = levelFrom(ledger, sku, position, quantity, at);
  if (level === null) return `the count is older than movements booked over ${WINDOW_DAYS} days ago; count again`;
  if (Math.abs(level) > MAX_QUANTITY)
    return `the count implies ${formatQuantity(level)} units, and the limit is ${MAX_UNITS}`;

  const impliedBefore = impliedLevel(position, settings);
  // Shipments that overtook a net count will be offset by its fall, so discarding it would leave them on the book.
  if (verdict === 'stale' && net && level < impliedBefore) verdict = 'rebased';
  const onOrder = verdict === 'stale' && strict ? 0 : noteCount(ledger, sku, position, at, impliedBefore - level);
  if (!sku.row.definition) ledger.drift.compare(sku.name, position, level + onOrder, at, snapshotOf(count));
  noteDifference(ledger, sku, position, at, level, verdict !== 'stale');
  const difference = level - position.onHand;
  position.newest = { at, aheadMs: statedAt - at, quantity, discarded: verdict === 'stale' };
  if (verdict === 'stale') {
    position.discrepancy = difference;
    const reason = `count of ${formatQuantity(quantity)} ${REASONS.stale}; it implies ${formatQuantity(level)}`;
    ledger.enter(sku, position, 'NOTE', 0, causeOf(count, reason, at));
  } else {
    position.onHand = level;
    position.discrepancy = 0;
    if (verdict === 'accepted') position.updatedAt = at;
    if (!hasAcceptedCount(sku.row) && reservedUnits(sku.row) > 0) tellCounted(ledger, sku);
    ledger.memory.addCountTime(sku, position, at);
    if (difference !== 0) {
      const reason =
        verdict === 'accepted' ? REASONS.counted : `count of ${formatQuantity(quantity)} ${REASONS.rebased}`;
      ledger.enter(sku, position, 'ADJUST', difference, causeOf(count, reason, at));
    } else if (count.cause === 'repair')
      ledger.enter(sku, position, 'NOTE', 0, causeOf(count, 'the book was right', at));
  }
  notePicks(position, impliedBefore, settings);
  return null;
}

export function causeOf({ cause, reference, reason }: CountInput, outcome: string, occurredAt: number): Cause {
  return { cause, reference, reason: reason === null ? outcome : `${reason} (${outcome})`, occurredAt };
}

/** The snapshot that a count belongs to, if any. */
export function snapshotOf({ cause, reference }: CountInput): string | null {
  return cause === 'count' ? reference : null;
}
