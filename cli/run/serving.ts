import { isMainThread } from 'node:worker_threads';
import { destination, type Logger, pino } from 'pino';
import { collectDefaultMetrics } from 'prom-client';
import type { OpenConnection } from '../../client/connect';
import { misconfigured } from '../../runtime/errors';
import type { Variables } from '../../runtime/hosting/variables';
import { type Served, served } from '../../runtime/http/served';
import { onceAvailable } from '../../runtime/time/backoff';
import { loadServices, startHost } from '../../services/hosting';

export type ServingOptions = Readonly<{
  services: readonly string[];
  variables: Variables;
  address: string;
  cacheBytes: number;
  standbyReplicas: number;
  acceptLostInput?: boolean;
}>;

/** Starts one thread's services. */
export async function startServing(
  connection: OpenConnection,
  { services: names, cacheBytes, standbyReplicas, ...options }: ServingOptions,
  onFailure: (error: unknown) => void,
): Promise<Served> {
  const services = await loadServices(names);
  const { log, clock, logger } = connection;
  const { dataDir, usesKafka } = connection.machine;
  await startOnceAvailable(connection, () => clock.start({ log, logger, brokers: usesKafka }));
  const host = await startOnceAvailable(connection, () =>
    startHost({ ...options, connection, services, dataDir, onFailure, limits: { cacheBytes, standbyReplicas } }),
  );
  if (isMainThread)
    collectDefaultMetrics({ register: host.registry, prefix: 'stockline_', eventLoopMonitoringPrecision: 500 });
  const calls = served(host);
  const notReadyReasons = async (): Promise<string[]> =>
    (await calls.notReadyReasons()).concat(clock.notReadyReason ?? []);
  return { ...calls, notReadyReasons };
}

/** A service that starts during an outage waits for it to end. */
export function startOnceAvailable<T>({ clock, logger }: OpenConnection, start: () => Promise<T>): Promise<T> {
  return onceAvailable(clock, start, {
    onOutage: ({ message }) => logger.warn({ reason: message }, 'cannot start yet; trying again'),
  });
}

export function openLogger({ STOCKLINE_LOG_LEVEL: level }: Variables): Logger {
  const levels = [...Object.keys(pino.levels.values), 'silent'];
  if (level && !levels.includes(level)) {
    throw misconfigured(`STOCKLINE_LOG_LEVEL must be one of ${levels.join(', ')}`);
  }
  const formatters = { level: (label: string): object => ({ level: label }) };
  // Writing at once keeps the lines of two threads whole, and loses none at an exit.
  return pino(
    { level: level || 'info', timestamp: pino.stdTimeFunctions.isoTime, formatters },
    destination({ dest: 1, sync: true }),
  );
}
