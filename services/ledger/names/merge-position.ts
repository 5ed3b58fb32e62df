import { sum } from '../../../domain/sum';
import { formatQuantity } from '../../../runtime/codec/quantity';
import { WINDOW_DAYS } from '../counts/movement-memory';
import { announceReport } from '../feeds/silent-warehouses';
import type { Cause, Ledger } from '../ledger';
import type { Movement, Position } from '../stock/position';
import { addReservedFor } from '../stock/reserved-units';
import type { Sku } from '../stock/sku';
import { MAX_STEPS } from '../undo/undo-steps';
import { bookOf, levelWith, mergeBooks, newerFirst, type Side } from './books';
import { mergeDifferences } from './merge-differences';
import { addPast, type Past } from './past';

/** What a merge showed about a position, which its picks and doubt must then follow. */
export type Merged = Readonly<{
  /** Whether the count that stands is the name's. */
  nameCounted: boolean;
  /** The time of the other side's count, and by how much the newer one is below what that implies. */
  older: Readonly<{ at: number; fall: number }> | null;
  /** The movements that only the side with the older count had booked, and those that both had. */
  unseen: readonly Movement[];
  repeats: readonly Movement[];
}>;

/** Adds a name's position to the SKU's own in the same place. Its snapshots must have this partition's numbers. */
export function mergePosition(
  ledger: Ledger,
  sku: Sku,
  into: Position,
  name: string,
  from: Position,
  past: Past,
): Merged {
  const { memory } = ledger;
  const isRepeat = ({ id }: Movement): boolean => id !== null && memory.findId(sku, into, id) !== undefined;
  const repeats = past.movements.filter(isRepeat);
  const fresh = past.movements.filter((movement) => !isRepeat(movement));
  const ownAfter = (at: number): Movement[] => memory.movementsSince(sku, into, at + 1, Infinity);
  const own: Side = { book: bookOf(into), undo: into.undo, movedAfter: (at) => sumAfter(ownAfter(at), at) };
  const other: Side = { book: bookOf(from), undo: from.undo, movedAfter: (at) => sumAfter(past.movements, at) };
  const repeated = (at: number): number => sumAfter(repeats, at);
  const { book, undo } = mergeBooks(own, other, repeated);

  const [newer, older] = newerFirst(own, other);
  const nameCounted = newer === other;
  const olderAt = older.book.newest?.at;
  const merged = {
    nameCounted,
    older: olderAt === undefined ? null : { at: olderAt, fall: levelWith(older, newer, repeated) - book.level },
    unseen: nameCounted ? withoutRepeats(ownAfter(-1), repeats) : fresh,
    repeats,
  };
  const countedAt = book.newest?.at ?? Infinity;
  const isIncomplete = nameCounted
    ? memory.sumAfter(sku, into, countedAt) === null
    : (past.forgottenUpTo ?? -1) > countedAt;

  into.differences = mergeDifferences({ ...own, position: into }, { ...other, position: from }, repeated);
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

/** Older movements are stored without their ids, so a repeat is taken out by adding its opposite. */
function withoutRepeats(movements: readonly Movement[], repeats: readonly Movement[]): Movement[] {
  return [...movements, ...repeats.map((repeat) => ({ ...repeat, delta: -repeat.delta }))];
}

function describe(name: string, from: Position, { newest }: Position, merged: Merged, isIncomplete: boolean): string {
  const remarks = [`merged with its other name ${name}, which had ${formatQuantity(from.onHand)}`];
  const whose = merged.nameCounted ? `${name}'s` : 'its own';
  if (newest) remarks.push(`${whose} count of ${formatQuantity(newest.quantity)} stands, with the movements after it`);
  if (merged.repeats.length > 0) remarks.push(`${merged.repeats.length} booked under both names count once`);
  if (isIncomplete) remarks.push(`movements booked over ${WINDOW_DAYS} days ago are left out, so count again`);
  return remarks.join('; ');
}
