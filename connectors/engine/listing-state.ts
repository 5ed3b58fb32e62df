/**
 * What a connector believes a listing shows, and what it may therefore push. A marketplace lowers its own quantity when
 * it sells, so a push that was worked out before the order was booked would put the sold units back on sale.
 */
import { flag, type Infer, integer, list, optional, record, text, time } from '../../runtime/codec/shape';
import type { Listing } from '../marketplace/marketplace';

/** The size of a fall that may hide any number of sales. */
const ANY_UNITS = 2 ** 40;
const MOST_FALLS = 16;
const RESUMING_MS = 5 * 60_000;

export const listingState = record('Belief', {
  sku: optional(text),
  leaveAlone: optional(text),
  maxQuantity: optional(integer),
  details: optional(text),
  /** As it was last read or pushed. */
  quantity: integer,
  /** The SKU's availability; null if the ledger has published none. */
  available: optional(integer),
  /** Units that the listing has lost, or may have, to orders that may not have been booked yet. */
  falls: list(record('Fall', { at: time, units: integer })),
  /** An order or a push of unknown outcome may have changed it, so a difference is no hand edit. */
  unsure: flag,
  /** A change that no order has explained so far. `lost` adds up its falls, which are more likely sales than edits. */
  edit: optional(record('Edit', { from: integer, to: integer, lost: integer, at: time, reportable: flag })),
  /** When it is to be read back. */
  readAt: optional(time),
  /** Until then a read may not show the last push. It is 0 once the push has been seen. */
  appliedBy: time,
  /** How many pushes in a row were accepted and never showed. */
  unapplied: integer,
  /** The bulk upload that may still change it. */
  upload: optional(integer),
});
export type ListingState = Infer<typeof listingState>;

/** Orders placed up to `bookedUpTo` are in the availability that the connector holds. */
export type Horizon = Readonly<{ bookedUpTo: number; sessionStart: number }>;

export function firstState(listing: Listing, available: number | null, now: number): ListingState {
  const nothingPending = { unsure: false, edit: null, readAt: null, appliedBy: 0, unapplied: 0, upload: null };
  const falls = [{ at: now, units: ANY_UNITS }];
  return { ...factsOf(listing), quantity: listing.quantity, available, falls, ...nothingPending };
}

export function factsOf(listing: Listing): Pick<ListingState, 'sku' | 'leaveAlone' | 'maxQuantity' | 'details'> {
  const { sku, leaveAlone = null, maxQuantity = null, details = null } = listing;
  return { sku: sku?.trim() || null, leaveAlone, maxQuantity, details };
}

export function listingOf(id: string, { sku, quantity, leaveAlone, maxQuantity, details }: ListingState): Listing {
  const rest = { leaveAlone: leaveAlone ?? undefined, maxQuantity: maxQuantity ?? undefined };
  return { id, sku, quantity, ...rest, details: details ?? undefined };
}

/** What the listing should come to show. Null if it is not Stockline's to set. */
export function wantedOf({ available, leaveAlone, maxQuantity }: ListingState): number | null {
  return available === null || leaveAlone !== null ? null : Math.min(available, maxQuantity ?? available);
}

/** What it may show now. Units that it seems to have sold are taken off, and those that it may have sold are not added. */
export function targetOf(row: ListingState, { bookedUpTo, sessionStart }: Horizon): number {
  const wanted = wantedOf(row) ?? row.quantity;
  const lost = row.edit && row.edit.at > bookedUpTo && wantedOf(row) !== null ? row.edit.lost : 0;
  const most = lost > 0 ? Math.max(wanted - lost, 0) : wanted;
  if (most <= row.quantity) return most;
  // The instance before this one may have seen falls, or made pushes, that it did not live to save.
  if (bookedUpTo < sessionStart || row.appliedBy > 0) return Math.max(row.quantity, 0);
  const unbooked = row.falls.reduce((units, fall) => units + (fall.at > bookedUpTo ? fall.units : 0), 0);
  return Math.max(row.quantity, Math.min(most, wanted - unbooked), 0);
}

export function withFall(row: ListingState, at: number, { bookedUpTo }: Horizon, units = ANY_UNITS): ListingState {
  const falls = row.falls.filter((fall) => fall.at > bookedUpTo);
  const merged = falls.length < MOST_FALLS ? 0 : (falls.pop()?.units ?? 0);
  return { ...row, falls: [...falls, { at, units: Math.min(units + merged, ANY_UNITS) }] };
}

/** Takes in a quantity that was read once the last push must have been applied. */
export function withReading(row: ListingState, quantity: number, now: number, horizon: Horizon): ListingState {
  if (quantity === row.quantity) {
    const isApplied = row.appliedBy > 0 || quantity === wantedOf(row);
    return { ...row, appliedBy: 0, unapplied: isApplied ? 0 : row.unapplied };
  }
  const explained = row.unsure || row.appliedBy > 0 || wantedOf(row) === null;
  const lost = (row.edit?.lost ?? 0) + Math.max(0, row.quantity - quantity);
  // A listing that was due for a push when the last instance died may have had it.
  const reportable =
    row.edit?.reportable ?? (now > horizon.sessionStart + RESUMING_MS || wantedOf(row) === row.quantity);
  const edit = explained ? row.edit : { from: row.edit?.from ?? row.quantity, to: quantity, lost, at: now, reportable };
  const unapplied = row.appliedBy > 0 && !row.unsure ? row.unapplied + 1 : row.unapplied;
  // A rise may hide a sale too, and so may a quantity that follows a push whose outcome is not known.
  const units = quantity < row.quantity && row.appliedBy === 0 ? row.quantity - quantity : ANY_UNITS;
  return { ...withFall(row, now, horizon, units), quantity, edit, appliedBy: 0, unapplied };
}
