import { StocklineError } from '../../errors';
import type { Cursor, LogPosition } from '../log';
import type { Cluster } from './cluster';
import { REQUEST_TIMEOUT_MS } from './connections';
import { KafkaCursor, PAGE_BYTES } from './cursor';
import { Attempts, BrokerRefusal, Code } from './failures';
import type { Address } from './options';
import { keyOf } from './protocol';
import { type Fetched, fetchRequest } from './requests';

const LONG_POLL_MS = 5000;
const SECOND_POLL_MS = 250;
/** A poll that ends within this time is waited for, and not joined by another. */
const SHORT_POLL_MS = 10;
/**
 * Under a steady trickle, a stage polls once in each beat of the wall clock, so that each fetch, and each write that it
 * causes, carries more. A hop polls just after the one before it has written, so an event waits for one beat, and not for
 * one at each hop. Clocks that disagree lose only that.
 */
const BEAT_MS = 15;
const HOP_MS = 4;
const TRICKLE_BYTES = 32 * 1024;
const MAX_FETCH_BYTES = 4 * 1024 * 1024;

/**
 * The cursors of one topic on one broker. A broker reads every partition of a fetch each time one of them wakes it,
 * so quiet topics are kept out of a busy topic's fetches. That also keeps bulk data from crowding out live data.
 */
type Lane = Readonly<{
  leader: Address;
  topic: string;
  waiting: Set<KafkaCursor>;
  polls: Set<{ dueAt: number }>;
}>;

/**
 * Feeds every cursor of a log. A poll that is parked at the broker cannot be changed, so cursors that come late get a
 * second, shorter poll, and then a third. Each ends no later than those before it, and then they merge into one.
 */
export class Fetcher {
  private readonly lanes = new Map<Address, Map<string, Lane>>();
  private readonly stirred = new Set<Lane>();

  constructor(private readonly cluster: Cluster) {}

  follow(from: LogPosition, onReady: () => void, hop?: number): Cursor {
    return new KafkaCursor(from, onReady, this.enqueue, hop);
  }

  private readonly enqueue = (cursor: KafkaCursor): void => {
    // A cached id may be that of a topic since deleted, so a new cursor asks.
    const leader = cursor.topicId && this.cluster.leaderOf(cursor);
    if (!leader) {
      void this.reroute(cursor, null);
    } else if (cursor.topicId !== this.cluster.topicId(cursor.topic)) {
      cursor.fail(new StocklineError('out_of_range', `Cannot read ${keyOf(cursor)}: the topic was recreated`));
    } else {
      const lane = this.laneFor(leader, cursor.topic);
      lane.waiting.add(cursor);
      this.stir(lane);
    }
  };

  private laneFor(leader: Address, topic: string): Lane {
    let lanes = this.lanes.get(leader);
    if (!lanes) {
      lanes = new Map();
      this.lanes.set(leader, lanes);
    }
    let lane = lanes.get(topic);
    if (!lane) {
      lane = { leader, topic, waiting: new Set(), polls: new Set() };
      lanes.set(topic, lane);
    }
    return lane;
  }

  /** Cursors that ask in the same turn of the event loop share a fetch. */
  private stir(lane: Lane): void {
    if (this.stirred.size === 0) setImmediate(this.dispatch);
    this.stirred.add(lane);
  }

  private readonly dispatch = (): void => {
    const lanes = [...this.stirred];
    this.stirred.clear();
    for (const lane of lanes) {
      while (lane.waiting.size > 0) {
        const now = performance.now();
        const soonestMs = Math.min(...Array.from(lane.polls, ({ dueAt }) => dueAt - now));
        if (soonestMs <= SHORT_POLL_MS) break;
        const limitMs = [LONG_POLL_MS, SECOND_POLL_MS][lane.polls.size] ?? SHORT_POLL_MS;
        void this.poll(lane, Math.floor(Math.min(limitMs, soonestMs)));
      }
    }
  };

  private async poll(lane: Lane, waitMs: number): Promise<void> {
    const { cursors, offsets } = board(lane);
    if (cursors.length === 0) return;
    const startedAt = performance.now();
    const poll = { dueAt: startedAt + waitMs };
    const fetch = { topic: lane.topic, offsets, waitMs, partitionBytes: PAGE_BYTES, totalBytes: MAX_FETCH_BYTES };
    lane.polls.add(poll);
    try {
      const answers = await this.cluster.connections.use(
        lane.leader,
        'poll',
        (connection) => connection.send(fetchRequest(fetch)),
        waitMs + REQUEST_TIMEOUT_MS,
      );
      // Those that got nothing go to the front, because a broker fills a fetch in the order of its partitions.
      const isFed = (cursor: KafkaCursor): number => Math.sign(answers.get(cursor.partition)?.bytes.length ?? 0);
      cursors.sort((a, b) => isFed(a) - isFed(b));
      const bytes = [...answers.values()].reduce((sum, answer) => sum + answer.bytes.length, 0);
      const hop = cursors[0]?.hop;
      const resting = hop !== undefined && bytes < TRICKLE_BYTES;
      // While the lane rests, this poll counts as one that is about to end, so no other joins it.
      poll.dueAt = startedAt;
      for (const cursor of cursors) this.deliver(cursor, answers.get(cursor.partition));
      if (resting) await this.cluster.pause(BEAT_MS - ((Date.now() - hop * HOP_MS) % BEAT_MS));
    } catch (error) {
      for (const cursor of cursors) void this.reroute(cursor, error);
    }
    lane.polls.delete(poll);
    this.stir(lane);
  }

  private deliver(cursor: KafkaCursor, fetched: Fetched | undefined): void {
    if (cursor.stopped) return;
    if (fetched?.error === Code.none) {
      cursor.attempts = null;
      if (!cursor.receive(fetched.bytes, fetched.aborted)) this.enqueue(cursor);
    } else void this.reroute(cursor, new BrokerRefusal(fetched?.error ?? Code.noLeader));
  }

  /** Finds the cursor's leader, after a failure or for the first time, for as long as that takes. */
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
        await this.cluster.findLeader(cursor);
        cursor.topicId ??= this.cluster.topicId(cursor.topic);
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

/** Takes the waiting cursors that fit in one fetch, which can name only one offset for each partition. */
function board(lane: Lane): { cursors: KafkaCursor[]; offsets: Map<number, number> } {
  const cursors: KafkaCursor[] = [];
  const offsets = new Map<number, number>();
  for (const cursor of lane.waiting) {
    if (!cursor.stopped) {
      if ((offsets.get(cursor.partition) ?? cursor.fetchOffset) !== cursor.fetchOffset) continue;
      offsets.set(cursor.partition, cursor.fetchOffset);
      cursors.push(cursor);
    }
    lane.waiting.delete(cursor);
  }
  return { cursors, offsets };
}
