import { sum } from '../../../domain/sum';
import { formatQuantity } from '../../../runtime/codec/quantity';
import { REASONS } from '../../../schemas/topics/entry-reasons';
import { MAX_DIFFERENCES } from '../counts/count-differences';
import { WINDOW_DAYS } from '../counts/movement-memory';
import { announceReport } from '../feeds/silent-warehouses';
import type { Cause, Ledger } from '../ledger';
import type { Movement, Position } from '../stock/position';
import { addReservedFor } from '../stock/reserved-units';
import type { Sku } from '../stock/sku';
import { MAX_STEPS } from '../undo/undo-steps';
import { levelWith, mergeBooks, newerFirst, sideOf } from './books';
import { type Differences, differencesOf, mergeDifferences } from './merge-differences';
import { addPast, type Past } from './past';

/** What a merge showed about a position, which its picks and doubt must then follow. */
export type Merged = Readonly<{
  /** Whether the count that stands is the name's. */
  nameCounted: boolean;
  /** By how much that count is below what the other side's earlier one implies. */
  fall: number;
  /** The differences of the counts of both, where the warehouse counts net. */
  net: Differences;
  /** The increments that both had booked. */
  repeats: readonly Movement[];
}>;

/** A position of a name and the SKU's own in the same place, each with what it keeps outside its row. */
export type Pair = Readonly<{ from: Position; past: Past; fromNet: Differences; into: Position; intoNet: Differences }>;

/** Adds a name's position to the SKU's own. Its snapshots must have this partition's numbers. */
export function mergePosition(ledger: Ledger, sku: Sku, name: string, pair: Pair): Merged {
  const { from, past, into } = pair;
  const { memory } = ledger;
  const isRepeat = ({ id }: Movement): boolean => id !== null && memory.findId(sku, into, id) !== undefined;
  const repeats = past.movements.filter(isRepeat);
  const fresh = past.movements.filter((movement) => !isRepeat(movement));
  const own = sideOf(into, (at) => sumAfter(memory.movementsSince(sku, into, at + 1, Infinity), at));
  const other = sideOf(from, (at) => sumAfter(past.movements, at));
  const repeated = (at: number): number => sumAfter(repeats, at);
  const { book, undo } = mergeBooks(own, other, repeated);

  const [newer, older] = newerFirst(own, other);
  const nameCounted = newer === other;
  const countedAt = book.newest?.at ?? Infinity;
  const isEarlier = (older.book.newest?.at ?? Infinity) < countedAt;
  const differences = (ofOwn: Differences, ofOther: Differences): Differences =>
    mergeDifferences({ ...own, ...ofOwn }, { ...other, ...ofOther }, repeated);
  const merged = {
    nameCounted,
    fall: isEarlier ? levelWith(older, newer, repeated) - book.level : 0,
    net: differences(pair.intoNet, pair.fromNet),
    repeats,
  };
  const isIncomplete = nameCounted
    ? memory.sumAfter(sku, into, countedAt) === null
    : (past.forgottenUpTo ?? -1) > countedAt;

  into.differences = differences(differencesOf(into), differencesOf(from)).list.slice(-MAX_DIFFERENCES);
  if (sku.row.incoming) ledger.recounted.add(sku);
  const before = into.onHand;
  into.announced += from.announced;
  into.onHand = book.onHand + into.announced;
  into.discrepancy = book.level - book.onHand;
  into.newest = book.newest;
  if (nameCounted) into.countedAs = from.countedAs === sku.name ? null : (from.countedAs ?? name);
  into.undo = undo.slice(-MAX_STEPS);
  if (from.updatedAt !== null) into.updatedAt = Math.max(from.updatedAt, into.updatedAt ?? 0);
  for (const at of from.countTimes) if (at > (into.countTimes.at(-1) ?? -1)) memory.addCountTime(sku, into, at);
  addPast(ledger, sku, into, { ...past, movements: fresh });
  if (into.knownFrom !== 'report' && from.knownFrom !== 'order') into.knownFrom = from.knownFrom;
  announceReport(ledger, into);
  into.reserved += from.reserved;
  into.picked += from.picked;
  for (const { channel, units } of from.reservedFor) addReservedFor(into, channel, units);

  const why: Cause = { cause: 'catalog', reference: name, reason: null, occurredAt: ledger.context.now };
  const change = into.onHand - before;
  const reason = describe(name, from, into, merged, isIncomplete);
  ledger.enter(sku, into, change === 0 ? 'NOTE' : 'ADJUST', change, { ...why, reason });
  if (from.reserved !== 0) ledger.enter(sku, into, 'RESERVE', from.reserved, { ...why, reason: `reserved as ${name}` });
  return merged;
}

function sumAfter(movements: readonly Movement[], time: number): number {
  return sum(movements, ({ at, delta }) => (at > time ? delta : 0));
}

function describe(name: string, from: Position, { newest }: Position, merged: Merged, isIncomplete: boolean): string {
  const remarks = [`${REASONS.merged} ${name}, which had ${formatQuantity(from.onHand)}`];
  const whose = merged.nameCounted ? `${name}'s` : 'its own';
  if (newest) remarks.push(`${whose} count of ${formatQuantity(newest.quantity)} stands, with the movements after it`);
  if (merged.repeats.length > 0) remarks.push(`${merged.repeats.length} booked under both names count once`);
  if (isIncomplete) remarks.push(`movements booked over ${WINDOW_DAYS} days ago are left out, so count again`);
  return remarks.join('; ');
}
