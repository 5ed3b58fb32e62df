import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Logger, pino } from 'pino';
import type { Variables } from '../runtime/hosting/variables';
import { httpQueryClient } from '../runtime/http/query-client';
import type { Log } from '../runtime/log/log';
import type { Connection } from '../runtime/service';
import { CheckedClock } from '../runtime/time/checked-clock';
import { systemClock } from '../runtime/time/clock';
import { openWire } from '../runtime/wire';
import { type Machine, readEnvironment } from './environment';

export type OpenConnection = Connection & Readonly<{ clock: CheckedClock; machine: Machine; close(): Promise<void> }>;

/** A person is waiting for a command, so it gives up on the brokers sooner than a service does. */
const COMMAND_TIMEOUT_MS = 10_000;

/** Reaches the deployment that the environment names: Kafka if there are brokers, and otherwise the embedded log. */
export async function connect(
  variables: Variables = process.env,
  logger: Logger = pino({ level: 'silent' }),
  timeoutMs?: number,
): Promise<OpenConnection> {
  const machine = readEnvironment(variables);
  const { prefix, registryUrl, output } = machine;
  const clock = new CheckedClock(systemClock);
  let log: Log;
  if (machine.usesKafka) {
    const { kafkaOptionsFrom, openKafkaLog } = await import('../runtime/log/kafka/index.js');
    const replication = machine.replication ?? undefined;
    log = openKafkaLog({ ...kafkaOptionsFrom(variables), replication, prefix, logger, timeoutMs });
  } else {
    const { openEmbeddedLog } = await import('../runtime/log/embedded/index.js');
    log = openEmbeddedLog({ file: embeddedLogFile(machine), prefix, clock });
  }
  const wire = openWire({ registryUrl, output, prefix, auth: machine.registryAuth });
  const queries = httpQueryClient({ log, clock }, machine.peerToken);
  const close = (): Promise<void> => {
    clock.stop();
    return log.close();
  };
  return { log, wire, clock, logger, queries, machine, close };
}

/** Whether there may be a deployment. Connecting where there is none would create an embedded log. */
export function namesDeployment(): boolean {
  const machine = readEnvironment(process.env);
  return machine.usesKafka || existsSync(embeddedLogFile(machine));
}

function embeddedLogFile({ dataDir }: Machine): string {
  return join(dataDir, 'log.sqlite');
}

/** Runs one command's work on a connection, and closes it whatever happens. */
export async function withConnection<T>(
  work: (connection: OpenConnection) => Promise<T>,
  variables: Variables = process.env,
): Promise<T> {
  const connection = await connect(variables, undefined, COMMAND_TIMEOUT_MS);
  try {
    return await work(connection);
  } finally {
    await connection.close();
  }
}
