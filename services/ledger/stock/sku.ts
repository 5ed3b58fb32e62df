import type { Channel, Settings } from '../../../domain/settings';
import {
  added,
  flag,
  type Infer,
  integer,
  list,
  oneOf,
  optional,
  quantity,
  record,
  time,
} from '../../../runtime/codec/shape';
import { table } from '../../../runtime/table';
import { definition } from '../../../schemas/messages/definition';
import { partStock } from '../../../schemas/messages/ledger-kits';
import { terms } from '../../../schemas/messages/ledger-stock';
import { salesShape } from '../availability/sales-rate';
import { emptyPosition, impliedLevel, isReported, isSellable, type Position, positionShape } from './position';

/** What was last published on one channel, and the units that the buffer kept back from it. */
const publishedShape = record('Published', { available: quantity, version: integer, buffered: quantity });
export type Published = Infer<typeof publishedShape>;

/** The partitions that have kits or names for a SKU, and what they were last sent. */
const subscribers = record('Subscribers', { partitions: list(integer), version: integer, sent: optional(partStock) });

/** What one line of a delivery has still to bring to the position with this index. */
const incomingShape = record('Incoming', {
  position: integer,
  units: quantity,
  transfer: flag,
  dueAt: optional(time),
  /** The fewest whole days, from 1, within which it is due. Null if it has no date, or is overdue. */
  withinDays: optional(integer),
});
export type Incoming = Infer<typeof incomingShape>;

const skuShape = record('Sku', {
  positions: list(positionShape),
  /** By the channel's index in the partition's totals, so that no row repeats the channels' names. */
  published: list(publishedShape),
  /** How many ledger entries have been written for it. */
  entries: integer,
  /** The revision of the catalogue entry, or 0 while there is none. */
  revision: integer,
  terms: optional(terms),
  /** The faster inbox on which the catalogue has been asked for this SKU. */
  asked: oneOf('never', 'bulk', 'live'),
  sales: optional(salesShape),
  /** How many requests wait for this SKU's stock, and one more while anything is unassigned. */
  parked: integer,
  oversold: flag,
  low: flag,
  /** The reserved units of the last few open orders, oldest first. They tell what was on order at a recent time. */
  newestOrders: added(2, list(record('OpenOrder', { placedAt: time, units: quantity })), []),
  /** These two spare most events a look at other rows: no shipment is later, and whether there is a log of picks. */
  shippedUpTo: added(2, optional(time), null),
  hasPicks: added(2, flag, false),
  /** Set for a kit, another name or untracked goods. */
  definition: added(2, optional(definition), null),
  /** How often it has given its stock to a SKU that it is, or was, another name for. */
  merges: added(2, integer, 0),
  subscribers: added(2, optional(subscribers), null),
  /** The soonest first. Null unless the SKU is on a delivery, which spares most events a look at those. */
  incoming: added(2, optional(list(incomingShape)), null),
  /** Its entry has been removed. The row stays, because its versions and its history go on if the SKU comes back. */
  removed: added(2, flag, false),
});
export type SkuRow = Infer<typeof skuShape>;
export const skuTable = table('sku', skuShape);

/** A SKU that the current batch has open. It is `live` if an increment, an order or a repair opened it. */
export type Sku = { readonly name: string; readonly row: SkuRow; causedAt: number; changed: boolean; live: boolean };

export function emptySku(): SkuRow {
  return {
    positions: [],
    published: [],
    entries: 0,
    revision: 0,
    terms: null,
    asked: 'never',
    sales: null,
    parked: 0,
    oversold: false,
    low: false,
    newestOrders: [],
    shippedUpTo: null,
    hasPicks: false,
    definition: null,
    merges: 0,
    subscribers: null,
    incoming: null,
    removed: false,
  };
}

export function isCatalogued(row: SkuRow): boolean {
  return row.revision > 0 && !row.removed;
}

export function findPosition(row: SkuRow, warehouse: string, channel: string | null): Position | undefined {
  for (const position of row.positions) {
    if (position.warehouse === warehouse && position.channel === channel) return position;
  }
  return undefined;
}

/** Finds a position, or adds it. Positions are never removed or reordered, so an index names one for good. */
export function openPosition(row: SkuRow, warehouse: string, channel: string | null): Position {
  let position = findPosition(row, warehouse, channel);
  if (!position) {
    position = emptyPosition(warehouse, channel);
    row.positions.push(position);
  }
  return position;
}

/** With no channel, every shared position that is sellable serves. */
export function serves(position: Position, channel: Channel | undefined, settings: Settings): boolean {
  const usable = position.channel === null ? (channel?.sharedStock ?? true) : position.channel === channel?.name;
  return usable && (channel?.warehouses?.includes(position.warehouse) ?? true) && isSellable(position, settings);
}

/** A channel's own positions and then the shared ones, each by its order of warehouses. */
export function preferredPositions(row: SkuRow, channel: Channel | undefined, settings: Settings): Position[] {
  const order = channel?.warehouses;
  const byWarehouse = (a: Position, b: Position): number => {
    if (order) return order.indexOf(a.warehouse) - order.indexOf(b.warehouse);
    return a.warehouse < b.warehouse ? -1 : 1;
  };
  const usable = row.positions.filter((position) => serves(position, channel, settings));
  if (usable.length < 2) return usable;
  return usable.sort((a, b) => Number(a.channel === null) - Number(b.channel === null) || byWarehouse(a, b));
}

export function hasAcceptedCount(row: SkuRow): boolean {
  return row.positions.some((position) => position.counts > 0);
}

/** An order alone says nothing about a SKU's stock. */
export function hasReport(row: SkuRow): boolean {
  return row.positions.some(isReported);
}

export function reservedUnits(row: SkuRow): number {
  let units = 0;
  for (const position of row.positions) units += position.reserved;
  return units;
}

/** What would be left to sell if every reservation shipped. Picked units have already left the implied level. */
export function spareUnits(row: SkuRow, settings: Settings): number {
  let units = 0;
  for (const position of row.positions) units += spareIn(position, settings);
  return units;
}

/** Stock that is not sellable covers only the reservations that it has already. */
function spareIn(position: Position, settings: Settings): number {
  const spare = impliedLevel(position, settings) + position.picked - position.reserved;
  return isSellable(position, settings) ? spare : Math.max(-position.reserved, Math.min(0, spare));
}
