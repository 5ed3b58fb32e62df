import { type Place, placeKey } from '../../../domain/levels';
import type { Context } from '../../../domain/service';
import {
  added,
  flag,
  type Infer,
  identifier,
  integer,
  optional,
  record,
  text,
  time,
} from '../../../runtime/codec/shape';
import { type Rows, rowKey, scanAll, table } from '../../../runtime/table';
import { type SnapshotScope, snapshotTimes } from '../../../schemas/messages/ledger-stock';
import { NO_ROWS, type SnapshotMessage, snapshotsInbox } from '../../../schemas/messages/snapshots';
import { SNAPSHOT_MEMORY_MS } from '../../../schemas/values';
import { type Position, positionKey } from '../stock/position';
import type { Totals } from '../stock/totals';

export const MAX_MEMBERSHIPS = 8;
/** Membership must outlive the snapshots service's memory, or an approval would find every position left out. */
const MEMBERSHIP_MEMORY_MS = 2 * SNAPSHOT_MEMORY_MS;

/** Positions carry a snapshot's number, which is far shorter than its id. */
const seenShape = record('SnapshotSeen', {
  number: integer,
  hasBlanks: flag,
  expiresAt: time,
  undoneAt: added(2, optional(time), null),
});
export type Seen = Infer<typeof seenShape>;

export const completeShape = record('CompleteSnapshot', {
  snapshotId: identifier,
  ...snapshotTimes,
  approval: optional(text),
  seen: seenShape,
});
export type CompleteSnapshot = Infer<typeof completeShape>;

export const seenTable = table('snapshot_seen', seenShape, { expiresAt: (row) => row.expiresAt });
/** Rows that have no position to be noted in, which would publish a zero, and rows that listed a SKU by another name. */
export const blankTable = table('snapshot_blank', time, { expiresAt: (expiresAt) => expiresAt });
/** The newest complete snapshot of each scope. */
export const completeTable = table('snapshot_complete', completeShape);
export const MEMBERSHIP_TABLES = [seenTable, blankTable, completeTable];

type Progress = SnapshotMessage<'rowsBooked'>;

/** Remembers which positions each snapshot named, and tells the snapshots service how many there are. */
export class SnapshotMembership {
  private readonly seenRows: Rows<Seen>;
  private readonly blanks: Rows<number>;
  private readonly complete: Rows<CompleteSnapshot>;
  private readonly progress = new Map<string, Progress>();
  private latest: Progress | undefined;
  /** The ids of snapshots by their numbers, as they were when the partition had numbered `upTo` of them. */
  private known = { upTo: 0, ids: new Map<number, string>() };

  constructor(
    private readonly context: Context,
    private readonly totals: Totals,
  ) {
    this.seenRows = context.rows(seenTable);
    this.blanks = context.rows(blankTable);
    this.complete = context.rows(completeTable);
  }

  seen(snapshotId: string): Seen {
    let seen = this.seenRows.get(snapshotId);
    if (!seen) {
      seen = {
        number: ++this.totals.snapshots,
        hasBlanks: false,
        expiresAt: this.context.now + MEMBERSHIP_MEMORY_MS,
        undoneAt: null,
      };
      this.seenRows.put(snapshotId, seen);
    }
    return seen;
  }

  /** Returns false if the snapshot has named the position before. */
  add(snapshotId: string, sku: string, position: Position): boolean {
    const seen = this.seen(snapshotId);
    if (this.names(seen, sku, position)) return false;
    const { namedBy } = position;
    namedBy.push(seen.number);
    if (seen.number < (namedBy.at(-2) ?? 0)) namedBy.sort((a, b) => a - b);
    if (namedBy.length > MAX_MEMBERSHIPS) namedBy.shift();
    return true;
  }

  addAbsent(snapshotId: string, sku: string, place: Place): boolean {
    const seen = this.seen(snapshotId);
    const key = blankKey(seen, sku, place);
    if (this.blanks.get(key) !== undefined) return false;
    this.blanks.put(key, seen.expiresAt);
    seen.hasBlanks = true;
    this.seenRows.put(snapshotId, seen);
    return true;
  }

  /** Keeps a position from being left out. A row under the SKU's own name is another row, and still counts. */
  addByName(snapshotId: string, sku: string, place: Place): void {
    const seen = this.seen(snapshotId);
    this.blanks.put(byNameKey(seen, sku, place), seen.expiresAt);
  }

  /** A snapshot older than all that a position remembers is taken to name it, which can only hold zeroing back. */
  names(seen: Seen, sku: string, position: Position): boolean {
    const { namedBy } = position;
    if (namedBy.includes(seen.number) || (namedBy.length === MAX_MEMBERSHIPS && seen.number < (namedBy[0] ?? 0)))
      return true;
    return seen.hasBlanks && this.blanks.get(blankKey(seen, sku, position)) !== undefined;
  }

