import assert from 'node:assert';
import type { Channel, Settings } from '../../../domain/settings';
import type { RequestAnswer } from '../../../schemas/messages/orders';
import { impliedLevel, type Position } from '../stock/position';
import { hasAcceptedCount, openPosition, preferredPositions, type SkuRow } from '../stock/sku';
import { addPart, type Part } from './reservation';

/** Where an order is booked while no position serves its channel. It moves as soon as one does. */
export const UNASSIGNED = '(unassigned)';

export function positionAt(row: SkuRow, index: number): Position {
  return row.positions[index] ?? assert.fail(`a reservation names position ${index} of ${row.positions.length}`);
}

/** In order of preference. With no channel, these are the shared positions. */
export function servingPositions(row: SkuRow, channel: Channel | undefined): Position[] {
  return preferredPositions(row, channel).filter((position) => position.warehouse !== UNASSIGNED);
}

/** The units that a line can be covered from, without and with those that may be deducted twice. */
export type Cover = Readonly<{ free: number; picked: number }>;

export function coverOf(positions: readonly Position[], settings: Settings): Cover {
  let [free, picked] = [0, 0];
  for (const position of positions) {
    free += impliedLevel(position, settings) - position.reserved;
    picked += position.picked;
  }
  return { free, picked };
}

/** The answer that a line can be given now, or null if it is short and must wait. */
export function judge(row: SkuRow, cover: Cover, units: number, firm: boolean): RequestAnswer | null {
  if (units === 0 || units <= cover.free) return 'reserved';
  if (!firm && units > cover.free + cover.picked) return null;
  return hasAcceptedCount(row) ? 'backordered' : 'unmatched';
}

/** Divides units among positions by their free stock, in order. */
export function allocate(row: SkuRow, positions: readonly Position[], units: number, settings: Settings): Part[] {
  const parts: Part[] = [];
  let rest = units;
  for (const position of positions) {
    const share = Math.min(rest, impliedLevel(position, settings) - position.reserved);
    if (share <= 0) continue;
    parts.push({ position: row.positions.indexOf(position), units: share });
    rest -= share;
  }
  if (rest === 0) return parts;
  // A debt on shared stock keeps the next delivery from being offered to other channels.
  const debtor = positions.find(({ channel }) => channel === null) ?? positions[0];
  assert(debtor, 'there is no position to allocate from');
  addPart(parts, row.positions.indexOf(debtor), rest);
  return parts;
}

/** The positions to book an order in, whether or not they can cover it. There is always at least one. */
export function sourcesFor(row: SkuRow, channel: Channel | undefined): Position[] {
  const serving = servingPositions(row, channel);
  return serving.length > 0 ? serving : [openPosition(row, UNASSIGNED, channel?.name ?? null)];
}

export function isKnownWarehouse(row: SkuRow, warehouse: string | null, settings: Settings): warehouse is string {
  if (warehouse === null || warehouse === UNASSIGNED) return false;
  return settings.warehouses.has(warehouse) || row.positions.some((position) => position.warehouse === warehouse);
}

/** The same in one warehouse, even if that does not serve the channel: the goods were there all the same. */
export function sourcesIn(row: SkuRow, warehouse: string, channel: Channel | undefined): Position[] {
  const usable = preferredPositions(row, channel && { ...channel, warehouses: [warehouse] });
  for (const positions of [usable, row.positions]) {
    const here = positions.filter((position) => position.warehouse === warehouse);
    if (here.length > 0) return here;
  }
  return [openPosition(row, warehouse, channel?.sharedStock === false ? channel.name : null)];
}
