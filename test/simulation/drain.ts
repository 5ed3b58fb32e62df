import { type Lag, readLag } from '../../runtime/stages/catch-up';
import { allTopics } from '../../schemas/topics';
import { TIMEOUT_MS, type World } from './world';

/** Longer than a service sleeps when it is idle, so every timer that is due has been noticed. */
export const QUIET_MS = 1100;

/** Ends the seed at once. Its cause is among the findings. */
export class Failed extends Error {}

/** Lets time pass until the deployment has nothing left to do, or until `enough` holds. Returns the halts' reasons. */
export async function drain(world: World, enough = (_lags: Lag[]) => false): Promise<string[]> {
  const { clock, connection } = world;
  const deadline = clock.elapsed() + TIMEOUT_MS;
  const services = new Set(world.replicas.flatMap((replica) => replica.services.map(({ name }) => name)));
  const topics = allTopics([]).filter(({ reader }) => services.has(reader));
  for (let quietSince = Infinity; world.findings.length === 0; await clock.advance(QUIET_MS / 2)) {
    const lags = await readLag(connection.log, topics);
    const halts = lags.flatMap(({ halted }) => halted ?? []);
    for (const reason of halts) world.noteHalt(reason);
    if (world.unhealed === 0 && enough(lags)) return halts;
    const unfinished = [
      ...lags
        .filter(({ behind, busy, halted }) => behind > 0 || busy || halted)
        .map(({ topic, partition, behind, halted }) => `${topic}/${partition} is ${halted ?? `${behind} behind`}`),
      ...world.running.flatMap(({ name, notReadyReasons }) => notReadyReasons.map((why) => `${name} ${why}`)),
      ...(world.outside?.unfinished ?? []),
      ...(world.unhealed > 0 ? ['a process has not stopped'] : []),
    ];
    quietSince = unfinished.length > 0 ? Infinity : Math.min(quietSince, clock.elapsed());
    if (clock.elapsed() - quietSince >= QUIET_MS) return [];
    if (clock.elapsed() > deadline) world.report('drain', unfinished.join('; '));
  }
  throw new Failed();
}
