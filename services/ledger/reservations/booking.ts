import type { Channel } from '../../../domain/settings';
import { type OrderName, orderKey } from '../../../schemas/messages/orders';
import type { Cause, Ledger } from '../ledger';
import { ownId } from '../names/holder';
import { release, reserve } from '../stock/bookings';
import type { Position } from '../stock/position';
import { addPart, locate, type Part, positionAt, takeParts, UNSOLD_LOTS } from '../stock/reserved-units';
import type { Sku } from '../stock/sku';
import { allocate, sourcesFor } from './allocation';

/** What is needed to book for one order or lot on one SKU. A lot's `orderId` is the id of its hold. */
export type Booking = OrderName & Readonly<{ ledger: Ledger; sku: Sku; why: Cause }>;

export function bookingFor(
  ledger: Ledger,
  sku: Sku,
  { channel, orderId }: OrderName,
  occurredAt: number,
  isLot = false,
): Booking {
  const why: Cause = isLot
    ? { cause: 'auction', reference: ownId(orderId), reason: null, occurredAt }
    : { cause: 'order', reference: orderKey(channel, ownId(orderId)), reason: null, occurredAt };
  return { ledger, sku, channel: isLot ? UNSOLD_LOTS : channel, orderId, why };
}

/** Undefined for a lot, and for a channel that is not in the settings. Both have shared stock only. */
export function channelOf({ ledger, channel }: Booking): Channel | undefined {
  return ledger.context.settings.channelsByName.get(channel);
}

export function datedCause({ why }: Booking, occurredAt: number, reason = why.reason): Cause {
  return { ...why, reason, occurredAt };
}

/** Reserves units, whether or not the positions cover them, and adds them to `held`. Returns where they are. */
export function reserveUnits(booking: Booking, held: Part[], units: number, from?: readonly Position[]): Part[] {
  const { ledger, sku, channel, why } = booking;
  const { settings } = ledger.context;
  const parts = allocate(sku.row, from ?? sourcesFor(sku.row, channelOf(booking), settings), units, settings);
  for (const part of parts) {
    reserve(ledger, sku, positionAt(sku.row, part.position), channel, part.units, why);
    addPart(held, part.position, part.units);
  }
  return parts;
}

/** Releases units of `held`, which must be up to date. By default the least preferred positions are given up first. */
export function releaseUnits(
  booking: Booking,
  held: Part[],
  units: number,
  from: readonly Part[] = held.toReversed(),
): void {
  const { ledger, sku, channel, why } = booking;
  for (const part of takeParts(held, units, from)) {
    release(ledger, sku, positionAt(sku.row, part.position), channel, part.units, why);
  }
}

/** Where stored parts are by now, as they may have followed the goods. */
export function upToDate({ sku, channel }: Booking, held: Part[]): Part[] {
  return locate(sku.row, channel, held);
}
