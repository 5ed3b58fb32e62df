import type { Processor } from '../service';
import type { StageEnvironment } from '../stages/stage';
import { NO_PROGRESS, OWNER_KEY, ownerTable, type Progress } from './bookkeeping';
import { ClosedCopier } from './closed-copier';
import { Halt } from './faults';
import { checkInbox, type Resumption } from './inbox-check';
import { Journal } from './journal';
import { checkAgainstGroup } from './offset-metadata';
import type { Ownership } from './ownership';
import type { PartitionCache } from './partition-cache';
import type { Replay } from './replay';

export type Restored = Readonly<{ journal: Journal; progress: Progress; inboxes: readonly Resumption[] }>;

/**
 * Brings a claimed partition's store up to the end of its journal. It takes nothing on trust: not the file, a
 * standby's work, the journal, its end or the inboxes. Throws a `Halt` if going on would lose state or input.
 */
export async function restore<S>(
  env: StageEnvironment<S>,
  processor: Processor<S, unknown>,
  ownership: Ownership<S>,
  cache: PartitionCache<S>,
  signal: AbortSignal,
): Promise<Restored> {
  const { partition } = cache.journal;
  let replay = await cache.open(signal);
  const at = { ...cache.journal, ...cache.found };
  try {
    let end = await replayToEnd(ownership, cache, replay, signal);
    // A standby cannot be sure of the closed topic's end, so what it has missed there may yet be found.
    if (!replay.agreesWithFile || (replay.isResumed && replay.missingClosed)) {
      replay = cache.rebuild();
      end = await replayToEnd(ownership, cache, replay, signal);
    }
    replay.checkHead(processor);
    await checkAgainstGroup(env, processor, at, replay.progress);
    const { store, progress = NO_PROGRESS } = replay;
    const inboxes: Resumption[] = [];
    for (const [priority, inbox] of processor.inboxes.entries()) {
      inboxes.push(await checkInbox(env, { inbox, priority, partition }, progress, store));
    }
    const closed = store.closesRows ? await ClosedCopier.open(env, cache.closed, at.id, replay.closedCopies) : null;
    if (closed?.isHarmed) env.logger.warn(cache.closed, 'this topic has lost records; copying them to it again');
    const journal = new Journal({ ...at, end }, store, closed, progress.completeFrom, env.limits.minTrimBytes);
    return { journal, progress, inboxes };
  } catch (error) {
    // A later owner moves the group's offsets and trims the inboxes, which would look like a loss. It has fenced us too.
    if (error instanceof Halt) await ownership.signJournal(partition);
    throw error;
  }
}

/** A former leader may name an end that has since moved, but it cannot acknowledge a write. So a write finds the end. */
async function replayToEnd<S>(
  ownership: Ownership<S>,
  cache: PartitionCache<S>,
  replay: Replay,
  signal: AbortSignal,
): Promise<number> {
  const { partition } = cache.journal;
  await cache.readClosed(replay, signal, () => ownership.findEnd(cache.closed));
  for (;;) {
    signal.throwIfAborted();
    const offset = await ownership.signJournal(partition);
    await replay.upTo(offset, signal);
    const lastOwner = replay.store.table(ownerTable).get(OWNER_KEY, 0);
    await replay.upTo(offset + 1, signal);
    if (lastOwner === undefined || !(await ownership.fenceIfUnclaimed(partition, lastOwner))) return offset + 1;
  }
}
