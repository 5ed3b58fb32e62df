import { toUnits } from '../runtime/codec/quantity';
import { rowKey } from '../runtime/table';
import { EFFECTS, type LedgerEntry } from '../schemas/topics/ledger-entry';

/** Where an order is booked while no position serves its channel. It moves as soon as one does. */
export const UNASSIGNED = '(unassigned)';

export type Level = { onHand: number; reserved: number };
/** Where a SKU's stock is: its warehouse, and the channel that it is set aside for, if any. */
export type Place = Readonly<{ warehouse: string; channel: string | null }>;
export type PositionLevel = Place & Level;

export function placeKey({ warehouse, channel }: Place): string {
  return rowKey(warehouse, channel ?? '');
}

export function placeName({ warehouse, channel }: Place): string {
  return channel === null ? warehouse : `${warehouse}, for ${channel}`;
}

/** The level of one position in a SKU's list, which gains it at zero if it is new. */
export function levelAt(positions: PositionLevel[], { warehouse, channel }: Place): PositionLevel {
  for (const level of positions) if (level.warehouse === warehouse && level.channel === channel) return level;
  const level = { warehouse, channel, onHand: 0, reserved: 0 };
  positions.push(level);
  return level;
}

export function applyEntry(level: Level, { type, quantity }: LedgerEntry): void {
  level.onHand += EFFECTS[type].onHand * quantity;
  level.reserved += EFFECTS[type].reserved * quantity;
}

/** The signed units by which an entry moves each balance. */
export function changeOf(entry: LedgerEntry): { onHandChange: number; reservedChange: number } {
  const change = totalOf([]);
  applyEntry(change, entry);
  return { onHandChange: toUnits(change.onHand), reservedChange: toUnits(change.reserved) };
}

export function addLevel(level: Level, more: Readonly<Level>): void {
  level.onHand += more.onHand;
  level.reserved += more.reserved;
}

export function totalOf(levels: readonly Readonly<Level>[]): Level {
  const total = { onHand: 0, reserved: 0 };
  for (const level of levels) addLevel(total, level);
  return total;
}

export function levelInUnits<L extends Readonly<Level>>(level: L): L {
  return { ...level, onHand: toUnits(level.onHand), reserved: toUnits(level.reserved) };
}
