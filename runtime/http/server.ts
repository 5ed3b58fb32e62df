import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { AggregatorRegistry } from 'prom-client';
import { messageOf, StocklineError } from '../errors';
import { bearsToken, namesLoopback } from './access';
import { QUERY_PATH, type QueryReply, type QueryRequest } from './query-client';
import type { Served } from './served';

const MAX_QUERY_BYTES = 2 ** 20;

export type Listen = Readonly<{ host: string; port: number; peerToken: string | null }>;

/** A process's one port: probes, metrics, queries from its peers, and whatever a service adds. */
export class HttpServer {
  /** Empty until the services have started. The port comes first, because they advertise it. */
  threads: readonly Served[] = [];
  private readonly server: Server;

  private constructor(private readonly peerToken: string | null) {
    this.server = createServer({ requestTimeout: 60_000, headersTimeout: 10_000 }, (request, response) => {
      this.route(request, response).catch((error) => reply(response, 500, `${messageOf(error)}\n`));
    });
  }

  static async listen({ host, port, peerToken }: Listen): Promise<HttpServer> {
    const http = new HttpServer(peerToken);
    await once(http.server.listen(port, host), 'listening').catch((cause) => {
      const message = `cannot listen on ${host}:${port} (${messageOf(cause)}); set STOCKLINE_HTTP to another address, or to port 0 for any free one`;
      throw new StocklineError('misconfigured', message, { cause });
    });
    return http;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { threads } = this;
    const path = request.url?.split('?', 1)[0];
    if (path === '/healthz') return reply(response, 200, 'ok\n');
    if (threads.length === 0) return reply(response, 503, 'starting\n');
    if (path === '/readyz') {
      const notReadyReasons = (await Promise.all(threads.map((thread) => thread.notReadyReasons()))).flat();
      return reply(response, notReadyReasons.length > 0 ? 503 : 200, `${notReadyReasons.join('\n') || 'ready'}\n`);
    }
    if (path === '/metrics') {
      const metrics = await Promise.all(threads.map((thread) => thread.metrics()));
      // Each series comes from one thread, so there is nothing to add up or to leave out.
      const registry = AggregatorRegistry.aggregate(
        metrics.map((own) => own.map((metric) => ({ ...metric, aggregator: 'first' }))),
      );
      return reply(response, 200, await registry.metrics(), registry.contentType);
    }
    if (path === QUERY_PATH) {
      const [status, body] = await this.query(request);
      return reply(response, status, JSON.stringify(body), 'application/json');
    }
    const serving = threads.find(({ serve }) => serve);
    if (serving?.serve) serving.serve(request, response);
    else reply(response, 404, 'this process serves /healthz, /readyz and /metrics\n');
  }

  private async query(request: IncomingMessage): Promise<[number, QueryReply]> {
    // Without a token the port is on loopback, where the only stranger is a web page, and a page sends its origin.
    const trusted =
      this.peerToken === null ? namesLoopback(request) && !request.headers.origin : bearsToken(request, this.peerToken);
    if (!trusted)
      return [401, { error: { code: 'misconfigured', message: "set STOCKLINE_PEER_TOKEN to the services' token" } }];
    if (request.method !== 'POST' || !(Number(request.headers['content-length']) <= MAX_QUERY_BYTES)) {
      return [400, { error: { code: 'usage', message: `a query is a POST of at most ${MAX_QUERY_BYTES} bytes` } }];
    }
    const query = (await json(request).catch(() => null)) as QueryRequest | null;
    if (!query) return [400, { error: { code: 'usage', message: 'a query is a JSON object' } }];
    const thread = this.threads.find(({ services }) => services.includes(query.service)) ?? this.threads[0];
    const answer = (await thread?.query(query)) ?? {};
    return [answer.error ? (answer.error.code === 'unavailable' ? 503 : 400) : 200, answer];
  }
}

function reply(response: ServerResponse, status: number, body: string, type = 'text/plain; charset=utf-8'): void {
  if (!response.headersSent) response.writeHead(status, { 'content-type': type, 'x-content-type-options': 'nosniff' });
  response.end(body);
}
