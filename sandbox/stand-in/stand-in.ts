import type { Marketplace } from '../../connectors/marketplace/marketplace';
import type { HttpRequest, HttpResponse } from '../../connectors/marketplace/transport';
import type { Shop, Traits } from './shop';

/** One marketplace's API, as a thin layer over a `Shop`. */
export interface StandIn {
  readonly marketplace: Marketplace;
  readonly traits: Traits;
  /** The connector's settings. They must send every request, the login's too, to this address. */
  settings(url: string): Record<string, unknown>;
  /** By the keys of `marketplace.secrets`. They must let the connector log in with no person. */
  secrets(shop: Shop): Record<string, string>;
  /** A handler that throws has met a request that the real API would not take, which fails the test. */
  serve(shop: Shop): Handler;
}

export type Handler = (request: HttpRequest) => Reply | Promise<Reply>;

/** The status is 200 unless given. The `date` header is added, by the shop's clock. */
export type Reply = Readonly<{
  status?: number;
  headers?: Readonly<Record<string, string>>;
  json?: unknown;
  body?: string | Buffer;
}>;

/** Puts the stand-in's API in front of a shop. */
export function apiOf(standIn: StandIn, shop: Shop): (request: HttpRequest) => Promise<HttpResponse> {
  const handle = standIn.serve(shop);
  return async (request) => {
    let reply: Reply;
    try {
      reply = await handle(request);
    } catch (error) {
      shop.violations.push(`${request.method} ${request.url.pathname}: ${error}`);
      reply = { status: 400, body: String(error) };
    }
    const { status = 200, json, body = JSON.stringify(json) ?? '' } = reply;
    const type: Record<string, string> = json === undefined ? {} : { 'content-type': 'application/json' };
    const headers = { date: new Date(shop.now()).toUTCString(), ...type, ...reply.headers };
    return { status, headers, body: Buffer.from(body) };
  };
}
