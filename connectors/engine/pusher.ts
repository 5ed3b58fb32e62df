import { inChunks } from '../../runtime/collections';
import type { Figure, PushResult } from '../kit/options';
import { Refused, Throttled } from '../kit/verdict';
import type { Change, Untaken } from '../marketplace/marketplace';
import { type ListingState, listingOf, targetOf, wantedOf, withFall } from './listing-state';
import type { Entry } from './listing-table';
import type { Listings } from './listings';
import type { Engine } from './setup';

/** After this many rounds, the listings that are still stale are left to be read back. */
const MOST_ROUNDS = 3;
const MOST_UNAPPLIED = 3;
const LATE_ARRIVAL_MS = 60_000;

/** What has become of one batch's SKUs so far. */
type Tally = Readonly<{ written: Set<string>; refused: Map<string, string> }>;

/** Turns a batch of the kit's SKUs into changes of their listings. */
export class Pusher {
  constructor(
    private readonly engine: Engine,
    private readonly listings: Listings,
  ) {}

  async push(batch: readonly Figure[]): Promise<PushResult> {
    const { listings } = this;
    const tally: Tally = { written: new Set(), refused: new Map() };
    const entries = this.engine.isLive ? batch.flatMap(({ sku }) => listings.table.find('ofSku', sku)) : [];
    const ids = entries.flatMap(([id, row]) => (wantedOf(row) === null || listings.pushing.has(id) ? [] : [id]));
    for (const id of ids) listings.beginPush(id);
    try {
      for (const chunk of inChunks(ids, this.engine.account.pace.pushSize)) await this.pushChunk(chunk, tally);
    } finally {
      for (const id of ids) listings.pushing.delete(id);
      listings.readDue.trigger();
    }
    return {
      refused: [...tally.refused].map(([sku, reason]) => ({ sku, reason })),
      unchanged: batch.map(({ sku }) => sku).filter((sku) => !tally.written.has(sku)),
    };
  }

  private async pushChunk(ids: readonly string[], tally: Tally): Promise<void> {
    const skus = new Map(this.entries(ids).map(([id, { sku }]) => [id, sku]));
    let left = ids;
    let toRead = this.entries(ids).filter(([, row]) => this.mustReadFirst(row));
    for (let round = 0; round < MOST_ROUNDS && left.length > 0; round++) {
      const unapplied = await this.readFirst(toRead);
      // A listing that has been given another SKU belongs to that SKU's push.
      const entries = this.entries(left).filter(
        ([id, row]) => row.sku === skus.get(id) && this.listings.needsPush(row),
      );
      const changes = entries.map(([id, row]) => ({
        listing: listingOf(id, row),
        quantity: Math.max(0, Math.min(targetOf(row, this.listings.horizon), unapplied.get(id) ?? Infinity)),
      }));
      const untaken = await this.write(changes, new Set(toRead.map(([id]) => id)), tally);
      left = untaken.flatMap(({ id, kind }) => (kind === 'refused' ? [] : [id]));
      toRead = this.entries(untaken.flatMap(({ id, kind }) => (kind === 'stale' ? [id] : [])));
    }
    for (const [id, row] of this.entries(left)) this.listings.readSoon(id, row);
  }

  /** A zero can give nothing back, so it does not wait. A listing that seems right is checked, as it was queued for a reason. */
  private mustReadFirst(row: ListingState): boolean {
    if (!this.listings.needsPush(row)) return true;
    return this.engine.account.pace.comparesAndSets ? row.unsure : wantedOf(row) !== 0;
  }

  /** Returns the quantities of the listings whose last push may not show yet. They must not be raised either. */
  private async readFirst(entries: readonly Entry[]): Promise<Map<string, number>> {
    const { listings } = this;
    const began = this.engine.connection.clock.now();
    const found = await listings.fetch(entries);
    const unapplied = new Map<string, number>();
    for (const [id, row] of this.entries(entries.map(([id]) => id))) {
      const listing = found.get(id);
      if (!listing) listings.table.put(id, null);
      else if (row.appliedBy > began) unapplied.set(id, listing.quantity);
      else if (listing.sku === row.sku) listings.put(id, listings.withListing(row, listing));
      else listings.putAndQueue(id, listings.withListing(row, listing));
    }
    return unapplied;
  }

  private async write(
    changes: readonly Change[],
    justRead: ReadonlySet<string>,
    tally: Tally,
  ): Promise<readonly Untaken[]> {
    if (changes.length === 0) return [];
    const { account, activity, connection, hide } = this.engine;
    const untaken = await account.push(changes).catch((error: unknown) => {
      if (!(error instanceof Refused || error instanceof Throttled)) this.noteUnknownOutcome(changes);
      throw error;
    });
    const problems = new Map(untaken.map((problem) => [problem.id, problem]));
    for (const change of changes) {
      const { id, sku } = change.listing;
      const [row, problem] = [this.listings.table.get(id), problems.get(id)];
      if (!row || sku === null) continue;
      if (problem?.kind === 'refused') {
        tally.refused.set(sku, `listing ${id}: ${hide(problem.reason)}`);
        // It may have been refused because it is gone, or is no longer Stockline's to set.
        if (!justRead.has(id)) this.listings.readSoon(id, row);
      }
      if (problem) continue;
      if (row.unapplied >= MOST_UNAPPLIED)
        tally.refused.set(sku, `listing ${id}: its quantity is accepted, but does not show`);
      this.noteTaken(change, row, justRead.has(id) || account.pace.comparesAndSets === true);
      tally.written.add(sku);
      activity.lastPushAt = connection.clock.now();
    }
    return untaken;
  }

  /** A push that did not know what it replaced may have wiped out the sign of a sale. */
  private noteTaken({ listing: { id }, quantity }: Change, before: ListingState, knewQuantity: boolean): void {
    const { applyDelayMs = 0 } = this.engine.account.pace;
    const now = this.engine.connection.clock.now();
    const blind = !knewQuantity || before.appliedBy > 0;
    const row = { ...(blind ? withFall(before, now, this.listings.horizon) : before), quantity };
    if (applyDelayMs > 0) this.listings.readSoon(id, { ...row, appliedBy: now + applyDelayMs, readAt: null });
    else this.listings.put(id, { ...row, appliedBy: 0 });
  }

  /** The request may have been applied, or may yet be, so the listing is read once it can no longer be on its way. */
  private noteUnknownOutcome(changes: readonly Change[]): void {
    const { listings } = this;
    const now = this.engine.connection.clock.now();
    for (const [id, row] of this.entries(changes.map(({ listing }) => listing.id))) {
      listings.readSoon(id, { ...withFall(row, now, listings.horizon), unsure: true, readAt: null }, LATE_ARRIVAL_MS);
    }
  }

  private entries(ids: readonly string[]): Entry[] {
    return ids.flatMap((id): Entry[] => {
      const row = this.listings.table.get(id);
      return row ? [[id, row]] : [];
    });
  }
}
