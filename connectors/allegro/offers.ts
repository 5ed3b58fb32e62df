import { z } from 'zod';
import { DAY_MS } from '../../schemas/values';
import type { Change, Listing, Untaken } from '../marketplace/marketplace';
import { name } from '../shop';
import { type Allegro, cost } from './api';

const PAGE_SIZE = 1000;
/** The most that an offer's quantity and its sold units may add up to. */
const MOST_UNITS = 99_999;
/** An offer that has been ended for this long is archived. */
const ARCHIVED_AFTER_MS = 60 * DAY_MS;

const offer = z.object({
  id: z.string(),
  name: z.string().optional(),
  external: z.object({ id: name }).nullish(),
  sellingMode: z.object({ format: z.string() }).nullish(),
  stock: z.object({ available: z.int().nullish(), sold: z.int().nullish() }).nullish(),
  publication: z.object({ status: z.string(), endedAt: z.string().nullish() }),
  isFulfillment: z.boolean().nullish(),
});
type Offer = z.infer<typeof offer>;
const offerPage = z.object({ offers: z.array(offer), totalCount: z.int() });
const ending = z.object({ publication: z.object({ endedBy: z.string().nullish() }) });

export async function* search(allegro: Allegro, ids?: readonly string[]): AsyncIterable<Listing[]> {
  for (let offset = 0; ; ) {
    const query = { 'offer.id': ids, limit: PAGE_SIZE, offset };
    const { offers, totalCount } = (await allegro.http({ path: '/sale/offers', query, cost })).json(offerPage);
    const page: Listing[] = [];
    for (const each of offers) page.push(await listingOf(allegro, each));
    yield page;
    offset += offers.length;
    if (offers.length === 0 || offset >= totalCount) return;
  }
}

/** A zero ends an offer, and stock alone does not start it again. */
export async function pushOne({ http, memory }: Allegro, { listing, quantity }: Change): Promise<Untaken[]> {
  const { id } = listing;
  if (quantity === 0) memory.set(`zeroed/${id}`, 'yes', ARCHIVED_AFTER_MS);
  const restart = quantity > 0 && listing.quantity === 0 && { publication: { status: 'ACTIVE' } };
  const { status, text } = await http({
    method: 'PATCH',
    path: pathOf(id),
    json: { stock: { available: quantity }, ...restart },
    cost: { ...cost, patches: 1 },
    allow: [403, 404, 409],
  });
  if (status === 409) return [{ id, kind: 'stale', reason: 'its last change is still being applied' }];
  if (status >= 400) return [{ id, kind: 'refused', reason: `HTTP ${status}: ${text}` }];
  if (quantity > 0 && memory.get(`zeroed/${id}`)) memory.set(`zeroed/${id}`, null);
  return [];
}

async function listingOf(allegro: Allegro, given: Offer): Promise<Listing> {
  const { id, name: title, external, stock, publication } = given;
  return {
    id,
    sku: external?.id ?? null,
    title,
    quantity: publication.status === 'ENDED' ? 0 : (stock?.available ?? 0),
    maxQuantity: Math.max(0, MOST_UNITS - (stock?.sold ?? 0)),
    leaveAlone: await reasonToLeave(allegro, given),
  };
}

async function reasonToLeave(allegro: Allegro, given: Offer): Promise<string | undefined> {
  const { sellingMode, publication, isFulfillment, external } = given;
  if (isFulfillment) return 'fulfilled by Allegro';
  if (publication.status === 'INACTIVE') return 'draft';
  if (sellingMode?.format !== 'BUY_NOW') return sellingMode?.format === 'AUCTION' ? 'auction' : 'advertisement';
  if (publication.status !== 'ENDED') return undefined;
  return external?.id && (await endedForStock(allegro, given)) ? undefined : 'ended';
}

/** Only an offer that sold out, or that the connector set to zero, may be started again. */
async function endedForStock({ http, memory }: Allegro, { id, stock, publication }: Offer): Promise<boolean> {
  const key = `ended-by/${id}/${publication.endedAt}`;
  let endedBy = memory.get(key);
  if (endedBy === null) {
    const answer = await http({ path: pathOf(id), cost, allow: [404] });
    endedBy = (answer.status !== 404 && answer.json(ending).publication.endedBy) || 'unknown';
    if (endedBy !== 'unknown') memory.set(key, endedBy, ARCHIVED_AFTER_MS);
  }
  return endedBy === 'EMPTY_STOCK' || (endedBy === 'USER' && !stock?.available && memory.get(`zeroed/${id}`) !== null);
}

function pathOf(id: string): string {
  return `/sale/product-offers/${encodeURIComponent(id)}`;
}
