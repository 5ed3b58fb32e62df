import { destination, type Logger, pino } from 'pino';
import { connect } from '../../client/connect';
import type { Variables } from '../../runtime/hosting/variables';
import { attachConnector, type Connector } from './connector';
import type { ConnectorOptions } from './options';

export type Surroundings = Readonly<{
  /** Where Stockline is, in the variables that its command reads. The default is `process.env`. */
  variables?: Variables;
  /** The default writes JSON lines to standard error. */
  logger?: Logger;
}>;

/** Connects to Stockline, and keeps one channel up to date until it is stopped. */
export async function startConnector(options: ConnectorOptions, surroundings: Surroundings = {}): Promise<Connector> {
  const connection = await connect(surroundings.variables, surroundings.logger ?? pino(destination(2)));
  const connector = await attachConnector(connection, options).catch(async (error) => {
    await connection.close();
    throw error;
  });
  let stopped: Promise<void> | undefined;
  return {
    ready: () => connector.ready(),
    notReadyReason: () => connector.notReadyReason(),
    pending: () => connector.pending(),
    stop: () => (stopped ??= connector.stop().finally(() => connection.close())),
  };
}
