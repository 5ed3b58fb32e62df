import { hostname } from 'node:os';
import { type Logger, pino } from 'pino';
import { collectDefaultMetrics } from 'prom-client';
import { apply } from '../client/apply';
import { connect, type OpenConnection } from '../client/connect';
import type { Machine, Variables } from '../client/environment';
import { readSettingsFile } from '../client/settings';
import { sleep } from '../runtime/clock';
import { hasCode, StocklineError } from '../runtime/errors';
import type { Host } from '../runtime/host';
import { isLoopback } from '../runtime/http/access';
import { HttpServer } from '../runtime/http/server';
import { readPublished } from '../runtime/settings-feed';
import { backOffMs, DEFAULT_LIMITS } from '../runtime/stage';
import type { Settings } from '../schemas/settings';
import { loadServices, SERVICE_NAMES, startHost } from './hosting';

export type ProcessOptions = Readonly<{
  /** With none, it runs them all. */
  services: readonly string[];
  variables: Variables;
  acceptLostInput?: boolean;
  signal: AbortSignal;
  onStarted?(address: string): void;
}>;

/** Runs services until the signal aborts, and then hands their partitions over. Rejects if one of them fails. */
export async function runProcess(options: ProcessOptions): Promise<void> {
  const { variables, signal } = options;
  const everything = options.services.length === 0;
  const services = await loadServices(everything ? SERVICE_NAMES : options.services);
  const logger = openLogger(variables);
  const connection = await connect(variables, logger);
  const { machine } = connection;
  checkMachine(machine, everything);
  const http = await HttpServer.listen<Settings>({ ...machine.http, peerToken: machine.peerToken });
  const address = variables.STOCKLINE_ADVERTISE || `${reachableAt(machine.http.host)}:${http.port}`;

  let onFailure = (_error: unknown): void => {};
  const ended = new Promise<void>((resolve, reject) => {
    onFailure = reject;
    if (signal.aborted) resolve();
    signal.addEventListener('abort', () => resolve());
  });
  const starting = untilAvailable(connection, signal, async () => {
    if (everything) await applyIfNeeded(connection);
    return startHost({
      connection,
      services,
      variables,
      address,
      onFailure,
      dataDir: machine.dataDir,
      acceptLostInput: options.acceptLostInput,
      limits: { cacheBytes: cacheBytes(variables) },
    });
  });
  const host = await Promise.race([starting, ended]);
  if (host) {
    collectDefaultMetrics({ register: host.registry, prefix: 'stockline_', eventLoopMonitoringPrecision: 500 });
    http.host = host;
    logger.info({ services: services.map(({ name }) => name), address }, 'started');
    options.onStarted?.(address);
    await ended;
    await host.stop();
  }
  http.close();
  await connection.close();
  logger.info('stopped');
}

function openLogger({ STOCKLINE_LOG_LEVEL: level }: Variables): Logger {
  const levels = [...Object.keys(pino.levels.values), 'silent'];
  if (level && !levels.includes(level)) {
    throw new StocklineError('misconfigured', `STOCKLINE_LOG_LEVEL must be one of ${levels.join(', ')}`);
  }
  return pino({
    level: level || 'info',
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
  });
}

function cacheBytes({ STOCKLINE_CACHE_MB: megabytes }: Variables): number {
  if (!megabytes) return DEFAULT_LIMITS.cacheBytes;
  if (/^[1-9]\d{0,3}$/.test(megabytes) && Number(megabytes) <= 3000) return Number(megabytes) * 2 ** 20;
  throw new StocklineError('misconfigured', 'STOCKLINE_CACHE_MB must be a whole number from 1 to 3000');
}

function checkMachine({ usesKafka, http, peerToken }: Machine, everything: boolean): void {
  if (!everything && !usesKafka) {
    const advice = 'set KAFKA_BOOTSTRAP_SERVERS, or use a plain "stockline run" for them all on the embedded log';
    throw new StocklineError('misconfigured', `running services by name needs brokers; ${advice}`);
  }
  if (!isLoopback(http.host) && peerToken === null) {
    const advice = 'set STOCKLINE_PEER_TOKEN to one secret that all services and commands share';
    throw new StocklineError('misconfigured', `${http.host} can be reached from other machines; ${advice}`);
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
  const changes = await apply(connection, settings, { partitions });
  if (changes.length > 0) connection.logger.info({ changes: changes.length }, 'applied the settings');
}

async function untilAvailable(
  { clock, logger }: OpenConnection,
  signal: AbortSignal,
  start: () => Promise<Host<Settings>>,
): Promise<Host<Settings> | undefined> {
  for (let failures = 1; !signal.aborted; failures++) {
    try {
      return await start();
    } catch (error) {
      if (!hasCode(error, 'unavailable')) throw error;
      logger.warn({ reason: error.message }, 'cannot start yet; trying again');
      await sleep(clock, backOffMs(failures), signal);
    }
  }
  return undefined;
}