  /** Whether a complete snapshot has the last word on a position: it left it out, and no count is newer. */
  omits(snapshot: CompleteSnapshot, sku: string, position: Position): boolean {
    const { seen, countedAt } = snapshot;
    if ((position.newest && position.newest.at > countedAt) || this.names(seen, sku, position)) return false;
    return this.blanks.get(byNameKey(seen, sku, position)) === undefined;
  }

  /** The ids of those snapshots that are still remembered. */
  identify(numbers: readonly number[]): { number: number; snapshotId: string }[] {
    if (numbers.some((number) => number > this.known.upTo)) {
      const ids = new Map([...scanAll(this.seenRows)].map(([snapshotId, { number }]) => [number, snapshotId]));
      this.known = { upTo: this.totals.snapshots, ids };
    }
    return [...new Set(numbers)].flatMap((number) => {
      const snapshotId = this.known.ids.get(number);
      return snapshotId === undefined ? [] : [{ number, snapshotId }];
    });
  }

  noteComplete(place: Place, snapshot: CompleteSnapshot): void {
    const { countedAt } = snapshot;
    if (countedAt < (this.complete.get(placeKey(place))?.countedAt ?? countedAt)) return;
    this.complete.put(placeKey(place), snapshot);
    this.totals.completeUpTo = Math.max(this.totals.completeUpTo ?? countedAt, countedAt);
  }

  /** Ends a snapshot's say over positions that turn up later, and returns its number. */
  noteUndone(scope: SnapshotScope): number {
    const seen = this.seen(scope.snapshotId);
    seen.undoneAt ??= this.context.now;
    this.seenRows.put(scope.snapshotId, seen);
    if (this.complete.get(placeKey(scope))?.snapshotId === scope.snapshotId) this.complete.delete(placeKey(scope));
    return seen.number;
  }

  /** A repeat must not bring an undone row back. One counted since is new, from a warehouse that reuses its id. */
  refusesUndone(snapshotId: string, statedAt: number): boolean {
    const { undoneAt } = this.seen(snapshotId);
    if (undoneAt === null || Math.min(statedAt, this.context.loggedAt) > undoneAt) return false;
    this.context.refuse(`the snapshot ${snapshotId} has been undone; to book this count, give it another snapshotId`);
    return true;
  }

  /** The complete snapshot, taken at or after a time, whose zero this position has yet to be given. */
  owedZero(sku: string, position: Position, at: number): CompleteSnapshot | undefined {
    if (this.totals.completeUpTo === null || at > this.totals.completeUpTo) return undefined;
    const snapshot = this.complete.get(placeKey(position));
    if (!snapshot || at > snapshot.countedAt || position.newest?.at === snapshot.countedAt) return undefined;
    return this.omits(snapshot, sku, position) ? snapshot : undefined;
  }

  report(): void {
    for (const progress of this.progress.values()) this.context.send(snapshotsInbox, progress.snapshotId, progress);
    this.progress.clear();
    this.latest = undefined;
  }

  /** Takes the position's level before and after the row. */
  countRow(snapshotId: string, place: Place, before: number, after: number): void {
    const { tally } = this.addRow(snapshotId, place);
    if (before > 0) tally.stocked++;
    if (before > 0 && after <= 0) tally.emptied++;
    if (before <= 0 && after > 0) tally.filled++;
  }

  countBlankRow(snapshotId: string, place: Place): void {
    this.addRow(snapshotId, place).tally.blank++;
  }

  private addRow(snapshotId: string, { warehouse, channel }: Place): Progress {
    let progress = this.latest;
    // A batch is nearly always one snapshot of one scope, which then needs no key.
    if (progress?.snapshotId !== snapshotId || progress.warehouse !== warehouse || progress.channel !== channel) {
      const key = rowKey(snapshotId, placeKey({ warehouse, channel }));
      progress = this.progress.get(key) ?? {
        type: 'rowsBooked',
        snapshotId,
        warehouse,
        channel,
        rows: 0,
        tally: { ...NO_ROWS },
      };
      this.progress.set(key, progress);
      this.latest = progress;
    }
    progress.rows++;
    return progress;
  }
}

function blankKey(seen: Seen, sku: string, place: Place): string {
  return rowKey(String(seen.number), positionKey(sku, place));
}

function byNameKey(seen: Seen, sku: string, place: Place): string {
  return rowKey(blankKey(seen, sku, place), 'name');
}
