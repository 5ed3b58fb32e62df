import { StocklineError } from '../../errors';
import type { Cursor, ReadPosition } from '../log';
import type { Cluster } from './cluster';
import { REQUEST_TIMEOUT_MS } from './connections';
import { KafkaCursor, PAGE_BYTES } from './cursor';
import { Attempts, BrokerRefusal, Code } from './failures';
import { requireUntruncated } from './offsets';
import type { Address } from './options';
import { keyOf } from './protocol';
import { type Fetched, fetchRequest } from './requests';

const LONG_POLL_MS = 5000;
const SECOND_POLL_MS = 250;
/** A poll that ends within this time is waited for, and not joined by another. */
const SHORT_POLL_MS = 10;
/**
 * Under a steady trickle, a stage polls once in each fetch interval, so that each fetch, and each write that it causes,
 * carries more. Intervals follow the wall clock, and each stage polls just after the one before it has written. So an
 * event waits for one interval in all, and not for one at each stage. Clocks that disagree lose only that.
 */
const FETCH_INTERVAL_MS = 15;
const STAGE_DELAY_MS = 4;
const TRICKLE_BYTES = 32 * 1024;
const MAX_FETCH_BYTES = 4 * 1024 * 1024;

/**
 * The cursors of one topic on one broker. A broker reads every partition of a fetch each time one of them wakes it,
 * so quiet topics are kept out of a busy topic's fetches. That also keeps bulk data from crowding out live data.
 */
type FetchGroup = Readonly<{
  leader: Address;
  topic: string;
  waiting: Set<KafkaCursor>;
  polls: Set<{ dueAt: number }>;
}>;

/**
 * Fetches for every cursor of a log. A poll that is parked at the broker cannot be changed, so cursors that come late get a
 * second, shorter poll, and then a third. Each ends no later than those before it, and then they merge into one.
 */
export class Fetcher {
  private readonly groups = new Map<Address, Map<string, FetchGroup>>();
  private readonly scheduled = new Set<FetchGroup>();

  constructor(private readonly cluster: Cluster) {}

  follow(from: ReadPosition, onReady: () => void, stage?: number): Cursor {
    return new KafkaCursor(from, onReady, this.enqueue, stage);
  }

  private readonly enqueue = (cursor: KafkaCursor): void => {
    // A cached id may be that of a topic since deleted, so a new cursor asks.
    const leader = cursor.topicId && this.cluster.leaderOf(cursor);
    if (!leader) {
      void this.reroute(cursor, null);
    } else if (cursor.topicId !== this.cluster.topicId(cursor.topic)) {
      cursor.fail(new StocklineError('out_of_range', `Cannot read ${keyOf(cursor)}: the topic was recreated`));
    } else if (cursor.leaderEpoch !== leader.epoch) {
      void this.reroute(cursor, null);
    } else {
      const group = this.groupFor(leader.address, cursor.topic);
      group.waiting.add(cursor);
      this.schedule(group);
    }
  };

  private groupFor(leader: Address, topic: string): FetchGroup {
    let groups = this.groups.get(leader);
    if (!groups) {
      groups = new Map();
      this.groups.set(leader, groups);
    }
    let group = groups.get(topic);
    if (!group) {
      group = { leader, topic, waiting: new Set(), polls: new Set() };
      groups.set(topic, group);
    }
    return group;
  }

  /** Cursors that ask in the same turn of the event loop share a fetch. */
  private schedule(group: FetchGroup): void {
    if (this.scheduled.size === 0) setImmediate(this.dispatch);
    this.scheduled.add(group);
  }

  private readonly dispatch = (): void => {
    const groups = [...this.scheduled];
    this.scheduled.clear();
    for (const group of groups) {
      while (group.waiting.size > 0) {
        const now = performance.now();
        const soonestMs = Math.min(...Array.from(group.polls, ({ dueAt }) => dueAt - now));
        if (soonestMs <= SHORT_POLL_MS) break;
        const limitMs = [LONG_POLL_MS, SECOND_POLL_MS][group.polls.size] ?? SHORT_POLL_MS;
        void this.poll(group, Math.floor(Math.min(limitMs, soonestMs)));
      }
    }
  };

