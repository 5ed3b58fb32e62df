import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

/**
 * A small schema registry that can be made to fail in the ways that real ones do. A version has its schema's id for
 * its number, and counts as soft-deleted.
 */
export async function startFakeRegistry() {
  const entries: { schema: string; subject?: string; guid?: string }[] = [];
  const missing = (error_code: number) => [404, { error_code, message: 'Not found' }];
  const found = (entry, code: number) => (entry ? [200, { ...entry, id: entries.indexOf(entry) + 1 }] : missing(code));

  function answer(method: string, url: string, body: string) {
    const [kind, name, rest, version] = url.split(/[/?]/).slice(2);
    if (registry.forbidden && url.endsWith(registry.forbidden)) return [403, { error_code: 40301, message: 'Denied' }];
    if (kind === 'config') return missing(40408);
    if (name === 'types') return [200, ['AVRO']];
    if (name === 'ids') return found(entries[Number(rest) - 1], 40403);
    if (name === 'guids')
      return found(
        entries.find(({ guid }) => guid === rest),
        40403,
      );
    const versions = entries.filter(({ subject }) => subject === name);
    if (version === 'latest') return found(versions.at(-1), 40401);
    if (method === 'GET') return found(url.endsWith('?deleted=true') && entries[Number(version) - 1], 40402);
    const { schema } = JSON.parse(body);
    if (rest === 'versions') return [200, { id: entries.push({ schema, subject: name }) }];
    return found(
      versions.find((entry) => entry.schema === schema),
      40403,
    );
  }

  const server = createServer(async (request, response) => {
    registry.requests.push({ path: request.url, authorization: request.headers.authorization });
    if (registry.fault) return registry.fault(response);
    const [status, reply] = answer(request.method, request.url, await text(request));
    response.writeHead(Number(status), { 'content-type': 'application/vnd.schemaregistry.v1+json' });
    response.end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const registry = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/registry`,
    requests: [] as { path?: string; authorization?: string }[],
    fault: null as ((response: ServerResponse) => unknown) | null,
    /** The end of a path that is answered with 403. */
    forbidden: null as string | null,
    /** Returns the schema's id. */
    add: (schema: unknown, more = {}) => entries.push({ schema: JSON.stringify(schema), ...more }),
    empty: () => entries.splice(0),
    close() {
      server.closeAllConnections();
      return once(server.close(), 'close');
    },
  };
  return registry;
}
