import type { Place } from '../../../domain/levels';
import type { Settings } from '../../../domain/settings';
import {
  added,
  flag,
  type Infer,
  identifier,
  integer,
  list,
  optional,
  record,
  time,
} from '../../../runtime/codec/shape';
import { rowKey } from '../../../runtime/table';

export const movementShape = record('Movement', {
  /** Only increments have one. Shipments and returns are told apart by their orders. */
  id: optional(identifier),
  at: time,
  /** How far the warehouse's stated time was ahead of `at`. */
  aheadMs: integer,
  delta: integer,
  bookedAt: time,
});
export type Movement = Infer<typeof movementShape>;

const newestCount = record('NewestCount', { at: time, aheadMs: integer, quantity: integer, discarded: flag });

/** What it takes to undo one count of a snapshot. */
const undoStep = record('UndoStep', {
  snapshot: integer,
  /** The newest count before it. If that was discarded, `acceptedAt` is the time of the last one that was not. */
  replaced: optional(newestCount),
  acceptedAt: optional(time),
  /** By how much it changed on hand, the implied level and the picked units. */
  onHand: integer,
  level: integer,
  picked: integer,
});
export type UndoStep = Infer<typeof undoStep>;

export const positionShape = record('Position', {
  warehouse: identifier,
  channel: optional(identifier),
  onHand: integer,
  reserved: integer,
  /** The implied level less on hand. It is 0 unless the newest count was discarded. */
  discrepancy: integer,
  picked: integer,
  /** Returns that are on sale but still on their way, and so in no count. */
  announced: integer,
  updatedAt: optional(time),
  newest: optional(newestCount),
  /** The times of the last few accepted counts, oldest first, and how many there have ever been. */
  countTimes: list(time),
  counts: integer,
  /** The last few movements. Older ones are in `chunks` rows of their own, and state no time after `movedOutUpTo`. */
  movements: list(movementShape),
  chunks: integer,
  movedOutUpTo: optional(time),
  /** The numbers of the last few snapshots that named this position, in rising order. */
  marks: list(integer),
  /** One for each of the last few counts, oldest first, as long as snapshots made them. */
  undo: added(2, list(undoStep), []),
});
export type Position = Infer<typeof positionShape>;

export function emptyPosition(warehouse: string, channel: string | null): Position {
  return {
    warehouse,
    channel,
    onHand: 0,
    reserved: 0,
    discrepancy: 0,
    picked: 0,
    announced: 0,
    updatedAt: null,
    newest: null,
    countTimes: [],
    counts: 0,
    movements: [],
    chunks: 0,
    movedOutUpTo: null,
    marks: [],
    undo: [],
  };
}

export function positionKey(sku: string, position: Place): string {
  return rowKey(sku, position.warehouse, position.channel ?? '');
}

/** The time of the last accepted count. */
export function countedAt(position: Position): number | null {
  return position.countTimes.at(-1) ?? null;
}

/** The newest count, accepted or not, plus the movements after it. Orders are judged against this. */
export function impliedLevel(position: Position, settings: Settings): number {
  return settings.staleCounts === 'strict' ? position.onHand : position.onHand + position.discrepancy;
}

/** The units that are on the book but that a discarded count shows to be missing. */
export function withheld(position: Position, settings: Settings): number {
  return Math.max(0, position.onHand - impliedLevel(position, settings));
}

export function reportsPicks(position: Position, settings: Settings): boolean {
  return settings.warehouses.get(position.warehouse)?.reportsPicks ?? false;
}

/** Where picks are reported, a fall of the implied level may be reserved goods on their way out. */
export function notePicks(position: Position, impliedBefore: number, settings: Settings): void {
  if (position.reserved === 0 || !reportsPicks(position, settings)) return;
  const fall = impliedBefore - impliedLevel(position, settings);
  if (fall > 0) position.picked = Math.min(position.reserved, position.picked + fall);
}
