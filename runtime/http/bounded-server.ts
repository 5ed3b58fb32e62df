import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { ByteBudget } from './byte-budget';

export const PORT_LIMITS = {
  connections: 1000,
  /** The requests on one connection that have not been answered yet. */
  pipelinedRequests: 4,
  headersMs: 10_000,
  requestMs: 60_000,
  /** How long a client may take to read an answer. */
  answerMs: 60_000,
  /** The answers that clients have yet to read, together. */
  unreadBytes: 32 * 2 ** 20,
};

const MAX_HEADERS = 100;

/** A server on which no client can hold memory or a connection without limit, or keep another client out. */
export function boundedServer(listener: RequestListener, limits = PORT_LIMITS): Server {
  /** Each connection's unfinished answers. The connection whose last request is oldest comes first. */
  const connections = new Map<Socket, Set<ServerResponse>>();
  const server = createServer({
    headersTimeout: limits.headersMs,
    requestTimeout: limits.requestMs,
    connectionsCheckingInterval: limits.headersMs / 10,
  });
  server.maxHeadersCount = MAX_HEADERS;

  // Node's own `maxConnections` refuses the newest connection, which may be a health check.
  server.on('connection', (socket) => {
    if (connections.size >= limits.connections) closeOne(connections);
    connections.set(socket, new Set());
    socket.on('close', () => connections.delete(socket));
  });

  server.on('request', (request, response) => {
    const { socket } = request;
    const answers = connections.get(socket);
    connections.delete(socket);
    if (!answers || answers.size >= limits.pipelinedRequests) return void socket.destroy();
    connections.set(socket, answers.add(response));
    response.on('close', () => answers.delete(response));
    // A pipelined request waits until the answer before it has been sent, so a connection holds one answer at most.
    if (response.socket) listener(request, response);
    else response.once('socket', () => setImmediate(listener, request, response));
  });
  return server;
}

/** Closes the oldest connection that waits for its client, or the oldest of all if every one waits for us. */
function closeOne(connections: Map<Socket, Set<ServerResponse>>): void {
  let [chosen] = connections.keys();
  for (const [socket, [answer]] of connections) {
    if (answer?.req.complete && !answer.writableEnded) continue;
    chosen = socket;
    break;
  }
  if (chosen) connections.delete(chosen.destroy());
}

/** Returns a function that bounds the time and the memory that an answer takes once it is ready to be read. */
export function unreadAnswerLimit({ unreadBytes, answerMs } = PORT_LIMITS): (response: ServerResponse) => void {
  const budget = new ByteBudget(unreadBytes);
  return (response) =>
    response.once('prefinish', () => {
      const bytes = response.socket?.writableLength;
      if (!bytes) return;
      // A reset also frees what the kernel has buffered.
      const holder = { evict: () => response.socket?.resetAndDestroy() };
      const timer = setTimeout(holder.evict, answerMs).unref();
      budget.hold(holder, bytes);
      response.once('close', () => {
        clearTimeout(timer);
        budget.release(holder);
      });
    });
}
