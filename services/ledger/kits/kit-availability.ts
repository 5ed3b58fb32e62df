import type { Channel, Settings } from '../../../domain/settings';
import { wholeTimes } from '../../../runtime/codec/quantity';
import { bufferRule, bufferUnits, type Supply } from '../availability/availability';
import type { SkuRow } from '../stock/sku';
import type { StockedPart } from './parts';

/** Undefined until the part has answered, or has heard of a new channel. */
export function partAvailability({ stock }: StockedPart, { name }: Channel): number | undefined {
  return stock?.channels.find(({ channel }) => channel === name)?.available;
}

export function awaitsParts(parts: readonly StockedPart[], channel: Channel): boolean {
  return parts.some((part) => partAvailability(part, channel) === undefined);
}

/** As for a stocked SKU, a zero must not end a listing whose goods are still to be counted. Untracked goods have no parts. */
export function allStocked(parts: readonly StockedPart[], { name }: Channel): boolean {
  return (
    parts.length > 0 &&
    parts.every(({ stock }) => stock?.channels.some(({ channel, stocked }) => stocked && channel === name))
  );
}

export function allReported(parts: readonly StockedPart[]): boolean {
  return parts.length > 0 && parts.every(({ stock }) => stock?.reported);
}

/** How much of a kit or a name some units of one part allow. A kit is sold only whole. */
export function allowedBy(row: SkuRow, part: StockedPart, units: number): number {
  return row.definition?.type === 'name' ? units : wholeTimes(units, part.quantity);
}

function scarcest(row: SkuRow, parts: readonly StockedPart[], unitsOf: (part: StockedPart) => number): number {
  let least = parts.length === 0 ? 0 : Infinity;
  for (const part of parts) least = Math.min(least, allowedBy(row, part, unitsOf(part)));
  return least;
}

export function kitSupply(row: SkuRow, parts: readonly StockedPart[], channel: Channel, settings: Settings): Supply {
  const stock = scarcest(row, parts, (part) => partAvailability(part, channel) ?? 0);
  if (!row.terms?.buffer) return { stock, buffered: 0 };
  // Its sales are its parts' sales, whose buffers cover the time that a channel takes to sync.
  return { stock, buffered: Math.min(stock, bufferUnits(bufferRule(row, channel, settings), stock, 0, 0)) };
}

export function kitSpare(row: SkuRow, parts: readonly StockedPart[]): number {
  return scarcest(row, parts, ({ stock }) => stock?.spare ?? 0);
}