  private async poll(group: FetchGroup, waitMs: number): Promise<void> {
    const { cursors, positions } = takeWaiting(group);
    if (cursors.length === 0) return;
    const startedAt = performance.now();
    const poll = { dueAt: startedAt + waitMs };
    const fetch = { topic: group.topic, positions, waitMs, partitionBytes: PAGE_BYTES, totalBytes: MAX_FETCH_BYTES };
    group.polls.add(poll);
    try {
      const answers = await this.cluster.connections.use(
        group.leader,
        'poll',
        (connection) => connection.send(fetchRequest(fetch)),
        waitMs + REQUEST_TIMEOUT_MS,
      );
      // Those that got nothing go to the front, because a broker fills a fetch in the order of its partitions.
      const gotData = (cursor: KafkaCursor): number => Math.sign(answers.get(cursor.partition)?.bytes.length ?? 0);
      cursors.sort((a, b) => gotData(a) - gotData(b));
      const bytes = [...answers.values()].reduce((sum, answer) => sum + answer.bytes.length, 0);
      const stage = cursors[0]?.stage;
      const resting = stage !== undefined && bytes < TRICKLE_BYTES;
      // While the group rests, this poll counts as one that is about to end, so no other joins it.
      poll.dueAt = startedAt;
      for (const cursor of cursors) this.deliver(cursor, answers.get(cursor.partition));
      if (resting)
        await this.cluster.pause(FETCH_INTERVAL_MS - ((Date.now() - stage * STAGE_DELAY_MS) % FETCH_INTERVAL_MS));
    } catch (error) {
      for (const cursor of cursors) void this.reroute(cursor, error);
    }
    group.polls.delete(poll);
    this.schedule(group);
  }

  private deliver(cursor: KafkaCursor, fetched: Fetched | undefined): void {
    if (cursor.stopped) return;
    if (fetched?.error === Code.none) {
      cursor.attempts = null;
      if (!cursor.receive(fetched.bytes, fetched.aborted)) this.enqueue(cursor);
    } else void this.reroute(cursor, new BrokerRefusal(fetched?.error ?? Code.noLeader));
  }

  /** Finds the cursor's leader, for as long as that takes, and checks that a new one has what the cursor has read. */
  private async reroute(cursor: KafkaCursor, failure: unknown): Promise<void> {
    for (let error = failure; !cursor.stopped; ) {
      if (error) {
        cursor.attempts ??= new Attempts(`read ${keyOf(cursor)} from offset ${cursor.fetchOffset}`);
        const delayMs = cursor.attempts.after(error, Number.POSITIVE_INFINITY);
        if (typeof delayMs !== 'number') return this.giveUp(cursor, delayMs);
        if (cursor.attempts.lasting)
          this.cluster.warn(`Reading ${keyOf(cursor)} is held up, and will resume by itself`, error);
        await this.cluster.pause(delayMs);
      }
      try {
        const leader = await this.cluster.findLeader(cursor);
        const { topic, partition, fetchOffset: offset, fetchedEpoch: epoch } = cursor;
        cursor.topicId ??= this.cluster.topicId(topic);
        if (leader.epoch !== cursor.leaderEpoch && cursor.topicId === this.cluster.topicId(topic)) {
          await requireUntruncated(this.cluster, leader, { topic, partition, offset, epoch });
          cursor.leaderEpoch = leader.epoch;
        }
        return this.enqueue(cursor);
      } catch (reason) {
        error = reason;
      }
    }
  }

  private giveUp(cursor: KafkaCursor, error: StocklineError): void {
    // Only a closed log is unavailable to a cursor, and then nobody is listening.
    if (error.code === 'unavailable') cursor.close();
    else cursor.fail(error);
  }
}

/** Takes the waiting cursors that fit in one fetch, which can name only one position in each partition. */
function takeWaiting(group: FetchGroup): { cursors: KafkaCursor[]; positions: Map<number, KafkaCursor> } {
  const cursors: KafkaCursor[] = [];
  const positions = new Map<number, KafkaCursor>();
  for (const cursor of group.waiting) {
    if (!cursor.stopped) {
      const taken = positions.get(cursor.partition) ?? cursor;
      if (taken.fetchOffset !== cursor.fetchOffset || taken.leaderEpoch !== cursor.leaderEpoch) continue;
      positions.set(cursor.partition, cursor);
      cursors.push(cursor);
    }
    group.waiting.delete(cursor);
  }
  return { cursors, positions };
}
