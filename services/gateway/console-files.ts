import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { PACKAGE_ROOT } from '../../runtime/package';
import { Refusal } from './refusal';

const FOLDER = 'dist/services/gateway/console';
const FILE = /^[a-z-]+\.(html|css|svg|js)$/;
const TYPES: Readonly<Record<string, string>> = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.js': 'text/javascript',
};

/** The files hold no data, so they need no token. The page asks for one when the API does. */
export function serveConsole(app: FastifyInstance): void {
  app.get('/', (_request, reply) => send('index.html', reply));
  app.get<{ Params: { file: string } }>('/console/:file', (request, reply) => send(request.params.file, reply));
}

async function send(file: string, reply: FastifyReply): Promise<Buffer> {
  const path = join(PACKAGE_ROOT, FOLDER, file);
  const content = FILE.test(file) ? await readFile(path).catch(() => null) : null;
  if (!content) throw new Refusal(404, 'the console has no such file');
  reply.type(`${TYPES[extname(file)]}; charset=utf-8`);
  return content;
}
