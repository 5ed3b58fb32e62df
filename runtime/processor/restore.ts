import type { TopicPartition } from '../log/log';
import { requireTopic } from '../log/partitions';
import { Records } from '../log/record-batch';
import type { Processor } from '../service';
import type { StageEnvironment } from '../stages/stage';
import { isDamage } from '../store/cache-file';
import { cachePath } from '../store/cache-folder';
import { JournalWriter } from '../store/journal-writer';
import { Store } from '../store/store';
import { expiryTime } from '../time/clock';
import { journalTopic } from '../topic';
import { BOOKKEEPING, NO_PROGRESS, OWNER_KEY, ownerTable, type Progress, progressTable } from './bookkeeping';
import { checkInbox, type Resumption } from './inbox-check';
import { Journal } from './journal';
import { checkAgainstGroup } from './offset-metadata';
import type { Ownership } from './ownership';
import { Replay } from './replay';

export type Restored = Readonly<{ journal: Journal; progress: Progress; inboxes: readonly Resumption[] }>;

/**
 * Brings a claimed partition's store up to the end of its journal. It takes nothing on trust: not the file, the
 * journal, its end or the inboxes. Throws a `Halt` if going on would lose state or input.
 */
export async function restore<S>(
  env: StageEnvironment<S>,
  processor: Processor<S, unknown>,
  ownership: Ownership<S>,
  partition: number,
  signal: AbortSignal,
): Promise<Restored> {
  const at = { topic: journalTopic(env.service, 'fixed').name, partition };
  const { id } = await requireTopic(env.log, at.topic);
  const [{ start } = { start: 0 }] = await env.log.bounds([at]);
  const path = cachePath(env.dataDir, env.service, partition);
  const tables = [...BOOKKEEPING, ...processor.tables];
  const options = { path, journalId: id, journalStart: start, tables, cache: env.cache };
  const replayInto = (store: Store): Replay => {
    store.now = expiryTime(env.clock);
    return new Replay(env, store, at);
  };

  let replay = replayInto(await Store.open(options, env.clock, signal));
  try {
    let end = await replayToEnd(env, ownership, at, replay, signal);
    if (!replay.agreesWithFile) {
      replay.store.close({ discard: true });
      replay = replayInto(Store.create(options));
      end = await replayToEnd(env, ownership, at, replay, signal);
    }
    replay.checkHead(processor);
    await checkAgainstGroup(env, processor, { ...at, id }, replay.progress);
    const { store, progress = NO_PROGRESS } = replay;
    const inboxes: Resumption[] = [];
    for (const [priority, inbox] of processor.inboxes.entries()) {
      inboxes.push(await checkInbox(env, { inbox, priority, partition }, progress, store));
    }
    const journal = new Journal({ ...at, id, start, end }, store, progress.completeFrom, env.limits.minTrimBytes);
    return { journal, progress, inboxes };
  } catch (error) {
    replay.store.close({ discard: isDamage(error) });
    throw error;
  }
}

/**
 * Finds the journal's end by writing to it. A former leader may name an end that has since moved, but it cannot
 * acknowledge a write. The write names this writer, so that the next owner can fence it even if the claims are lost.
 */
async function replayToEnd<S>(
  { settingsReader: { formatLevel } }: StageEnvironment<S>,
  ownership: Ownership<S>,
  at: TopicPartition,
  replay: Replay,
  signal: AbortSignal,
): Promise<number> {
  const writer = new JournalWriter(formatLevel);
  if (formatLevel >= 2) writer.put(ownerTable, OWNER_KEY, ownership.id);
  const [{ table, value } = { table: progressTable.name, value: Buffer.of(formatLevel) }] = writer.finish();
  for (;;) {
    signal.throwIfAborted();
    const [offset = 0] = await ownership.writer.commit([{ ...at, records: new Records().add(table, value) }]);
    await replay.upTo(offset, signal);
    const lastOwner = replay.store.table(ownerTable).get(OWNER_KEY, 0);
    await replay.upTo(offset + 1, signal);
    if (lastOwner === undefined || !(await ownership.fenceIfUnclaimed(at.partition, lastOwner))) return offset + 1;
  }
}
