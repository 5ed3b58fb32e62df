import Fastify, { type FastifyInstance, type FastifyReply } from 'fastify';
import { checkAccess, type Tokens } from './access';
import { asyncApi } from './asyncapi';
import { MAX_BODY_BYTES } from './body-limits';
import { serveConsole } from './console-files';
import { requests } from './metrics';
import { openApi } from './openapi';
import { Refusal, refusalOf } from './refusal';
import type { Gateway, Route } from './route';
import { ROUTES } from './routes';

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

export async function buildServer(gateway: Gateway, tokens: Tokens | null): Promise<FastifyInstance> {
  const refuse = (error: unknown, reply: FastifyReply): void => {
    const { status, body } = refusalOf(error);
    if (status === 500) gateway.logger.error({ err: error }, 'a request failed');
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    if (status === 429 || status === 503) reply.header('retry-after', 1);
    reply.code(status).headers(HEADERS).send(body);
  };
  const app = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    exposeHeadRoutes: false,
    frameworkErrors: (error, _request, reply) => refuse(error, reply),
  });
  app.setErrorHandler((error, _request, reply) => refuse(error, reply));
  // A signature covers the raw bytes, and nesting is checked before anything is parsed.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  app.addHook('onRequest', (request, reply, done) => {
    reply.headers(HEADERS);
    done(request.is404 ? new Refusal(404, 'there is no such operation; /openapi.json lists them') : undefined);
  });

  for (const route of ROUTES) addRoute(app, route, gateway, tokens);
  app.get('/openapi.json', async () => openApi(ROUTES));
  app.get('/asyncapi.json', async () => asyncApi());
  serveConsole(app);
  await app.ready();
  return app;
}

function addRoute(app: FastifyInstance, route: Route, gateway: Gateway, tokens: Tokens | null): void {
  app.route<{ Body: Buffer | undefined }>({
    method: route.method,
    url: route.path.replace(/\{(\w+)\}/g, ':$1'),
    onRequest: async (request) => checkAccess(request.raw, route.access, tokens),
    onResponse: async (_request, reply) => requests.inc({ operation: route.id, status: reply.statusCode }),
    handler: async (request, reply) =>
      route.handle({ gateway, request, reply: reply.code(route.status), body: request.body ?? NO_BODY }),
  });
}
