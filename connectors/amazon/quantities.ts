import { z } from 'zod';
import { address } from '../marketplace/address';
import type { BulkUpload, Change, Untaken } from '../marketplace/marketplace';
import { pushEach } from '../marketplace/push-each';
import type { Amazon } from './api';
import { listingsPath, read } from './listings';

const FEEDS = '/feeds/2021-06-30';
const FEED_TYPE = 'application/json; charset=UTF-8';

const submission = z.object({
  status: z.string(),
  issues: z.array(z.object({ message: z.string(), severity: z.string() })).default([]),
});

/** The engine reads a listing before any push but a zero. One that has moved to Amazon's warehouse must not get that either. */
export async function push(amazon: Amazon, changes: readonly Change[]): Promise<Untaken[]> {
  const zeroed = changes.flatMap(({ listing, quantity }) => (quantity === 0 ? [listing] : []));
  const own = (await read(amazon, zeroed)).flatMap(({ id, leaveAlone }) => (leaveAlone ? [] : [id]));
  return pushEach(changes, async ({ listing: { id }, quantity }) => {
    if (quantity === 0 && !own.includes(id)) return [{ id, kind: 'stale', reason: 'the seller does not fulfil it' }];
    const answer = await amazon.call('patchListing', {
      method: 'PATCH',
      path: listingsPath(amazon, id),
      query: { marketplaceIds: amazon.settings.marketplaceId },
      json: patchOf(quantity),
    });
    const { status, issues } = answer.json(submission);
    const reason = issues.flatMap(({ message, severity }) => (severity === 'ERROR' ? [message] : [])).join(' ');
    return status === 'ACCEPTED' ? [] : [{ id, kind: 'refused', reason: reason || status }];
  });
}

/** A feed may wait for long, so it pays only for a backlog that single pushes would need many minutes for. */
export function listingsFeed(amazon: Amazon): BulkUpload {
  const { sellerId, marketplaceId } = amazon.settings;
  return {
    minSize: 2000,
    maxSize: 25_000,
    async submit(changes): Promise<string> {
      const created = await amazon.call('createDocument', {
        path: `${FEEDS}/documents`,
        json: { contentType: FEED_TYPE },
      });
      const { feedDocumentId, url } = created.json(z.object({ feedDocumentId: z.string(), url: address }));
      const messages = changes.map(({ listing, quantity }, index) => ({
        messageId: index + 1,
        sku: listing.id,
        operationType: 'PATCH',
        ...patchOf(quantity),
      }));
      const json = { header: { sellerId, version: '2.0' }, messages };
      await amazon.anonymous({ method: 'PUT', path: url, headers: { 'content-type': FEED_TYPE }, json, cost: {} });
      const feed = {
        feedType: 'JSON_LISTINGS_FEED',
        marketplaceIds: [marketplaceId],
        inputFeedDocumentId: feedDocumentId,
      };
      const answer = await amazon.call('createFeed', { path: `${FEEDS}/feeds`, json: feed });
      return answer.json(z.object({ feedId: z.string() })).feedId;
    },
    async hasEnded(id): Promise<boolean> {
      const answer = await amazon.call('getFeed', { path: `${FEEDS}/feeds/${encodeURIComponent(id)}` });
      const { processingStatus } = answer.json(z.object({ processingStatus: z.string() }));
      return ['DONE', 'CANCELLED', 'FATAL'].includes(processingStatus);
    },
  };
}

/** `replace` would wipe the handling time and the restock date. */
function patchOf(quantity: number): object {
  const value = [{ fulfillment_channel_code: 'DEFAULT', quantity }];
  return { productType: 'PRODUCT', patches: [{ op: 'merge', path: '/attributes/fulfillment_availability', value }] };
}
