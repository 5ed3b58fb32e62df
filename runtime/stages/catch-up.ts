import type { CommittedOffset, Log, LogAccess, TopicPartition } from '../log/log';
import { sleep } from '../time/clock';
import { groupOf, missingTopic, type TopicBase } from '../topic';
import { haltReason } from './halt';

/** Starts the metadata of a processor's committed offset while it has timers that are due, or output still to send. */
export const BUSY = 'busy';

const FIRST_POLL_MS = 10;
const LAST_POLL_MS = 250;
/** More stages than the longest chain of messages that one input can start. */
const MAX_ROUNDS = 16;

/** How far a topic's reader has got in one partition. */
export type Lag = TopicPartition &
  Readonly<{
    service: string;
    end: number;
    behind: number;
    busy: boolean;
    /** Why the partition waits for an operator, and the way out. */
    halted: string | null;
  }>;

/** Progress is read before the ends, so no lag anywhere means that nothing is in flight either. */
export async function readLag(log: Log, topics: readonly TopicBase[]): Promise<Lag[]> {
  const known = await log.describe(topics.map(({ name }) => name));
  const targets = topics.flatMap(({ name, reader }) => {
    const info = known.get(name);
    if (!info) throw missingTopic(name);
    if (reader === null) return [];
    return Array.from({ length: info.partitions }, (_, partition) => ({ topic: name, partition, service: reader }));
  });
  const progress = await readProgress(log, targets);
  const bounds = await log.bounds(targets);
  return targets.map((target, index) => {
    const end = bounds[index]?.end ?? 0;
    return lagAt({ ...target, end }, progress.get(target));
  });
}

/**
 * Waits until all that the first stage's topics hold now has been applied, then does the same for each later stage.
 * It waits for a halted partition too, unless `canDoWithout` says that nothing in it concerns the caller.
 */
export async function catchUpInOrder(
  source: LogAccess,
  stages: readonly (readonly TopicBase[])[],
  signal: AbortSignal,
  canDoWithout: (halted: Lag, stage: number) => boolean = () => false,
): Promise<void> {
  for (const [stage, topics] of stages.entries()) {
    const unfinished = (lag: Lag): boolean => lag.behind > 0 && !(lag.halted !== null && canDoWithout(lag, stage));
    await waitFor(source, await readLag(source.log, topics), unfinished, signal);
  }
}

/** Waits until all input that is in the log now has had all of its effects, even while more keeps coming. */
export async function catchUp(
  source: LogAccess,
  topics: readonly TopicBase[],
  signal: AbortSignal,
  onWaiting?: (unfinished: readonly Lag[]) => void,
): Promise<void> {
  const unfinished = (lag: Lag): boolean => lag.behind > 0 || lag.busy || lag.halted !== null;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const lags = await readLag(source.log, topics);
    if (!lags.some(unfinished)) return;
    await waitFor(source, lags, unfinished, signal, onWaiting);
  }
}

async function waitFor(
  { log, clock }: LogAccess,
  lags: readonly Lag[],
  unfinished: (lag: Lag) => boolean,
  signal: AbortSignal,
  onWaiting?: (unfinished: readonly Lag[]) => void,
): Promise<void> {
  let waiting = lags.filter(unfinished);
  for (let pollMs = FIRST_POLL_MS; waiting.length > 0; pollMs = Math.min(pollMs * 1.5, LAST_POLL_MS)) {
    onWaiting?.(waiting);
    // Only an operator can end a wait for a halted partition.
    await sleep(clock, pollMs, signal, waiting.some(({ halted }) => halted === null) ? 'work' : 'poll');
    signal.throwIfAborted();
    if (pollMs === LAST_POLL_MS) waiting = await withinLog(log, waiting);
    const progress = await readProgress(log, waiting);
    waiting = waiting.map((lag) => lagAt(lag, progress.get(lag))).filter(unfinished);
  }
}

/** A partition that was truncated or recreated during a wait may never reach its former end. */
async function withinLog(log: Log, lags: readonly Lag[]): Promise<Lag[]> {
  const bounds = await log.bounds(lags);
  return lags.map((lag, index) => ({ ...lag, end: Math.min(lag.end, bounds[index]?.end ?? 0) }));
}

type Target = TopicPartition & Readonly<{ service: string }>;

async function readProgress(log: Log, targets: readonly Target[]): Promise<Map<Target, CommittedOffset | null>> {
  const progress = new Map<Target, CommittedOffset | null>();
  const services = [...new Set(targets.map(({ service }) => service))];
  await Promise.all(
    services.map(async (service) => {
      const own = targets.filter((target) => target.service === service);
      const offsets = await log.committedOffsets(groupOf(service), own);
      for (const [index, target] of own.entries()) progress.set(target, offsets[index] ?? null);
    }),
  );
  return progress;
}

function lagAt(target: Target & Readonly<{ end: number }>, committed: CommittedOffset | null | undefined): Lag {
  const { offset = 0, metadata = '' } = committed ?? {};
  const behind = Math.max(0, target.end - offset);
  return { ...target, behind, busy: metadata.startsWith(BUSY), halted: haltReason(metadata) };
}
