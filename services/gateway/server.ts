import Fastify, { type FastifyInstance, type FastifyReply } from 'fastify';
import { ByteBudget } from '../../runtime/http/byte-budget';
import type { Guard } from './access';
import { asyncApi } from './asyncapi';
import { serveConsole } from './console-files';
import { MAX_DECISION_BYTES, MAX_QUEUED_MS, MAX_UPLOADING_BYTES } from './limits';
import { requests } from './metrics';
import { openApi } from './openapi';
import { Refusal, refusalOf } from './refusal';
import type { Gateway, Route } from './route';
import { ROUTES } from './routes';
import { Semaphore } from './semaphore';
import { readBody } from './upload';

const NO_BODY = Buffer.alloc(0);

/** With these, and with no CORS headers, another site can neither embed an answer nor read it. */
const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
};

export async function buildServer(gateway: Gateway, guard: Guard): Promise<FastifyInstance> {
  const refuse = (error: unknown, reply: FastifyReply): void => {
    const { status, body } = refusalOf(error);
    if (status === 500) gateway.logger.error({ err: error }, 'a request failed');
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    if (status === 429 || status === 503) reply.header('retry-after', 1);
    reply.code(status).headers(HEADERS).send(body);
  };
  const app = Fastify({
    exposeHeadRoutes: false,
    frameworkErrors: (error, _request, reply) => refuse(error, reply),
  });
  app.setErrorHandler((error, _request, reply) => refuse(error, reply));
  // Routes read their own bodies: a signature covers the raw bytes, and nesting is checked before anything is parsed.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));
  app.addHook('onRequest', (request, reply, done) => {
    reply.headers(HEADERS);
    done(request.is404 ? new Refusal(404, 'there is no such operation; /openapi.json lists them') : undefined);
  });
  // A string that waits for a slow reader would be held twice: in the heap, and as bytes.
  app.addHook('onSend', async (_request, _reply, body) => (typeof body === 'string' ? Buffer.from(body) : body));

  // Anyone can start a webhook's upload, so those must not take the room of uploads that have a token.
  const [webhookUploads, apiUploads] = [new ByteBudget(MAX_UPLOADING_BYTES), new ByteBudget(MAX_UPLOADING_BYTES)];
  for (const route of ROUTES)
    addRoute(app, route, gateway, guard, route.access === 'open' ? webhookUploads : apiUploads);
  addDescription(app, '/openapi.json', () => openApi(ROUTES));
  addDescription(app, '/asyncapi.json', asyncApi);
  serveConsole(app);
  await app.ready();
  return app;
}

function addRoute(app: FastifyInstance, route: Route, gateway: Gateway, guard: Guard, uploads: ByteBudget): void {
  const { method, atOnce = Infinity, maxBodyBytes = MAX_DECISION_BYTES } = route;
  const calls = new Semaphore(atOnce, MAX_QUEUED_MS);
  app.route({
    method,
    url: route.path.replace(/\{(\w+)\}/g, ':$1'),
    onRequest: async (request) => guard.check(request.raw, route.access, route.takesFile),
    onResponse: async (_request, reply) => requests.inc({ operation: route.id, status: reply.statusCode }),
    async handler(request, reply) {
      const body = method === 'POST' && !route.takesFile ? await readBody(request.raw, maxBodyBytes, uploads) : NO_BODY;
      return calls.run(() => route.handle({ gateway, request, reply: reply.code(route.status), body }));
    },
  });
}

/** Anyone may ask for it, so it is made only once. */
function addDescription(app: FastifyInstance, path: string, describe: () => object): void {
  let json: Buffer | undefined;
  app.get(path, async (_request, reply) => {
    json ??= Buffer.from(JSON.stringify(describe()));
    reply.type('application/json; charset=utf-8');
    return json;
  });
}
