import assert from 'node:assert';
import { UNASSIGNED } from '../../../domain/levels';
import type { Channel, Settings } from '../../../domain/settings';
import { dueByPosition } from '../deliveries/incoming';
import { freeUnits, type Position } from '../stock/position';
import { addPart, type Part } from '../stock/reserved-units';
import { openPosition, preferredPositions, type SkuRow } from '../stock/sku';

/** In order of preference. With no channel, these are the shared positions. */
export function servingPositions(row: SkuRow, channel: Channel | undefined, settings: Settings): Position[] {
  return preferredPositions(row, channel, settings).filter((position) => position.warehouse !== UNASSIGNED);
}

/** Puts one warehouse first, among a channel's own positions and among the shared ones. */
export function preferring(positions: Position[], warehouse: string | null): Position[] {
  if (warehouse === null) return positions;
  const rank = (at: Position): number => 2 * Number(at.channel === null) + Number(at.warehouse !== warehouse);
  return positions.toSorted((a, b) => rank(a) - rank(b));
}

/** Divides units among positions by their free stock, in order. */
export function allocate(row: SkuRow, positions: readonly Position[], units: number, settings: Settings): Part[] {
  const parts: Part[] = [];
  let rest = units;
  for (const position of positions) {
    const share = Math.min(rest, freeUnits(position, settings));
    if (share <= 0) continue;
    parts.push({ position: row.positions.indexOf(position), units: share });
    rest -= share;
  }
  // Units that are sold ahead are reserved where they will arrive, so that no other channel is offered them there.
  for (const [position, due] of rest > 0 ? dueByPosition(row, settings) : []) {
    const share = positions.includes(position) ? Math.min(rest, due + Math.min(0, freeUnits(position, settings))) : 0;
    if (share <= 0) continue;
    addPart(parts, row.positions.indexOf(position), share);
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
export function sourcesFor(row: SkuRow, channel: Channel | undefined, settings: Settings): Position[] {
  const serving = servingPositions(row, channel, settings);
  return serving.length > 0 ? serving : [openPosition(row, UNASSIGNED, channel?.name ?? null)];
}

export function isKnownWarehouse(row: SkuRow, warehouse: string | null, settings: Settings): warehouse is string {
  if (warehouse === null || warehouse === UNASSIGNED) return false;
  if (settings.warehouses.has(warehouse)) return true;
  return row.positions.some((position) => position.warehouse === warehouse && position.knownFrom !== 'return');
}

/** The same in one warehouse, even if that does not serve the channel: the goods were there all the same. */
export function sourcesIn(
  row: SkuRow,
  warehouse: string,
  channel: Channel | undefined,
  settings: Settings,
  openedBy: Position['knownFrom'],
): Position[] {
  const usable = preferredPositions(row, channel && { ...channel, warehouses: [warehouse] }, settings);
  for (const positions of [usable, row.positions]) {
    const here = positions.filter((position) => position.warehouse === warehouse);
    if (here.length > 0) return here;
  }
  const opened = openPosition(row, warehouse, channel?.sharedStock === false ? channel.name : null);
  opened.knownFrom = openedBy;
  return [opened];
}
