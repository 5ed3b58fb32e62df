import { readConnectorStatus } from '../../connectors/engine/status';
import { connectorName } from '../../connectors/kit/state';
import type { Connection } from '../../runtime/service';
import { sleep } from '../../runtime/time/clock';
import { isRunning } from '../running';

const LONGEST_WAIT_MS = 30_000;
const CHECK_MS = 500;

/** Whether the channel's connector has taken in its open orders. One that runs is given time, as it may just have got its login. */
export async function awaitFirstPull(connection: Connection, channel: string): Promise<boolean> {
  for (let waited = 0; ; waited += CHECK_MS) {
    if ((await readConnectorStatus(connection, channel))?.lastPullAt) return true;
    if (waited >= LONGEST_WAIT_MS || !(await isRunning(connection, connectorName(channel)))) return false;
    await sleep(connection.clock, CHECK_MS);
  }
}
