/** A channel that is given another address, as from a trial shop to the real one, may be another shop altogether. */
import type { ListingTable } from './listing-table';
import { LAST_SCAN } from './scanner';
import type { Engine } from './setup';

const ADDRESS = 'address';
/** It is set until the open orders at the new address have been booked. */
export const OPEN_ORDERS_OWED = 'open orders owed';

/** Forgets the listings of the old address, whose ids may name other products at the new one. */
export function followAddress({ notes, setup }: Engine, table: ListingTable): void {
  const address = JSON.stringify([setup.marketplace.name, setup.settings.url]);
  if ((notes.get(ADDRESS) ?? address) !== address) {
    for (const id of table.endScan()) table.put(id, null);
    notes.set(LAST_SCAN, null);
    notes.set(OPEN_ORDERS_OWED, 'yes');
  }
  notes.set(ADDRESS, address);
}
