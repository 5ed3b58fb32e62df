import { isMainThread, type MessagePort, parentPort, Worker, workerData } from 'node:worker_threads';
import { connect } from '../../client/connect';
import { messageOf } from '../../runtime/errors';
import type { Calls, Served } from '../../runtime/http/served';
import { openLogger, type ServingOptions, startServing } from './serving';

/** The bulk path and the history. They are about half of the work, and no order or increment waits on them. */
export const SECOND_THREAD_SERVICES: readonly string[] = ['snapshots', 'skus', 'changelog'];

type Request = Readonly<{ id: number; call: keyof Calls; argument?: unknown }>;
type Reply = Readonly<{ id: number; result?: unknown; failure?: string }>;

/** Runs some services in another thread of this process, behind the same port. */
export function startSecondThread(options: ServingOptions, onFailure: (error: unknown) => void): Served {
  // A copy of the variables, because `process.env` cannot be sent to a thread.
  const worker = new Worker(__filename, { workerData: { ...options, variables: { ...options.variables } } });
  const waiting = new Map<number, (reply: Reply) => void>();
  let calls = 0;
  worker.on('error', onFailure).on('message', (reply: Reply) => {
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
  });
  const send = <R>(call: keyof Calls, argument?: unknown): Promise<R> =>
    new Promise((resolve, reject) => {
      const id = ++calls;
      waiting.set(id, ({ result, failure }) =>
        failure === undefined ? resolve(result as R) : reject(new Error(failure)),
      );
      worker.postMessage({ id, call, argument } satisfies Request);
    });
  return {
    services: options.services,
    troubles: () => send('troubles'),
    metrics: () => send('metrics'),
    query: (request) => send('query', request),
    stop: () => send('stop'),
  };
}

async function serveParent(parent: MessagePort, options: ServingOptions): Promise<void> {
  const connection = await connect(options.variables, openLogger(options.variables));
  const calls = await startServing(connection, options, (error) =>
    // An uncaught error ends the thread, and reaches its parent.
    process.nextTick(() => {
      throw error;
    }),
  );
  parent.on('message', async ({ id, call, argument }: Request) => {
    try {
      const result = await calls[call](argument as never);
      if (call === 'stop') await connection.close();
      parent.postMessage({ id, result } satisfies Reply);
    } catch (error) {
      parent.postMessage({ id, failure: messageOf(error) } satisfies Reply);
    }
  });
}

if (!isMainThread && parentPort && require.main === module) void serveParent(parentPort, workerData);
