import { randomUUID } from 'node:crypto';
import { StocklineError } from '../../errors';
import type { Clock } from '../../time/clock';
import type { Log, Membership, TopicInfo, Write, Writer } from '../log';
import { BatchStore } from './batch-store';
import { Cleaner } from './cleaner';
import { CommitQueue } from './commit-queue';
import { openDatabase } from './database';
import { Followers } from './followers';
import { GroupLocks } from './group-locks';
import { Groups } from './groups';
import { TopicStore } from './topic-store';

export type EmbeddedLogOptions = Readonly<{
  /** Null keeps the log in memory, where it is deterministic, sets no timers and never expires a record. */
  file: string | null;
  prefix: string;
  clock: Clock;
}>;

/** A log in one SQLite file. Any process may append and read; each group lives in one process. */
export function openEmbeddedLog({ file, prefix, clock }: EmbeddedLogOptions): Log {
  const database = openDatabase(file);
  const queue = new CommitQueue(database, clock);
  // Random ids keep state that was cached from a deleted file from being taken for a new file's.
  const topics = new TopicStore(database, prefix, (name) => (file === null ? name : randomUUID()));
  const batches = new BatchStore(database);
  const followers = new Followers(database, topics, batches, clock);
  const locks = file === null ? null : new GroupLocks(file);
  const groups = new Groups(database, prefix, topics, queue, locks);
  const cleaner = file === null ? null : new Cleaner(database, topics, batches, queue, clock);
  const selectEpoch = database.prepare<[string], number>('SELECT epoch FROM writers WHERE id = ?').pluck();
  const raiseEpoch = database
    .prepare<[string], number>(
      'INSERT INTO writers VALUES (?, 0) ON CONFLICT DO UPDATE SET epoch = epoch + 1 RETURNING epoch',
    )
    .pluck();

  async function append(writes: readonly Write[], check?: () => void): Promise<number[]> {
    const targets = writes.map((write) => ({ id: topics.idOf(write), records: write.records }));
    const offsets = await queue.commit(() => {
      check?.();
      return targets.map(({ id, records }) => batches.append(id, records, clock.now()));
    });
    for (const { id, records } of targets) if (records.count > 0) followers.notify(id);
    return offsets;
  }

  async function openWriter(id: string): Promise<Writer> {
    const epoch = await queue.commit(() => raiseEpoch.get(prefix + id));
    const checkEpoch = (): void => {
      if (selectEpoch.get(prefix + id) === epoch) return;
      throw new StocklineError('fenced', `a newer writer has taken over ${prefix}${id}`);
    };
    return { commit: (writes) => append(writes, checkEpoch) };
  }

  return {
    append: async (writes) => void (await append(writes)),
    openWriter,
    follow: (from, onReady) => followers.follow(from, onReady),
    bounds: async (partitions) => partitions.map((at) => batches.bounds(topics.idOf(at))),
    members: async (group) => groups.members(group),
    committedOffsets: async (group, partitions) => partitions.map((at) => groups.committedOffset(group, at)),
    ensureTopics: (specs, { dryRun }) => queue.commit(() => specs.flatMap((spec) => topics.ensure(spec, dryRun))),

    async describe(names): Promise<Map<string, TopicInfo>> {
      const found = names.flatMap((name) => topics.find(name) ?? []);
      return new Map(found.map(({ name, id, partitions }) => [name, { id, partitions }]));
    },

    async trim(before): Promise<void> {
      const targets = before.map((at) => ({ ...at, id: topics.idOf(at) }));
      const past = targets.find(({ id, offset }) => offset > batches.bounds(id).end);
      if (past) {
        throw new StocklineError('out_of_range', `${past.topic}/${past.partition} has no offset ${past.offset}`);
      }
      await queue.commit(() => targets.map(({ id, offset }) => batches.trim(id, offset)));
    },

    join(spec): Membership {
      const membership = groups.join(spec);
      cleaner?.start();
      return membership;
    },

    async close(): Promise<void> {
      await groups.leaveAll();
      await cleaner?.stop();
      followers.close();
      queue.flush();
      database.close();
      locks?.releaseAll();
    },
  };
}
