import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';

export const newSecret = () => `whsec_${randomBytes(32).toString('base64')}`;

/** Serves `answer(request, body) => [status, body?, headers?]` on a free local port. */
export async function serve(answer) {
  const server = createServer(async (request, response) => {
    try {
      const [status, body = '', headers = {}] = await answer(request, await text(request));
      response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}

/** What goes wrong with successive requests, round and round. */
const FAULTS = [null, 'throttle', null, null, 'fail', null, null, 'lose the answer', null, null, null];

/**
 * A marketplace that throttles, fails, acts and then drops the connection, and refuses the rows in `refusing`. It takes
 * signed webhooks at /webhook, and has an API of its own at /stock and /refunds.
 */
export async function startMarketplace() {
  const shop = {
    secret: newSecret(),
    listings: new Map(),
    refusing: new Set(),
    /** Order ids, by idempotency key. */
    refunds: new Map(),
    faults: new Set(),
    /** What a connector must never do. */
    offences: [],
  };
  const inFlight = new Set();
  let requests = 0;

  async function setStock(figures) {
    for (const { sku } of figures) {
      if (inFlight.has(sku)) shop.offences.push(`two pushes of ${sku} at once`);
      inFlight.add(sku);
    }
    await delay(5 + (requests % 4) * 10);
    const refused = [];
    for (const { sku, available, version } of figures) {
      inFlight.delete(sku);
      if (version < (shop.listings.get(sku)?.version ?? 0)) shop.offences.push(`${sku} went back to ${version}`);
      if (shop.refusing.has(sku)) refused.push(sku);
      else shop.listings.set(sku, { available, version });
    }
    if (refused.length > 0) shop.faults.add('refuse');
    return refused;
  }

  async function act({ url, headers }, body) {
    if (url === '/stock')
      return { errors: (await setStock(JSON.parse(body))).map((sku) => ({ sku, message: 'ended' })) };
    if (url === '/refunds') return void shop.refunds.set(JSON.parse(body).idempotencyKey, JSON.parse(body).orderId);
    const { type, data } = new Webhook(shop.secret).verify(body, headers);
    if (type === 'stock.updated')
      return { refused: (await setStock(data.figures)).map((sku) => ({ sku, reason: 'ended' })) };
    if (type === 'order.rejected') shop.refunds.set(headers['webhook-id'], data.orderId);
    return 'OK';
  }

  const server = await serve(async (request, body) => {
    const fault = FAULTS[requests++ % FAULTS.length];
    if (fault) shop.faults.add(fault);
    if (fault === 'throttle') return [429, '', { 'retry-after': '1' }];
    if (fault === 'fail') return [500];
    const answer = await act(request, body);
    if (fault) throw new Error(fault);
    return [200, answer];
  });
  return { ...shop, ...server };
}
