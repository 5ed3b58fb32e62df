import type { IncomingMessage } from 'node:http';
import { readEnvironment } from '../../client/environment';
import { misconfigured } from '../../runtime/errors';
import type { Variables } from '../../runtime/hosting/variables';
import { bearsToken, isLoopback, namesLoopback } from '../../runtime/http/access';
import { Refusal } from './refusal';

/** `open` is for what holds no data, and for webhooks, whose signatures are checked with their bodies. */
export type Access = 'open' | 'read' | 'write';
export type Tokens = Readonly<{ read: string; write: string }>;

const NAMES = { read: 'STOCKLINE_READ_TOKEN', write: 'STOCKLINE_WRITE_TOKEN' } as const;
const BOTH = `${NAMES.read} and ${NAMES.write}`;
const TOKEN = /^[!-~]{16,1000}$/;
const PROXY_HEADERS = ['forwarded', 'via', 'x-forwarded-for', 'x-forwarded-host', 'x-real-ip'];

/** Null if there are none, which only loopback allows. */
export function readTokens(variables: Variables): Tokens | null {
  const [read, write] = [variables[NAMES.read], variables[NAMES.write]];
  const { http, peerToken } = readEnvironment(variables);

  if (!read && !write) {
    if (isLoopback(http.host)) return null;
    throw misconfigured(`${http.host} can be reached from other machines, so the gateway needs ${BOTH}`);
  }
  if (!read || !write) throw misconfigured(`${BOTH} must be set together`);
  if (!TOKEN.test(read) || !TOKEN.test(write)) {
    throw misconfigured(`${BOTH} must each be 16 to 1000 ASCII characters with no spaces; try "openssl rand -hex 32"`);
  }
  if (new Set([read, write, peerToken]).size < 3)
    throw misconfigured(`${BOTH} must differ, also from STOCKLINE_PEER_TOKEN`);
  return { read, write };
}

/** Decides from the headers alone, so a stranger's body is never kept. */
export function checkAccess(request: IncomingMessage, access: Access, tokens: Tokens | null): void {
  if (access === 'open') return;
  const site = request.headers['sec-fetch-site'] ?? 'none';
  if (site !== 'none' && site !== 'same-origin') throw otherSite();
  if (tokens) checkToken(request, access, tokens);
  else checkLocal(request);
  // A page may post a form or plain text to any address without asking, but not JSON.
  if (access === 'write' && !/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
    throw new Refusal(415, 'send JSON, with the header "Content-Type: application/json"');
  }
}

function checkToken(request: IncomingMessage, access: keyof Tokens, tokens: Tokens): void {
  if (bearsToken(request, tokens[access])) return;
  const known = bearsToken(request, tokens[access === 'read' ? 'write' : 'read']);
  throw new Refusal(known ? 403 : 401, `send the ${access} token, as "Authorization: Bearer <token>"`);
}

function checkLocal(request: IncomingMessage): void {
  const { headers } = request;
  // A tunnel that was opened for webhooks would otherwise open the whole API.
  if (!namesLoopback(request) || PROXY_HEADERS.some((name) => name in headers)) {
    throw new Refusal(403, `use the address localhost; for another name or a proxy, the gateway needs ${BOTH}`);
  }
  if (headers.origin !== undefined && headers.origin !== `http://${headers.host}`) throw otherSite();
}

function otherSite(): Refusal {
  return new Refusal(403, "another site's pages may not use this API");
}
