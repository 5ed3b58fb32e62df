import type { Statement } from 'better-sqlite3';
import { StocklineError } from '../../errors';
import type { Clock } from '../../time/clock';
import type { Cursor, LogPosition, Page } from '../log';
import type { BatchStore } from './batch-store';
import type { Database } from './database';
import type { TopicStore } from './topic-store';

/** Polling for other processes' appends is quickest just after one, and slows to the longest wait when they stop. */
const SHORTEST_POLL_MS = 2;
const LONGEST_POLL_MS = 50;
const POLL_GROWTH = 1.2;

type Follower = { readonly partition: number; readonly onReady: () => void; offset: number; ready: boolean };

/** The open cursors of one process. A cursor holds no records: it reads the file when it is asked. */
export class Followers {
  private readonly byPartition = new Map<number, Set<Follower>>();
  private readonly selectVersion: Statement<[], number>;
  private readonly selectEnds: Statement<[], [id: number, end: number]>;
  private version: number | undefined;
  private cancelPoll: (() => void) | null = null;

  constructor(
    private readonly database: Database,
    private readonly topics: TopicStore,
    private readonly batches: BatchStore,
    private readonly clock: Clock,
  ) {
    this.selectVersion = database.prepare<[], number>('PRAGMA data_version').pluck();
    this.selectEnds = database.prepare<[], [number, number]>('SELECT id, end FROM partitions').raw();
  }

  follow(from: LogPosition, onReady: () => void): Cursor {
    let partition: number;
    try {
      partition = this.topics.idOf(from);
    } catch (error) {
      return failingCursor(error, onReady);
    }
    const follower = { partition, onReady, offset: from.offset, ready: false };
    const peers = this.byPartition.get(partition) ?? new Set();
    this.byPartition.set(partition, peers.add(follower));
    this.wake(follower);
    if (!this.database.memory && !this.cancelPoll) this.pollAfter(SHORTEST_POLL_MS);
    return {
      take: () => (follower.ready && peers.has(follower) ? this.take(follower, from) : null),
      close: () => {
        if (peers.delete(follower) && peers.size === 0) this.byPartition.delete(partition);
      },
    };
  }

  notify(partition: number): void {
    for (const follower of this.byPartition.get(partition) ?? []) this.wake(follower);
  }

  close(): void {
    this.cancelPoll?.();
    for (const peers of this.byPartition.values()) peers.clear();
    this.byPartition.clear();
  }

  private take(follower: Follower, { topic, partition }: LogPosition): Page | null {
    const { offset } = follower;
    const page = this.batches.read(follower.partition, offset);
    // Read second, so that a trim by another process between the two reads cannot pass for a gap.
    const { start, end } = this.batches.bounds(follower.partition);
    if (offset < start || offset > end) {
      const holds = `which holds offsets ${start} to ${end}`;
      throw new StocklineError('out_of_range', `offset ${offset} is not in ${topic}/${partition}, ${holds}`);
    }
    follower.offset = page.next;
    follower.ready = false;
    if (page.next < end) this.wake(follower);
    return page.next > offset ? page : null;
  }

  private wake(follower: Follower): void {
    follower.ready = true;
    // Never at once, because the caller may be in the middle of `follow`, `take` or `append`.
    void Promise.resolve().then(() => {
      if (follower.ready && this.byPartition.get(follower.partition)?.has(follower)) follower.onReady();
    });
  }

  private pollAfter(waitMs: number): void {
    this.cancelPoll = this.clock.schedule(() => this.poll(waitMs), Math.round(waitMs), 'poll');
  }

  private poll(waitedMs: number): void {
    this.cancelPoll = null;
    if (this.byPartition.size === 0) return;
    const before = this.version;
    this.version = this.selectVersion.get();
    const changed = this.version !== before;
    for (const [partition, end] of changed ? this.selectEnds.all() : []) {
      for (const follower of this.byPartition.get(partition) ?? []) if (follower.offset < end) this.wake(follower);
    }
    this.pollAfter(changed ? SHORTEST_POLL_MS : Math.min(waitedMs * POLL_GROWTH, LONGEST_POLL_MS));
  }
}

function failingCursor(error: unknown, onReady: () => void): Cursor {
  let open = true;
  void Promise.resolve().then(() => open && onReady());
  return {
    take(): never {
      throw error;
    },
    close(): void {
      open = false;
    },
  };
}
