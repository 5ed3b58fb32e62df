import { setTimeout as delay } from 'node:timers/promises';
import { isMainThread, type MessagePort, parentPort, Worker, workerData } from 'node:worker_threads';
import { connect, type OpenConnection } from '../../client/connect';
import { messageOf } from '../../runtime/errors';
import type { Calls, Served } from '../../runtime/http/served';
import { openLogger, type ServingOptions, startServing } from './serving';

/** The bulk path, the history and the index. They are about half of the work, and no order or increment waits on them. */
export const SECOND_THREAD_SERVICES: readonly string[] = ['snapshots', 'skus', 'changelog', 'search'];

/** How long an exit waits for the thread to finish what it is doing. */
const QUIT_TIMEOUT_MS = 5000;

type Request = Readonly<{ id: number; call: keyof Calls; argument?: unknown }>;
type Reply = Readonly<{ id: number; result?: unknown; failure?: string }>;

/** A process has one second thread at most. */
let running: Readonly<{ worker: Worker; exited: Promise<unknown> }> | null = null;

/** Call it before the process exits. Node aborts if it has to end a thread that is inside a call to SQLite. */
export async function quitSecondThread(): Promise<void> {
  if (!running) return;
  running.worker.postMessage('quit');
  await Promise.race([running.exited, delay(QUIT_TIMEOUT_MS, null, { ref: false })]);
}

/** Runs some services in another thread of this process, behind the same port. */
export function startSecondThread(options: ServingOptions, onFailure: (error: unknown) => void): Served {
  // A copy of the variables, because `process.env` cannot be sent to a thread.
  const worker = new Worker(__filename, { workerData: { ...options, variables: { ...options.variables } } });
  running = { worker, exited: new Promise((resolve) => worker.once('exit', resolve)) };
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
    notReadyReasons: () => send('notReadyReasons'),
    metrics: () => send('metrics'),
    query: (request) => send('query', request),
    stop: () => send('stop'),
  };
}

async function startHere(options: ServingOptions): Promise<Readonly<{ connection: OpenConnection; calls: Calls }>> {
  const connection = await connect(options.variables, openLogger(options.variables));
  return { connection, calls: await startServing(connection, options, failThread) };
}

/** An uncaught error ends the thread, and reaches its parent. */
function failThread(error: unknown): void {
  process.nextTick(() => {
    throw error;
  });
}

function serveParent(parent: MessagePort, options: ServingOptions): void {
  const started = startHere(options);
  started.catch(failThread);
  // It listens from the first, because the start may be waiting for a broker when the process ends.
  parent.on('message', async (request: Request | 'quit') => {
    // In a thread, this ends only the thread.
    if (request === 'quit') process.exit();
    const { id, call, argument } = request;
    try {
      const { connection, calls } = await started;
      const result = await calls[call](argument as never);
      if (call === 'stop') await connection.close();
      parent.postMessage({ id, result } satisfies Reply);
    } catch (error) {
      parent.postMessage({ id, failure: messageOf(error) } satisfies Reply);
    }
  });
}

if (!isMainThread && parentPort && require.main === module) serveParent(parentPort, workerData);
