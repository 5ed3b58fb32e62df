import { countedAt, type Position, type UndoStep } from '../stock/position';
import { acceptedBefore } from '../undo/undo-steps';

// The arithmetic of a merge. Two positions have each heard some of the events about one shelf. The newer count stands,
// and the movements after it are added, whichever of the two heard of them.

/** A position's counts and what they lead to, without announced returns. `level` is the implied level. */
export type Book = Readonly<{
  newest: Position['newest'];
  acceptedAt: number | null;
  onHand: number;
  level: number;
  picked: number;
}>;

export type Side = Readonly<{
  book: Book;
  countTimes: readonly number[];
  /** The steps that would undo its snapshots' counts, oldest first. */
  undo: readonly UndoStep[];
  /** The sum of its movements after a time. */
  movedAfter(at: number): number;
}>;

/** The sum of the movements after a time that both sides have booked. */
export type Repeated = (at: number) => number;

export function sideOf(position: Position, movedAfter: Side['movedAfter']): Side {
  return { book: bookOf(position), countTimes: position.countTimes, undo: position.undo, movedAfter };
}

function bookOf(position: Position): Book {
  const { newest, discrepancy, picked } = position;
  const onHand = position.onHand - position.announced;
  return { newest, acceptedAt: countedAt(position), onHand, level: onHand + discrepancy, picked };
}

/** Of two counts from one instant, the larger stands: a warehouse that lists both names has a zero under the unused one. */
function hasNewerCount({ newest: a }: Book, { newest: b }: Book): boolean {
  return a !== null && (b === null || a.at > b.at || (a.at === b.at && a.quantity > b.quantity));
}

/** The level that one side's newest count implies, given the other's movements too. */
export function levelWith(side: Side, other: Side, repeated: Repeated): number {
  return side.book.level + addedBy(other, 'level', side.book.newest?.at ?? null, repeated);
}

function addedBy(other: Side, balance: 'level' | 'onHand', countedAt: number | null, repeated: Repeated): number {
  // With no count on either side, a balance is the sum of all movements, even of those that are forgotten.
  if (countedAt === null) return other.book[balance] - repeated(-Infinity);
  return other.movedAfter(countedAt) - repeated(countedAt);
}

function combine(newer: Side, older: Side, repeated: Repeated): Book {
  const isOlderAccepted = (older.book.acceptedAt ?? -1) > (newer.book.acceptedAt ?? -1);
  const [{ book }, other] = isOlderAccepted ? [older, newer] : [newer, older];
  return {
    newest: newer.book.newest,
    acceptedAt: book.acceptedAt,
    onHand: book.onHand + addedBy(other, 'onHand', book.acceptedAt, repeated),
    level: levelWith(newer, older, repeated),
    picked: newer.book.picked + older.book.picked,
  };
}

export function newerFirst(own: Side, other: Side): [Side, Side] {
  return hasNewerCount(other.book, own.book) ? [other, own] : [own, other];
}

/** The merged book, and the steps that undo the snapshots behind it, whichever side they counted. */
export function mergeBooks(own: Side, other: Side, repeated: Repeated): Pick<Side, 'book' | 'undo'> {
  const [newer, older] = newerFirst(own, other);
  const book = combine(newer, older, repeated);
  const snapshot = newer.undo.at(-1)?.snapshot;
  if (snapshot === undefined) return { book, undo: [] };
  const before = mergeBooks(without(snapshot, newer), without(snapshot, older), repeated);
  const { newest: replaced, acceptedAt } = before.book;
  const step = {
    snapshot,
    replaced,
    acceptedAt: replaced?.discarded ? acceptedAt : null,
    onHand: book.onHand - before.book.onHand,
    level: book.level - before.book.level,
    picked: book.picked - before.book.picked,
  };
  return { book, undo: [...before.undo, step] };
}

/** A side as it would be without its newest count, if that is of this snapshot. */
function without(snapshot: number, side: Side): Side {
  const { book, undo } = side;
  const step = undo.at(-1);
  if (step?.snapshot !== snapshot) return side;
  const earlier = {
    newest: step.replaced,
    acceptedAt: acceptedBefore(step),
    onHand: book.onHand - step.onHand,
    level: book.level - step.level,
    picked: book.picked - step.picked,
  };
  return { ...side, book: earlier, undo: undo.slice(0, -1) };
}
