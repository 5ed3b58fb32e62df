import type { Channel, Settings } from '../../../domain/settings';
import { sum } from '../../../domain/sum';
import type { Position } from '../stock/position';
import { type Incoming, type SkuRow, serves } from '../stock/sku';

// What a SKU's incoming units mean for channels and orders.

export function incomingAt({ incoming, positions }: SkuRow, position: Position): number {
  if (!incoming) return 0;
  // A kit's positions are shown as copies, which match none of these.
  return sum(incoming, (each) => (positions[each.position] === position ? each.units : 0));
}

/** The incoming units that a channel sells ahead. */
export function dueUnits(row: SkuRow, channel: Channel | undefined, settings: Settings): number {
  return row.incoming ? sum(row.incoming, (each) => (isDue(row, each, channel, settings) ? each.units : 0)) : 0;
}

/** The incoming units that any channel sells ahead, the soonest position first. */
export function dueByPosition(row: SkuRow, settings: Settings): Map<Position, number> {
  const due = new Map<Position, number>();
  for (const each of row.incoming ?? []) {
    const position = row.positions[each.position];
    if (position && settings.channels.some((channel) => isDue(row, each, channel, settings)))
      due.set(position, (due.get(position) ?? 0) + each.units);
  }
  return due;
}

/** Reserving these is not overselling. */
export function dueOnAnyChannel(row: SkuRow, settings: Settings): number {
  return row.incoming ? sum([...dueByPosition(row, settings).values()], (units) => units) : 0;
}

/** Goods that are on their way from another of the seller's warehouses, and are not sold ahead, are in doubt. */
export function doubtedInTransit(row: SkuRow, channel: Channel | undefined, settings: Settings): number {
  const doubted = (each: Incoming): boolean =>
    each.transfer && isFor(row, each, channel, settings) && !isDue(row, each, channel, settings);
  return sum(row.incoming ?? [], (each) => (doubted(each) ? each.units : 0));
}

/** When the delivery is due that makes up a channel's shortfall, or null if those that it sells ahead do not. */
export function promisedAt(
  row: SkuRow,
  channel: Channel | undefined,
  settings: Settings,
  short: number,
): number | null {
  let rest = short;
  for (const each of short > 0 ? (row.incoming ?? []) : []) {
    if (isDue(row, each, channel, settings)) rest -= each.units;
    if (rest <= 0) return each.dueAt;
  }
  return null;
}

function isDue(row: SkuRow, incoming: Incoming, channel: Channel | undefined, settings: Settings): boolean {
  const { withinDays } = incoming;
  return (
    withinDays !== null && withinDays <= (channel?.sellIncomingDays ?? 0) && isFor(row, incoming, channel, settings)
  );
}

function isFor({ positions }: SkuRow, incoming: Incoming, channel: Channel | undefined, settings: Settings): boolean {
  const position = positions[incoming.position];
  return position !== undefined && serves(position, channel, settings);
}
