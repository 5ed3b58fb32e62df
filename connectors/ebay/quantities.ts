import { z } from 'zod';
import { inChunks } from '../../runtime/collections';
import { DAY_MS, MINUTE_MS } from '../../schemas/values';
import { Refused } from '../kit/verdict';
import type { Change, Untaken } from '../marketplace/marketplace';
import { pushEach } from '../marketplace/push-each';
import type { Ebay } from './api';
import { partsOf } from './listings';
import { countRevision, mustWait, REVISIONS_SPENT } from './revisions';
import { repeated } from './xml';

export const ZERO_WOULD_END =
  'A zero would end the listing for good. Turn on the out-of-stock option in eBay’s selling preferences.';
export const REVISION_SIZE = 4;
const MADE_BY_INVENTORY_API = '21919474';
const cost = { inventory: 1 };

const preferences = z.object({ OutOfStockControlPreference: z.string().optional() });
const revised = z.object({ InventoryStatus: repeated(z.object({ ItemID: z.string(), SKU: z.string().optional() })) });
const offers = z.object({
  offers: z.array(z.object({ offerId: z.string(), listing: z.object({ listingId: z.string() }).partial().optional() })),
});
const updated = z.object({
  responses: z.array(z.object({ statusCode: z.int(), errors: z.array(z.object({ message: z.string() })).optional() })),
});

/** Sets quantities through the Trading API, or through the Inventory API for the listings that it made. */
export class Quantities {
  private preference = { isOn: false, at: -Infinity };

  constructor(private readonly ebay: Ebay) {}

  /** Whether a listing outlives a zero. The seller can turn that off at any time, so the answer is kept for a minute. */
  async survivesZero(): Promise<boolean> {
    const at = this.ebay.now();
    if (Math.abs(at - this.preference.at) > MINUTE_MS) {
      const { body } = await this.ebay.trading('GetUserPreferences', { ShowOutOfStockControlPreference: true });
      this.preference = { isOn: preferences.parse(body).OutOfStockControlPreference === 'true', at };
    }
    return this.preference.isOn;
  }

  async push(changes: readonly Change[]): Promise<Untaken[]> {
    const zeros = changes.filter(({ quantity }) => quantity === 0);
    const harmful = zeros.length > 0 && !(await this.survivesZero()) ? zeros : [];
    const waiting = changes.filter((change) => mustWait(this.ebay, change));
    const safe = changes.filter((change) => !harmful.includes(change) && !waiting.includes(change));
    const together = safe.filter((change) => this.offerOf(change) === null);
    const revisions = new Map<Change, ReturnType<Quantities['revise']>>();
    for (const chunk of inChunks(together, REVISION_SIZE).filter(({ length }) => length > 1)) {
      const revision = this.revise(chunk);
      for (const change of chunk) revisions.set(change, revision);
    }
    // An error does not reliably name its row, so each row that was not taken goes again alone.
    const untaken = await pushEach(safe, async (change) =>
      (await revisions.get(change))?.taken.includes(change) ? [] : this.pushOne(change),
    );
    const refused = (held: readonly Change[], reason: string): Untaken[] =>
      held.map(({ listing: { id } }) => ({ id, kind: 'refused', reason }));
    return [...untaken, ...refused(harmful, ZERO_WOULD_END), ...refused(waiting, REVISIONS_SPENT)];
  }

  private async pushOne(change: Change): Promise<[]> {
    let offerId = this.offerOf(change);
    if (offerId === null) {
      const { errors, reason } = await this.revise([change]);
      if (errors.length === 0) return [];
      if (!errors.includes(MADE_BY_INVENTORY_API)) throw new Refused(reason);
      offerId = await this.findOffer(change);
    }
    const { listing, quantity } = change;
    // The listing shows the smaller of the item's quantity and the offer's.
    const update = { shipToLocationAvailability: { quantity }, offers: [{ offerId, availableQuantity: quantity }] };
    const json = { requests: [{ sku: listing.sku, ...update }] };
    countRevision(this.ebay, [change]);
    const answer = await this.ebay.inventory({ path: '/sell/inventory/v1/bulk_update_price_quantity', json, cost });
    const failed = answer.json(updated).responses.find(({ statusCode }) => statusCode >= 300);
    if (failed) throw new Refused(failed.errors?.map(({ message }) => message).join(' '));
    return [];
  }

  private async revise(
    changes: readonly Change[],
  ): Promise<Readonly<{ taken: readonly Change[]; errors: readonly string[]; reason: string }>> {
    const InventoryStatus = changes.map(({ listing, quantity }) => ({ ...partsOf(listing.id), Quantity: quantity }));
    countRevision(this.ebay, changes);
    const { body, errors, reason } = await this.ebay.attempt('ReviseInventoryStatus', { InventoryStatus });
    const ids = revised.parse(body).InventoryStatus.flatMap(({ ItemID, SKU }) => [ItemID, `${ItemID}/${SKU}`]);
    return { taken: changes.filter(({ listing }) => errors.length === 0 || ids.includes(listing.id)), errors, reason };
  }

  private offerOf({ listing }: Change): string | null {
    return this.ebay.memory.get(`offer/${listing.id}`);
  }

  private async findOffer({ listing: { id, sku } }: Change): Promise<string> {
    const query = { sku: sku ?? '' };
    const answer = await this.ebay.inventory({ path: '/sell/inventory/v1/offer', query, cost, allow: [404] });
    const found = answer.status === 404 ? [] : answer.json(offers).offers;
    const offer = found.find(({ listing }) => listing?.listingId === partsOf(id).ItemID);
    if (!offer) throw new Refused('the Inventory API made this listing, but has no offer for it');
    this.ebay.memory.set(`offer/${id}`, offer.offerId, 30 * DAY_MS);
    return offer.offerId;
  }
}
