import type { IncomingMessage } from 'node:http';
import { readEnvironment } from '../../client/environment';
import { misconfigured } from '../../runtime/errors';
import type { Variables } from '../../runtime/hosting/variables';
import { bearsToken, isLoopback } from '../../runtime/http/access';
import { Refusal } from './refusal';
import { takesWebhooks } from './webhooks/secrets';

/** `open` is for what holds no data, and for webhooks, whose signatures are checked with their bodies. */
export type Access = 'open' | 'read' | 'write';
type Tokens = Readonly<{ read: string; write: string }>;

export const FILE_TYPE = 'application/octet-stream';

const NAMES = { read: 'STOCKLINE_READ_TOKEN', write: 'STOCKLINE_WRITE_TOKEN' } as const;
const BOTH = `${NAMES.read} and ${NAMES.write}`;
const TOKEN = /^[!-~]{16,1000}$/;
const PROXY_HEADERS = ['forwarded', 'via', 'x-forwarded-for', 'x-forwarded-host', 'x-real-ip'];

/**
 * Decides who may do what, from the headers alone, so a stranger's body is never kept.
 *
 * Shops reach a port that takes webhooks through a proxy, and a proxy can look exactly like a local program. So such a
 * port trusts nobody for being local.
 */
export class Guard {
  private readonly tokens: Tokens | null;
  private readonly takesWebhooks: boolean;

  constructor(variables: Variables) {
    this.tokens = readTokens(variables);
    this.takesWebhooks = takesWebhooks(variables);
  }

  /** Why nobody can use the API, or null if somebody can. */
  get whyClosed(): string | null {
    if (this.tokens || !this.takesWebhooks) return null;
    return `this gateway takes webhooks, so its API, console and metrics are closed until ${BOTH} are set`;
  }

  check(request: IncomingMessage, access: Access, takesFile = false): void {
    if (access === 'open') return;
    if (this.whyClosed) throw new Refusal(403, this.whyClosed);
    const site = request.headers['sec-fetch-site'] ?? 'none';
    if (site !== 'none' && site !== 'same-origin') throw otherSite();
    if (this.tokens) checkToken(request, access, this.tokens);
    else checkLocal(request);
    // A page may post a form or plain text to any address without asking, but neither of these.
    const [what, type] = takesFile ? ['the file', FILE_TYPE] : ['JSON', 'application/json'];
    if (access === 'write' && request.headers['content-type']?.split(';')[0]?.trim().toLowerCase() !== type) {
      throw new Refusal(415, `send ${what}, with the header "Content-Type: ${type}"`);
    }
  }

  whyNotMonitor(request: IncomingMessage): string | null {
    if (!this.takesWebhooks || (this.tokens && bearsToken(request, this.tokens.read))) return null;
    return this.whyClosed ?? askFor('read');
  }
}

/** Null if there are none, which only loopback allows. */
function readTokens(variables: Variables): Tokens | null {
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

function checkToken(request: IncomingMessage, access: keyof Tokens, tokens: Tokens): void {
  if (bearsToken(request, tokens[access])) return;
  const known = bearsToken(request, tokens[access === 'read' ? 'write' : 'read']);
  throw new Refusal(known ? 403 : 401, askFor(access));
}

function askFor(access: keyof Tokens): string {
  return `send the ${access} token, as "Authorization: Bearer <token>"`;
}

function checkLocal({ headers, httpVersion }: IncomingMessage): void {
  // A page may have its own domain name pointed at loopback, to get round the browser's same-origin rule.
  const namesLoopback = isLoopback((headers.host ?? '').replace(/:\d+$/, ''));
  // A plain `proxy_pass` in nginx adds no header, but speaks HTTP/1.0.
  const proxied = httpVersion === '1.0' || PROXY_HEADERS.some((name) => name in headers);
  if (!namesLoopback || proxied) {
    const advice = `for another name or a proxy, the gateway needs ${BOTH}`;
    throw new Refusal(403, `use HTTP/1.1 and the address localhost; ${advice}`);
  }
  if (headers.origin !== undefined && headers.origin !== `http://${headers.host}`) throw otherSite();
}

function otherSite(): Refusal {
  return new Refusal(403, "another site's pages may not use this API");
}
