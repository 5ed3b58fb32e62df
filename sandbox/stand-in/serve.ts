import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Shop } from './shop';
import { apiOf, type StandIn } from './stand-in';

export type Served = Readonly<{ url: string; close(): void }>;

/** Serves a stand-in on a free port of the loopback address. */
export async function serveStandIn(standIn: StandIn, shop: Shop): Promise<Served> {
  const api = apiOf(standIn, shop);
  const server = createServer(async (request, response) => {
    const headers = Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, String(value)]));
    const body = await text(request).catch(() => '');
    const answer = await api({
      method: request.method ?? '',
      url: new URL(request.url ?? '', url),
      headers,
      body: body || null,
    });
    response.writeHead(answer.status, answer.headers).end(answer.body);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, close: () => server.close().closeAllConnections() };
}
