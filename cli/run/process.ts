import { availableParallelism, hostname } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { apply } from '../../client/admin/apply';
import { readSettingsFile } from '../../client/admin/settings';
import { refuseObjections, reviewSettings } from '../../client/admin/settings-review';
import { connect, type OpenConnection } from '../../client/connect';
import { countFrom, type Machine } from '../../client/environment';
import { misconfigured } from '../../runtime/errors';
import type { Variables } from '../../runtime/hosting/variables';
import { isLoopback } from '../../runtime/http/access';
import type { Served } from '../../runtime/http/served';
import { HttpServer } from '../../runtime/http/server';
import { readPublished } from '../../runtime/settings/published-settings';
import { DEFAULT_LIMITS } from '../../runtime/stages/stage';
import { checkServiceNames, SERVICE_NAMES } from '../../services/hosting';
import { quitSecondThread, SECOND_THREAD_SERVICES, startSecondThread } from './second-thread';
import { openLogger, type ServingOptions, startOnceAvailable, startServing } from './serving';

/** The second thread's services have few rows to keep. */
const SECOND_THREAD_CACHE_SHARE = 1 / 8;

const MAX_CACHE_MB = 3000;
const MAX_STANDBYS = 4;

export type ProcessOptions = Readonly<{
  /** With none, it runs them all. */
  services: readonly string[];
  variables: Variables;
  acceptLostInput?: boolean;
  signal: AbortSignal;
}>;

/** Runs services until the signal aborts, and then hands their partitions over. Rejects if one of them fails. */
export async function runProcess({ services, variables, acceptLostInput, signal }: ProcessOptions): Promise<void> {
  checkServiceNames(services);
  // Rows outlive one collection and no more. V8 would take them for long-lived, and make them all in the old heap.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // So few survive that waking other threads to move them costs more than it saves.
  setFlagsFromString('--no-parallel-scavenge');
  // The heap is small and buffers come and go quickly, so V8 would otherwise make a full collection several times a second.
  setFlagsFromString('--heap-growing-percent=200');
  const logger = openLogger(variables);
  const connection = await connect(variables, logger);
  const { machine } = connection;
  checkMachine(machine, services.length === 0);
  const http = await HttpServer.listen({ ...machine.http, peerToken: machine.peerToken });
  const address = variables.STOCKLINE_ADVERTISE || `${reachableAt(machine.http.host)}:${http.port}`;

  let onFailure = (_error: unknown): void => {};
  const failed = new Promise<never>((_, reject) => {
    onFailure = reject;
  });
  const stopped = new Promise<void>((resolve) => {
    if (signal.aborted) resolve();
    signal.addEventListener('abort', () => resolve());
  });
  const options = {
    services,
    variables,
    address: address + http.queries.basePath,
    acceptLostInput,
    cacheBytes: cacheBytes(variables),
    standbyReplicas: countFrom(variables, 'STOCKLINE_STANDBYS', MAX_STANDBYS, 0) ?? DEFAULT_LIMITS.standbyReplicas,
  };
  try {
    const threads = await Promise.race([startThreads(connection, options, onFailure), stopped, failed]);
    if (!threads) return;
    http.threads = threads;
    logger.info({ services: threads.flatMap((thread) => thread.services), address }, 'started');
    await Promise.race([stopped, failed]);
    // A stage or a thread that fails now would never say that it has stopped.
    await Promise.race([Promise.all(threads.map((thread) => thread.stop())), failed]);
  } finally {
    await quitSecondThread();
  }
  http.close();
  await connection.close();
  logger.info('stopped');
}

/** A process that runs everything uses a second core. Named services are scaled by adding processes. */
async function startThreads(
  connection: OpenConnection,
  options: ServingOptions,
  onFailure: (error: unknown) => void,
): Promise<Served[]> {
  if (options.services.length > 0) return [await startServing(connection, options, onFailure)];
  await startOnceAvailable(connection, () => applyIfNeeded(connection));
  if (availableParallelism() < 2)
    return [await startServing(connection, { ...options, services: SERVICE_NAMES }, onFailure)];
  const lent = options.cacheBytes * SECOND_THREAD_CACHE_SHARE;
  const second = startSecondThread({ ...options, services: SECOND_THREAD_SERVICES, cacheBytes: lent }, onFailure);
  const services = SERVICE_NAMES.filter((name) => !SECOND_THREAD_SERVICES.includes(name));
  const first = await startServing(
    connection,
    { ...options, services, cacheBytes: options.cacheBytes - lent },
    onFailure,
  );
  return [first, second];
}

function cacheBytes(variables: Variables): number {
  const megabytes = countFrom(variables, 'STOCKLINE_CACHE_MB', MAX_CACHE_MB);
  return megabytes === null ? DEFAULT_LIMITS.cacheBytes : megabytes * 2 ** 20;
}

function checkMachine({ usesKafka, http, peerToken }: Machine, everything: boolean): void {
  if (!everything && !usesKafka) {
    const advice = 'set KAFKA_BOOTSTRAP_SERVERS, or use a plain "stockline run" for them all on the embedded log';
    throw misconfigured(`running services by name needs brokers; ${advice}`);
  }
  if (!isLoopback(http.host) && peerToken === null) {
    const advice = 'set STOCKLINE_PEER_TOKEN to one secret that all services and commands share';
    throw misconfigured(`${http.host} can be reached from other machines; ${advice}`);
  }
}

function reachableAt(host: string): string {
  if (host === '0.0.0.0' || host === '::') return hostname();
  return host.includes(':') ? `[${host}]` : host;
}

/** With no file, only missing topics are made, so a restart reverts nothing that `apply` has published. */
async function applyIfNeeded(connection: OpenConnection): Promise<void> {
  const { configFile, partitions, usesKafka } = connection.machine;
  const settings = await readSettingsFile(configFile);
  if (settings === null && usesKafka && (await readPublished(connection))) return;
  refuseObjections(await reviewSettings(connection, settings));
  const changes = await apply(connection, settings, { partitions });
  if (changes.length > 0) connection.logger.info({ changes: changes.length }, 'applied the settings');
}
