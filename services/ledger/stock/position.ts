import { type Place, UNASSIGNED } from '../../../domain/levels';
import type { Settings } from '../../../domain/settings';
import {
  added,
  flag,
  type Infer,
  identifier,
  integer,
  list,
  oneOf,
  optional,
  quantity,
  record,
  text,
  time,
} from '../../../runtime/codec/shape';
import { rowKey } from '../../../runtime/table';

/** Amazon sells what it holds itself, so no channel is offered it unless one lists it. */
const AMAZON_FBA = 'amazon-fba';

/** What tells whether a pick may have been for a shipment. */
export const shippedOrderFields = {
  placedAt: time,
  /** Set if the shipment named no warehouse, so that it may have left any that serves this channel. */
  channel: optional(identifier),
};

export const movementShape = record('Movement', {
  /** Only increments have one. Shipments and returns are told apart by their orders. */
  id: optional(identifier),
  at: time,
  /** How far the warehouse's stated time was ahead of `at`. */
  aheadMs: integer,
  delta: quantity,
  bookedAt: time,
  /** Set for a shipment, and for whatever takes one back. */
  order: added(2, optional(record('ShippedOrder', shippedOrderFields)), null),
});
export type Movement = Infer<typeof movementShape>;

const newestCount = record('NewestCount', { at: time, aheadMs: integer, quantity, discarded: flag });

/** What it takes to undo one count of a snapshot. */
const undoStep = record('UndoStep', {
  snapshot: integer,
  /** The newest count before it. If that was discarded, `acceptedAt` is the time of the last one that was not. */
  replaced: optional(newestCount),
  acceptedAt: optional(time),
  /** By how much it changed on hand, the implied level and the picked units. */
  onHand: quantity,
  level: quantity,
  picked: quantity,
});
export type UndoStep = Infer<typeof undoStep>;

/** The two ways in which a warehouse's own stock falls: a count below the book, and a negative increment. */
const fallSource = oneOf('count', 'loss');
export type FallSource = Infer<typeof fallSource>;

/** The units in doubt, by how they fell. feeds/doubt.ts has the rules. */
const doubt = record('Doubt', {
  count: quantity,
  loss: quantity,
  /** Those of them that shipments have taken off again since the last count. */
  shipped: quantity,
  /** The time of the newest fall, and the units that are still reserved for the orders that were open then. */
  at: time,
  open: quantity,
});

export const positionShape = record('Position', {
  warehouse: identifier,
  channel: optional(identifier),
  onHand: quantity,
  reserved: quantity,
  /** The implied level less on hand. It is 0 unless the newest count was discarded. */
  discrepancy: quantity,
  /** Reserved units that the warehouse has already taken off its own stock, and so off on hand. */
  picked: quantity,
  /** Returns that are on sale but still on their way, and so in no count. */
  announced: quantity,
  updatedAt: optional(time),
  newest: optional(newestCount),
  /** The other name under which the newest count came, if it did. */
  countedAs: added(2, optional(identifier), null),
  /** The times of the last few accepted counts, oldest first, and how many there have ever been. */
  countTimes: list(time),
  counts: integer,
  /** The last few movements. Older ones are in `chunks` rows of their own, and state no time after `movedOutUpTo`. */
  movements: list(movementShape),
  chunks: integer,
  movedOutUpTo: optional(time),
  /** The numbers of the last few snapshots that named this position, in rising order. */
  namedBy: list(integer),
  /** One for each of the last few counts, oldest first, as long as snapshots made them. */
  undo: added(2, list(undoStep), []),
  /** `report` once the warehouse has sent a count or an increment. Until then, what opened the position. */
  knownFrom: added(2, oneOf('report', 'order', 'return'), 'report'),
  /** The reserved units by their orders' channel. */
  reservedFor: added(2, list(record('ChannelShare', { channel: text, units: quantity })), []),
  doubt: added(2, optional(doubt), null),
  /** The last few falls that no open order explained, oldest first. An order from before them may still be on its way. */
  unexplained: added(2, list(record('Fall', { source: fallSource, at: time, units: quantity })), []),
  /** How the last few counts differed from the book, oldest first. See counts/count-differences.ts. */
  differences: added(2, list(record('CountDifference', { at: time, units: quantity })), []),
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
    countedAs: null,
    countTimes: [],
    counts: 0,
    movements: [],
    chunks: 0,
    movedOutUpTo: null,
    namedBy: [],
    undo: [],
    knownFrom: 'order',
    reservedFor: [],
    doubt: null,
    unexplained: [],
    differences: [],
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

/** Whether its counts leave out what is on order. Under `reportsPicks` no shipment moves the shelf, so none is offset. */
export function countsNet(position: Position, settings: Settings): boolean {
  const own = settings.warehouses.get(position.warehouse);
  return own?.counts === 'net' && !own.reportsPicks;
}

export function isReported({ knownFrom, warehouse }: Position): boolean {
  return knownFrom === 'report' && warehouse !== UNASSIGNED;
}

export function isSellable({ warehouse, knownFrom }: Position, settings: Settings): boolean {
  const own = settings.warehouses.get(warehouse);
  if (own?.sellable !== undefined) return own.sellable;
  if (warehouse === AMAZON_FBA) return settings.channels.some(({ warehouses }) => warehouses?.includes(AMAZON_FBA));
  return own !== undefined || knownFrom !== 'return';
}

/** The picked units that free stock has back. Under `reportsPicks` there are none, as any may be a breakage. */
export function surelyPicked(position: Position, settings: Settings): number {
  return position.picked === 0 || reportsPicks(position, settings) ? 0 : position.picked;
}

/** What orders are judged against. Picked units have left the implied level and are still reserved, so they count once. */
export function freeUnits(position: Position, settings: Settings): number {
  return impliedLevel(position, settings) - position.reserved + surelyPicked(position, settings);
}

/** What channels may be offered of it, before their buffers. A discarded count can lower this, but not raise it. */
export function offerableUnits(position: Position, settings: Settings): number {
  return position.onHand - position.reserved + surelyPicked(position, settings) - withheld(position, settings);
}

/** Whether the implied level has a movement of this time already, through a count. */
export function isInCount(position: Position, at: number, settings: Settings): boolean {
  return at <= ((settings.staleCounts === 'strict' ? countedAt(position) : position.newest?.at) ?? -1);
}

/** Where picks are reported, a fall of the implied level may be reserved goods on their way out. */
export function notePicks(position: Position, impliedBefore: number, settings: Settings): void {
  if (position.reserved === 0 || !reportsPicks(position, settings)) return;
  const fall = impliedBefore - impliedLevel(position, settings);
  if (fall > 0) position.picked = Math.min(position.reserved, position.picked + fall);
}
