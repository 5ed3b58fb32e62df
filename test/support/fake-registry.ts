import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A schema registry that only serves schemas by id, and can be made to fail in the ways that real ones do. */
export async function startFakeRegistry() {
  const entries: object[] = [];
  const server = createServer((request, response) => {
    registry.requests.push({ path: request.url, authorization: request.headers.authorization });
    if (registry.trouble) return registry.trouble(response);
    const entry = entries[Number.parseInt(request.url?.split('/').at(-1), 10) - 1];
    response.writeHead(entry ? 200 : 404, { 'content-type': 'application/vnd.schemaregistry.v1+json' });
    response.end(JSON.stringify(entry ?? { error_code: 40403, message: 'Schema not found' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const registry = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/registry`,
    requests: [] as { path?: string; authorization?: string }[],
    trouble: null as ((response: ServerResponse) => unknown) | null,
    /** Returns the schema's id. */
    add: (schema: unknown, more = {}) => entries.push({ schema: JSON.stringify(schema), ...more }),
    close() {
      server.closeAllConnections();
      return once(server.close(), 'close');
    },
  };
  return registry;
}
