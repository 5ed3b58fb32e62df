import { notFound, unavailable } from '../../runtime/errors';
import { SET_ASIDE, type SetAsideRequest } from '../../runtime/processor/halts';
import { query } from '../../runtime/query';
import type { Connection } from '../../runtime/service';
import { type Lag, readLag } from '../../runtime/stages/catch-up';
import { sleep } from '../../runtime/time/clock';
import { INBOXES } from '../../schemas/topics';
import { recordAction } from '../actions/actions';
import { checkRequest, type Signature } from './operator';
import { describeHalted, readHalted } from './status';

const WAIT_MS = 60_000;
const POLL_MS = 100;

/** `haltedAgain` is the reason if the partition has since met another fault. */
export type SetAside = Readonly<{ service: string; partition: number; haltedAgain: string | null }>;

/**
 * Makes a halted partition write a dead letter in place of the message or timer that it failed at, and go on. The id
 * is in the reason for the halt. Returns once the partition has read what its inboxes held, or has halted again.
 */
export async function setAside(connection: Connection, id: string, signature: Signature): Promise<SetAside> {
  const { by, reason } = checkRequest({}, signature);
  const isOurs = (halt: string | null): boolean => halt?.includes(`set-aside ${id} `) ?? false;
  const halted = (await readHalted(connection)).find((candidate) => isOurs(candidate.reason));
  if (!halted) throw notFound(`no partition is halted at ${id}; see "stockline status"`);
  const { service, partition } = halted;
  const inboxes = INBOXES.filter(({ reader }) => reader === service);
  const ownLags = async (): Promise<Lag[]> =>
    (await readLag(connection.log, inboxes)).filter((lag) => lag.partition === partition);

  const before = await ownLags();
  const subject = `${service} partition ${partition}`;
  await recordAction(connection, { action: 'set_aside', subject, detail: halted.reason, by, reason });
  const request = { id, by, reason };
  await connection.queries.askPartition(query<SetAsideRequest, null>(service, SET_ASIDE), partition, request);
  const { clock } = connection;
  for (const deadline = clock.elapsed() + WAIT_MS; clock.elapsed() < deadline; await sleep(clock, POLL_MS)) {
    const lags = await ownLags();
    if (lags.some((lag) => isOurs(lag.halted))) continue;
    const haltedAgain = lags.find((lag) => lag.halted !== null)?.halted ?? null;
    if (haltedAgain)
      return { service, partition, haltedAgain: describeHalted({ service, partition, reason: haltedAgain }) };
    if (lags.every(({ end, behind }, index) => end - behind >= (before[index]?.end ?? 0))) {
      return { service, partition, haltedAgain };
    }
  }
  const problem = `${service} partition ${partition} has the request, but is still catching up; see "stockline status"`;
  throw unavailable(problem);
}
