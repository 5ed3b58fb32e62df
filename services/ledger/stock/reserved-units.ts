import assert from 'node:assert';
import type { Settings } from '../../../domain/settings';
import { sum, unitsOf } from '../../../domain/sum';
import { type Infer, integer, quantity, record } from '../../../runtime/codec/shape';
import type { Position } from './position';
import { type SkuRow, serves } from './sku';

// A position knows which channels its reserved units are for, but not which orders. One channel's units are
// interchangeable, so they can follow the goods to another warehouse without any order's row being read.

/** Stands for the channel where units are held for a lot that has not been sold. No warehouse picks those. */
export const UNSOLD_LOTS = '';

/** A pick or count that is overtaken by more orders than this may take an older one to have been open at its time. */
const NEWEST_ORDERS = 8;

/** Units in one position, which is named by its index in the SKU's row. */
export const partShape = record('ReservedPart', { position: integer, units: quantity });
export type Part = Infer<typeof partShape>;

export function positionAt(row: SkuRow, index: number): Position {
  return row.positions[index] ?? assert.fail(`there is no position ${index} among ${row.positions.length}`);
}

export function addPart(parts: Part[], position: number, units: number): void {
  const same = parts.find((each) => each.position === position);
  if (same) same.units += units;
  else parts.push({ position, units });
}

/** Removes up to `units` from the parts that `from` lists, in its order, and returns what it removed. */
export function takeParts(parts: Part[], units: number, from: readonly Part[] = [...parts]): Part[] {
  const taken: Part[] = [];
  let rest = units;
  for (const source of from) {
    if (rest === 0) break;
    const share = Math.min(rest, source.units);
    taken.push({ position: source.position, units: share });
    rest -= share;
    source.units -= share;
    if (source.units === 0) parts.splice(parts.indexOf(source), 1);
  }
  return taken;
}

export function reservedFor(position: Position, channel: string): number {
  return position.reservedFor.find((share) => share.channel === channel)?.units ?? 0;
}

/** What was reserved below format level 2 names no channel, so a release may find less here than it takes. */
export function addReservedFor({ reservedFor: shares }: Position, channel: string, units: number): void {
  const share = shares.find((each) => each.channel === channel);
  if (!share) {
    if (units > 0) shares.push({ channel, units });
  } else if (share.units + units > 0) share.units += units;
  else shares.splice(shares.indexOf(share), 1);
}

/** Where an order's units are reserved now. It looks in `first`, then where they were last seen, and then anywhere. */
export function locate(row: SkuRow, channel: string, held: Part[], first: readonly Part[] = []): Part[] {
  if (row.positions.length === 1 || held.length === 0) return held;
  const anywhere = row.positions.map((_, position) => ({ position, units: Infinity }));
  const found: Part[] = [];
  let rest = unitsOf(held);
  const search = (places: readonly Part[], supply: number[]): void => {
    for (const { position, units } of places) {
      const share = Math.min(rest, units, supply[position] ?? 0);
      if (share <= 0) continue;
      supply[position] = (supply[position] ?? 0) - share;
      addPart(found, position, share);
      rest -= share;
    }
  };
  // What was reserved below format level 2 names no channel, but in a channel's own position it can be no other's.
  const ofChannel = row.positions.map((at) => (at.channel === channel ? at.reserved : reservedFor(at, channel)));
  const ofNoChannel = row.positions.map((at) => (at.channel === channel ? 0 : at.reserved - unitsOf(at.reservedFor)));
  search([...first, ...held, ...anywhere], ofChannel);
  search([...held, ...anywhere], ofNoChannel);
  assert(rest === 0, `${rest} units that an order of ${channel} holds are reserved nowhere`);
  return found;
}

export function canServe(position: Position, channel: string, settings: Settings): boolean {
  return serves(position, settings.channelsByName.get(channel), settings);
}

export function orderedUnits(position: Position): number {
  return position.reserved - reservedFor(position, UNSOLD_LOTS);
}

/** The units on order that a position could ship: its own, and those elsewhere of the channels that it serves. */
export function shippableUnits(row: SkuRow, position: Position, settings: Settings): number {
  const served = ({ channel, units }: Position['reservedFor'][number]): number =>
    channel !== UNSOLD_LOTS && canServe(position, channel, settings) ? units : 0;
  return sum(row.positions, (other) => (other === position ? orderedUnits(other) : sum(other.reservedFor, served)));
}

/** The units that are still reserved for the orders that had been placed by a time. */
export function unitsPlacedBy(row: SkuRow, at: number): number {
  const later = sum(row.newestOrders, ({ placedAt, units }) => (placedAt > at ? units : 0));
  return Math.max(0, sum(row.positions, orderedUnits) - later);
}

export function addNewestOrder({ newestOrders: orders }: SkuRow, placedAt: number, units: number): void {
  const index = orders.findLastIndex((order) => order.placedAt <= placedAt);
  const same = orders[index]?.placedAt === placedAt ? orders[index] : undefined;
  if (!same) {
    if (units > 0) orders.splice(index + 1, 0, { placedAt, units });
    if (orders.length > NEWEST_ORDERS) orders.shift();
  } else if (same.units + units > 0) same.units += units;
  else orders.splice(index, 1);
}
