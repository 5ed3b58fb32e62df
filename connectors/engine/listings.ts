import { inChunks } from '../../runtime/collections';
import { Wakeup } from '../../runtime/time/clock';
import type { Listing } from '../marketplace/marketplace';
import {
  factsOf,
  firstState,
  type Horizon,
  type ListingState,
  listingOf,
  targetOf,
  wantedOf,
  withReading,
} from './listing-state';
import type { Entry, ListingTable } from './listing-table';
import type { Engine } from './setup';

const ROWS_PER_TURN = 1000;
const EDITS_TO_NAME = 10;

/** Keeps the listings' states true to what is seen and heard, and queues each listing that they show to be wrong. */
export class Listings {
  /** The listings in a push. Nothing else reads them meanwhile. */
  readonly pushing = new Set<string>();
  readonly readDue: Wakeup;
  /** The listings being read back. An order or a push takes one out, because the answer may be from before it. */
  private readonly reading = new Set<string>();

  constructor(
    private readonly engine: Engine,
    readonly table: ListingTable,
    readonly horizon: { -readonly [K in keyof Horizon]: Horizon[K] },
    private readonly availabilityOf: (sku: string) => number | null,
  ) {
    this.readDue = new Wakeup(engine.connection.clock);
  }

  needsPush(row: ListingState): boolean {
    const { isLive, setup } = this.engine;
    return isLive && (!setup.removed || row.available === 0) && targetOf(row, this.horizon) !== row.quantity;
  }

  /** True if any of the SKU's listings needs a push. */
  setAvailable(sku: string, available: number): boolean {
    const rows = this.table.find('ofSku', sku).map(([id, row]) => this.put(id, { ...row, available }));
    return rows.some((row) => this.needsPush(row));
  }

  /** A scan's pages may be old by the time that they come, so a difference only calls for a read. */
  takeInScanned(listing: Listing): void {
    const { id } = listing;
    const row = this.table.get(id);
    const facts = factsOf(listing);
    this.table.markScanned(id);
    if (!row) {
      this.putAndQueue(id, firstState(listing, this.availabilityFor(facts.sku), this.now()), 'first load');
    } else if (row.leaveAlone !== facts.leaveAlone || row.sku !== facts.sku || row.details !== facts.details) {
      // A read may need the new SKU or details to find the listing at all.
      this.readSoon(id, { ...this.withFacts(row, listing), unsure: true });
    } else if (row.quantity !== listing.quantity && row.leaveAlone === null) this.readSoon(id, row);
  }

  /** An order, or the rejection of one, may have changed the SKU's listings. */
  noteOrder(sku: string): void {
    for (const [id, row] of this.table.find('ofSku', sku)) {
      if (row.leaveAlone !== null) continue;
      this.readSoon(id, { ...row, unsure: true, edit: null, unapplied: 0 }, this.engine.account.pace.applyDelayMs);
    }
  }

  readSoon(id: string, row: ListingState, delayMs = 0): void {
    this.reading.delete(id);
    this.put(id, { ...row, readAt: Math.max(row.appliedBy, Math.min(row.readAt ?? Infinity, this.now() + delayMs)) });
  }

  beginPush(id: string): void {
    this.reading.delete(id);
    this.pushing.add(id);
  }

  /** Reads back one call's worth of the listings that are due. False if there were none. */
  async readBack(): Promise<boolean> {
    const { readSize } = this.engine.account.pace;
    const due = this.table.find('toRead', this.now(), readSize + this.pushing.size);
    const entries = due.filter(([id]) => !this.pushing.has(id)).slice(0, readSize);
    for (const [id] of entries) this.reading.add(id);
    const found = await this.fetch(entries);
    for (const [id] of entries) {
      const [row, listing] = [this.table.get(id), found.get(id)];
      if (!row || !this.reading.delete(id)) continue;
      if (listing) this.putAndQueue(id, { ...this.withListing(row, listing), unsure: false, readAt: null });
      else this.table.put(id, null);
    }
    return entries.length > 0;
  }

  async fetch(entries: readonly Entry[]): Promise<Map<string, Listing>> {
    const { account } = this.engine;
    const found = new Map<string, Listing>();
    for (const chunk of inChunks(entries, account.pace.readSize)) {
      for (const listing of await account.read(chunk.map((entry) => listingOf(...entry))))
        found.set(listing.id, listing);
    }
    return found;
  }

  withListing(row: ListingState, listing: Listing): ListingState {
    return withReading(this.withFacts(row, listing), listing.quantity, this.now(), this.horizon);
  }

  /** Releases some of the raises that waited for orders, and reports the changes that no order has explained. */
  reviewWaiting(): boolean {
    const { bookedUpTo } = this.horizon;
    const entries = this.table.find('waiting', bookedUpTo, ROWS_PER_TURN);
    const edits: string[] = [];
    for (const [id, row] of entries) {
      const edit = row.edit && row.edit.at <= bookedUpTo ? row.edit : null;
      if (edit?.reportable && wantedOf(row) !== null && edit.from !== edit.to)
        edits.push(`${row.sku} from ${edit.from} to ${edit.to}`);
      this.putAndQueue(id, edit ? { ...row, edit: null } : row, entries.length === ROWS_PER_TURN ? 'first load' : null);
    }
    if (edits.length > 0 && this.engine.isLive && !this.engine.setup.removed) this.reportEdits(edits);
    return entries.length > 0;
  }

  put(id: string, row: ListingState): ListingState {
    this.table.put(id, row);
    if (row.readAt !== null) this.readDue.trigger();
    return row;
  }

  putAndQueue(id: string, row: ListingState, rank: 'first load' | null = null): void {
    const { session, setup } = this.engine;
    this.put(id, row);
    // Once a removed channel has had its zeros, its listings are the seller's own again.
    if (row.sku !== null && !setup.removed && this.needsPush(row)) {
      session.pushes.pushAgain(row.sku, rank ? null : row.quantity);
    }
    session.wake();
  }

  private withFacts(row: ListingState, listing: Listing): ListingState {
    const facts = factsOf(listing);
    return { ...row, ...facts, available: facts.sku === row.sku ? row.available : this.availabilityFor(facts.sku) };
  }

  private availabilityFor(sku: string | null): number | null {
    return sku === null ? null : this.availabilityOf(sku);
  }

  private reportEdits(edits: readonly string[]): void {
    const { session, setup } = this.engine;
    const more = edits.length > EDITS_TO_NAME ? `, and ${edits.length - EDITS_TO_NAME} more` : '';
    const message =
      `${setup.channel} changed with no order to explain it, and is set back to Stockline's availability: ` +
      `${edits.slice(0, EDITS_TO_NAME).join(', ')}${more}. To change stock, send a count or an increment`;
    session.reports.alert('listing_edited', message, {
      id: `${setup.channel}-edit-${this.now()}-${edits[0]}`.slice(0, 200),
    });
  }

  private now(): number {
    return this.engine.connection.clock.now();
  }
}
