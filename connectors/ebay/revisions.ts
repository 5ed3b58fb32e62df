/** eBay counts the revisions of a whole listing. The kit's daily budget is for a SKU, so it misses those that variations share. */
import { DAY_MS } from '../../schemas/values';
import type { Change } from '../marketplace/marketplace';
import type { Ebay } from './api';
import { partsOf } from './listings';

export const DAILY_REVISIONS = { pushes: 250, timeZone: 'America/Los_Angeles' };
const KEPT_FOR_FALLS = 50;
export const REVISIONS_SPENT =
  'its variations have used most of the revisions that eBay allows in a day, so rises wait';

const calendar = new Intl.DateTimeFormat('en-CA', { timeZone: DAILY_REVISIONS.timeZone });

/** Counts one request that sets these listings. */
export function countRevision(ebay: Ebay, changes: readonly Change[]): void {
  for (const key of new Set(changes.flatMap((change) => keyOf(ebay, change) ?? []))) {
    ebay.memory.set(key, String(Number(ebay.memory.get(key)) + 1), 2 * DAY_MS);
  }
}

export function mustWait(ebay: Ebay, change: Change): boolean {
  const key = change.quantity > change.listing.quantity && keyOf(ebay, change);
  return key ? Number(ebay.memory.get(key)) >= DAILY_REVISIONS.pushes - KEPT_FOR_FALLS : false;
}

/** Null for a listing that is no variation. */
function keyOf(ebay: Ebay, { listing }: Change): string | null {
  const { ItemID, SKU } = partsOf(listing.id);
  return SKU === undefined ? null : `revisions/${ItemID}/${calendar.format(ebay.now())}`;
}
