import { createHmac } from 'node:crypto';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { Deployment, type DeploymentOptions } from '../support/deployment';

export const TOKENS = { STOCKLINE_READ_TOKEN: 'r'.repeat(32), STOCKLINE_WRITE_TOKEN: 'w'.repeat(32) };
export const SHOP_SECRET = 'a shop, and its secret';

export const sign = (body: string, secret = SHOP_SECRET) => createHmac('sha256', secret).update(body).digest('base64');
export const ago = (minutes: number) => new Date(Date.now() - minutes * 60_000).toISOString();
export const count = (sku, quantity, more = {}) => ({
  topic: 'stock.snapshots',
  value: { sku, warehouse: 'w1', quantity, countedAt: ago(600), ...more },
});

/** Calls one gateway. Unlike `fetch`, it sends whatever headers it is given, and adds none. */
export class Api {
  constructor(readonly url: string) {}

  call(path: string, { method = 'GET', headers = {}, body = undefined } = {}) {
    return new Promise<{ status: number; headers; body }>((resolve, reject) => {
      const call = request(this.url, { path, method, headers, agent: false }, async (response) => {
        const content = await text(response);
        const isJson = response.headers['content-type']?.startsWith('application/json');
        resolve({
          status: response.statusCode,
          headers: response.headers,
          body: isJson ? JSON.parse(content) : content,
        });
      });
      call.on('error', reject).end(body);
    });
  }

  get(path: string, query = {}, headers = {}) {
    return this.call(`${path}?${new URLSearchParams(query)}`, { headers });
  }

  post(path: string, value: unknown, headers = {}) {
    const body = typeof value === 'string' || Buffer.isBuffer(value) ? value : JSON.stringify(value);
    return this.call(path, { method: 'POST', body, headers: { 'content-type': 'application/json', ...headers } });
  }

  shopify(topic: string, value: unknown, secret = SHOP_SECRET) {
    const body = typeof value === 'string' ? value : JSON.stringify(value);
    return this.post('/v1/webhooks/shopify/web', body, {
      'x-shopify-topic': topic,
      'x-shopify-hmac-sha256': sign(body, secret),
    });
  }
}

/** Every service in one process on the embedded log. */
export async function startGateway(options: Partial<DeploymentOptions> = {}) {
  const deployment = await Deployment.create({ log: 'embedded', ...options });
  const running = await deployment.run();
  const send = async (...events) => {
    await deployment.send(events);
    await deployment.settle();
  };
  return { deployment, running, api: new Api(running.url), send };
}

/** A warehouse with 30 stocked SKUs, and a complete snapshot that names only one of them. */
export async function holdSnapshot(send, snapshotId: string, warehouse: string) {
  await send(...Array.from({ length: 30 }, (_, index) => count(`${warehouse}-${index}`, 5, { warehouse })));
  const end = { snapshotId, warehouse, countedAt: ago(1) };
  await send(count(`${warehouse}-0`, 5, end), { topic: 'stock.snapshot-ends', value: { ...end, rows: 1 } });
}

/** Yields each server-sent event's fields, including the first, which has only an id. */
export async function* eventsOf(response: Response) {
  let rest = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const blocks = (rest + chunk).split('\n\n');
    rest = blocks.pop();
    for (const block of blocks) {
      const [, id, data] = /^id: (\S+)(?:\ndata: (.*))?$/.exec(block) ?? [];
      if (id) yield { id, data: data && JSON.parse(data) };
    }
  }
}
