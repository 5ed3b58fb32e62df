import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { AggregatorRegistry, Registry } from 'prom-client';
import { messageOf, misconfigured } from '../errors';
import { boundedServer, unreadAnswerLimit } from './bounded-server';
import { PeerQueries } from './peer-queries';
import { QUERY_PATH } from './query-client';
import type { Served } from './served';

export type Listen = Readonly<{ host: string; port: number; peerToken: string | null }>;

/** A process's one port: probes, metrics, queries from its peers, and whatever a service adds. */
export class HttpServer {
  /** Empty until the services have started. The port comes first, because they advertise it. */
  threads: readonly Served[] = [];
  private readonly server: Server;
  private readonly limitUnread = unreadAnswerLimit();
  /** Scrapes that overlap share one measurement, so a flood of them does not reach the brokers. */
  private scrape: Promise<Buffer> | null = null;

  private constructor(readonly queries: PeerQueries) {
    this.server = boundedServer((request, response) => {
      this.route(request, response).catch((error) => reply(response, 500, `${messageOf(error)}\n`));
    });
  }

  static async listen({ host, port, peerToken }: Listen): Promise<HttpServer> {
    const http = new HttpServer(new PeerQueries(peerToken));
    await once(http.server.listen(port, host), 'listening').catch((cause) => {
      const message = `cannot listen on ${host}:${port} (${messageOf(cause)}); set STOCKLINE_HTTP to another address, or to port 0 for any free one`;
      throw misconfigured(message, { cause });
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
    if (path?.endsWith(QUERY_PATH)) {
      const [status, body] = await this.queries.answer(request, threads);
      return reply(response, status, JSON.stringify(body), 'application/json');
    }
    this.limitUnread(response);
    const api = threads.find((thread) => thread.api)?.api;
    if (path === '/readyz') {
      const reasons = (await Promise.all(threads.map((thread) => thread.notReadyReasons()))).flat();
      if (reasons.length === 0) return reply(response, 200, 'ready\n');
      return reply(response, 503, `${api?.whyNotMonitor(request) ? 'not ready' : reasons.join('\n')}\n`);
    }
    if (path === '/metrics') {
      const refusal = api?.whyNotMonitor(request);
      if (refusal) return reply(response, 401, `${refusal}\n`);
      this.scrape ??= metricsOf(threads).finally(() => {
        this.scrape = null;
      });
      return reply(response, 200, await this.scrape, Registry.PROMETHEUS_CONTENT_TYPE);
    }
    if (api) api.serve(request, response);
    else reply(response, 404, 'this process serves /healthz, /readyz and /metrics\n');
  }
}

async function metricsOf(threads: readonly Served[]): Promise<Buffer> {
  const metrics = await Promise.all(threads.map((thread) => thread.metrics()));
  // Each series comes from one thread, so there is nothing to add up or to leave out.
  const registry = AggregatorRegistry.aggregate(
    metrics.map((own) => own.map((metric) => ({ ...metric, aggregator: 'first' }))),
  );
  return Buffer.from(await registry.metrics());
}

function reply(
  response: ServerResponse,
  status: number,
  body: string | Buffer,
  type = 'text/plain; charset=utf-8',
): void {
  if (!response.headersSent) response.writeHead(status, { 'content-type': type, 'x-content-type-options': 'nosniff' });
  response.end(body);
}
