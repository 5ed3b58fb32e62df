import type { Outside } from '../audit/checks/outside';
import { Lists } from '../audit/collections';
import { asParts } from '../audit/traffic/kit-orders';
import { newSecret, serve } from '../support/marketplace';

const CHANNEL = 'web';

/** Takes the connector service's webhooks for one channel, and keeps what it is given. */
export async function startMarketplace() {
  const outside: Outside = { channels: [CHANNEL], listings: new Map(), refunds: new Lists(), startedLast: false };
  const versions = new Map<string, number>();
  const { url, close } = await serve(({ headers }, body) => {
    const { type, data } = JSON.parse(body);
    if (type === 'order.rejected') {
      for (const { sku, quantity } of asParts(data)) {
        outside.refunds.add(`${CHANNEL}/${data.orderId} ${sku}`, { id: headers['webhook-id'], quantity });
      }
    }
    for (const { sku, available, version } of type === 'stock.updated' ? data.figures : []) {
      // A process that was stopped in the middle of a call finishes it when it wakes.
      if (version < versions.get(sku)) continue;
      versions.set(sku, version);
      outside.listings.set(`${CHANNEL} ${sku}`, available);
    }
    return [200, {}];
  });
  const variables = {
    STOCKLINE_WEBHOOK_URL_WEB: url,
    STOCKLINE_WEBHOOK_SECRET: newSecret(),
    STOCKLINE_WEBHOOK_REQUESTS_PER_SECOND: '1000',
    STOCKLINE_WEBHOOK_CONCURRENCY: '16',
  };
  return { outside, variables, close };
}
