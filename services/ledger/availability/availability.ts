import type { Channel, Settings } from '../../../domain/settings';
import { resolveChannel } from '../../../domain/settings/names';
import { fromUnits, ONE_UNIT } from '../../../runtime/codec/quantity';
import { HOUR_MS } from '../../../schemas/values';
import { dueUnits } from '../deliveries/incoming';
import { offerableUnits } from '../stock/position';
import { hasReport, isCatalogued, type SkuRow, serves } from '../stock/sku';
import { backorderLimitFor } from './backorder-limit';

export function channelStock(row: SkuRow, channel: Channel, settings: Settings): number {
  let stock = dueUnits(row, channel, settings);
  for (const position of row.positions) {
    if (serves(position, channel, settings)) stock += offerableUnits(position, settings);
  }
  return stock;
}

/** A SKU that no warehouse has reported has no availability yet: a zero would end a listing that is still to be counted. */
export function isOffered(row: SkuRow, channel: Channel, settings: Settings): boolean {
  return (
    isCatalogued(row) &&
    row.definition === null &&
    isStocked(row, channel, settings) &&
    isListed(row, channel, settings)
  );
}

/** A new product may be sold ahead of its first delivery. */
export function isStocked(row: SkuRow, channel: Channel, settings: Settings): boolean {
  return hasReport(row) || dueUnits(row, channel, settings) > 0;
}

export function isListed(row: SkuRow, channel: Channel, settings: Settings): boolean {
  const listed = row.terms?.channels;
  return !listed || listed.includes(channel.name) || listed.some((name) => resolveChannel(settings, name) === channel);
}

/** The most that a channel may sell of one SKU, whatever the stock. */
export function channelLimit({ paused, maxQuantity }: Channel): number {
  return paused ? 0 : fromUnits(maxQuantity ?? Infinity);
}

export type BufferRule = Readonly<{ minUnits: number; percent: number; syncCover: number; lastUnits: boolean }>;

const NO_BUFFER = { minUnits: 0, percent: 0, syncCover: 0 };

/**
 * Field by field, the SKU's setting overrides the channel's, which overrides the default. A kit or a name has only its
 * own, because its parts' buffers have come off already.
 */
export function bufferRule(row: SkuRow | null, channel: Channel, settings: Settings): BufferRule {
  const own = row?.terms?.buffer;
  const last = own?.lastUnitsChannel ?? channel.buffer.lastUnitsChannel ?? settings.buffer.lastUnitsChannel;
  const [ofChannel, ofAll] = row?.definition ? [NO_BUFFER, NO_BUFFER] : [channel.buffer, settings.buffer];
  return {
    minUnits: own?.minUnits ?? fromUnits(ofChannel.minUnits ?? ofAll.minUnits),
    percent: own?.percent ?? ofChannel.percent ?? ofAll.percent,
    syncCover: own?.syncCover ?? ofChannel.syncCover ?? ofAll.syncCover,
    lastUnits: last !== undefined && resolveChannel(settings, last) === channel,
  };
}

/** A quantity of whole units. Binary fractions make 1.1% of 3,000 a hair more than 33, which must not round up to 34. */
function roundUp(units: number): number {
  return units > 0 ? Math.ceil(units * (1 - 4 * Number.EPSILON)) * ONE_UNIT : 0;
}

export function percentUnits(rule: BufferRule, stock: number): number {
  return roundUp((stock * rule.percent) / (100 * ONE_UNIT));
}

/** The sales expected while a channel has yet to hear of a change. */
export function syncUnits(rule: BufferRule, salesPerHour: number, latencyMs: number): number {
  return roundUp((salesPerHour * rule.syncCover * latencyMs) / HOUR_MS);
}

export function bufferUnits(rule: BufferRule, stock: number, salesPerHour: number, latencyMs: number): number {
  if (rule.lastUnits) return 0;
  return Math.max(rule.minUnits, percentUnits(rule, stock), syncUnits(rule, salesPerHour, latencyMs));
}

/** What a channel could sell, and how much of that the buffer keeps back. */
export type Supply = Readonly<{ stock: number; buffered: number }>;

/** A stocked SKU's supply. Its backorder limit adds to it, but does not make the buffer larger. */
export function ownSupply(
  row: SkuRow,
  channel: Channel,
  settings: Settings,
  latencyMs: number,
  rule = bufferRule(row, channel, settings),
): Supply {
  const free = channelStock(row, channel, settings);
  const stock = Math.max(0, free + backorderLimitFor(row, channel, settings));
  return { stock, buffered: Math.min(stock, bufferUnits(rule, free, row.sales?.perHour ?? 0, latencyMs)) };
}
