import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/** Gives an unsigned token to any client that has the secret, by OAuth's client credentials grant. */
export async function startTokenServer(secret: string) {
  const server = createServer(async (request, response) => {
    const form = new URLSearchParams(await text(request));
    const [sub, given] = atob(request.headers.authorization.slice('Basic '.length)).split(':').map(decodeURIComponent);
    if (tokenServer.down) return response.writeHead(503).end();
    if (given !== secret || form.get('grant_type') !== 'client_credentials') {
      return response.writeHead(401).end(JSON.stringify({ error: 'invalid_client', error_description: given }));
    }
    const { lifetimeSeconds } = tokenServer;
    const claims = {
      sub,
      scope: form.get('scope'),
      exp: Date.now() / 1000 + lifetimeSeconds,
      jti: ++tokenServer.issued,
    };
    const parts = [{ alg: 'none' }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'));
    response.end(JSON.stringify({ access_token: `${parts.join('.')}.`, expires_in: lifetimeSeconds }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const tokenServer = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/token`,
    lifetimeSeconds: 3600,
    issued: 0,
    down: false,
    close() {
      server.closeAllConnections();
      return once(server.close(), 'close');
    },
  };
  return tokenServer;
}
