import { sequenceAfter } from '../batch-sealer';
import { compressed } from '../compression';
import type { TopicPartition, Write } from '../log';
import { type BatchBody, joinBodies } from '../records';
import type { Cluster } from './cluster';
import { Attempts, BrokerRefusal, Code } from './failures';
import type { Address } from './options';
import { keyOf } from './protocol';
import { type Producer, produceRequest } from './requests';

const MAX_REQUESTS_PER_LEADER = 3;
const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
/** Small batches that queued behind a request leave as one, up to this size. */
const MAX_JOINED_BYTES = 128 * 1024;

type Call = { unsent: number; offsets: number[]; resolve(offsets: number[]): void; reject(error: unknown): void };
/** The `count` records in a batch that came from one write of one call. */
type Share = Readonly<{ call: Call; write: number; count: number }>;

/** One partition's batches. Only the first is ever in flight, and it is resent unchanged, so order always holds. */
type Queue = TopicPartition & {
  readonly key: string;
  readonly batches: { body: BatchBody; compress: boolean; shares: Share[] }[];
  sequence: number;
  attempts: Attempts | null;
};

/** Writes batches to their leaders. A partition that fails waits by itself, and holds up no other. */
export class Sender {
  private readonly queues = new Map<string, Queue>();
  /** Queues that have a batch, and are neither in flight nor waiting to try again. */
  private readonly ready = new Set<Queue>();
  private readonly inFlight = new Map<Address, number>();

  /** With a producer, batches carry its sequences, so the broker drops a repeat. */
  constructor(
    private readonly cluster: Cluster,
    private readonly producer: Producer | null,
  ) {}

  /** Answers with the offset of each write's first record. */
  send(writes: readonly Write[]): Promise<number[]> {
    return new Promise((resolve, reject) => {
      const call: Call = { unsent: 0, offsets: [], resolve, reject };
      for (const [index, write] of writes.entries()) {
        const queue = this.queueFor(write);
        for (const body of write.records.bodies()) {
          const shares = [{ call, write: index, count: body.count }];
          if (queue.batches.push({ body, compress: write.records.compress, shares }) === 1) this.ready.add(queue);
          call.unsent++;
        }
      }
      if (call.unsent === 0) resolve([]);
      this.dispatch();
    });
  }

  private queueFor({ topic, partition }: TopicPartition): Queue {
    const key = keyOf({ topic, partition });
    let queue = this.queues.get(key);
    if (!queue) {
      queue = { topic, partition, key, batches: [], sequence: 0, attempts: null };
      this.queues.set(key, queue);
    }
    return queue;
  }

  private dispatch(): void {
    const filling = new Map<Address, { queues: Queue[]; bytes: number }>();
    const launch = (leader: Address, queues: Queue[]): void => {
      filling.delete(leader);
      void this.produce(leader, queues);
    };
    for (const queue of this.ready) {
      const leader = this.cluster.leaderOf(queue)?.address;
      if (leader && (this.inFlight.get(leader) ?? 0) >= MAX_REQUESTS_PER_LEADER) continue;
      this.ready.delete(queue);
      if (!leader) {
        void this.reroute(queue, null);
        continue;
      }
      if (!queue.attempts) joinSmallBatches(queue);
      const request = filling.get(leader) ?? { queues: [], bytes: 0 };
      filling.set(leader, request);
      request.queues.push(queue);
      request.bytes += queue.batches[0]?.body.bytes.length ?? 0;
      if (request.bytes >= MAX_REQUEST_BYTES) launch(leader, request.queues);
    }
    for (const [leader, { queues }] of filling) launch(leader, queues);
  }

  private async produce(leader: Address, queues: readonly Queue[]): Promise<void> {
    const batches = queues.flatMap(({ topic, partition, sequence, batches: [first] }) =>
      first ? { topic, partition, sequence, body: first.compress ? compressed(first.body) : first.body } : [],
    );
    this.inFlight.set(leader, (this.inFlight.get(leader) ?? 0) + 1);
    try {
      const answers = await this.cluster.connections.use(leader, 'write', (connection) =>
        connection.send(produceRequest(batches, this.producer, this.cluster.timestamp())),
      );
      for (const queue of queues) {
        const answer = answers.get(queue.key);
        if (answer?.error === Code.none) {
          this.cluster.tookWrite(leader, answer.appendTime);
          this.acknowledge(queue, answer.offset);
        } else void this.reroute(queue, new BrokerRefusal(answer?.error ?? Code.noLeader));
      }
    } catch (error) {
      for (const queue of queues) void this.reroute(queue, error);
    }
    this.inFlight.set(leader, (this.inFlight.get(leader) ?? 1) - 1);
    this.dispatch();
  }

  private acknowledge(queue: Queue, baseOffset: number): void {
    const sent = queue.batches.shift();
    if (!sent) return;
    queue.sequence = sequenceAfter(queue.sequence, sent.body.count);
    queue.attempts = null;
    if (queue.batches.length > 0) this.ready.add(queue);
    let offset = baseOffset;
    for (const { call, write, count } of sent.shares) {
      call.offsets[write] ??= offset;
      offset += count;
      if (--call.unsent === 0) call.resolve(call.offsets);
    }
  }

  /** Finds the partition's leader, after a failure or for the first time, and puts the queue back in line. */
  private async reroute(queue: Queue, failure: unknown): Promise<void> {
    for (let error = failure; ; ) {
      if (error) {
        queue.attempts ??= new Attempts(`write to ${queue.key}`);
        const delayMs = queue.attempts.after(error, this.cluster.timeoutMs);
        if (typeof delayMs !== 'number') return abandon(queue, delayMs);
        await this.cluster.pause(delayMs);
      }
      try {
        await this.cluster.findLeader(queue);
        break;
      } catch (reason) {
        error = reason;
      }
    }
    this.ready.add(queue);
    // The partitions that shared the look-up come back in this turn of the event loop, and should share a request.
    setImmediate(() => this.dispatch());
  }
}

/** Everything behind a failed batch fails too, or the partition would have a gap. */
function abandon(queue: Queue, error: unknown): void {
  queue.attempts = null;
  for (const { shares } of queue.batches.splice(0)) for (const { call } of shares) call.reject(error);
}

function joinSmallBatches({ batches }: Queue): void {
  let bytes = 0;
  let count = 0;
  for (const { body } of batches) {
    bytes += body.bytes.length;
    if (bytes > MAX_JOINED_BYTES) break;
    count++;
  }
  if (count < 2) return;
  const joined = batches.splice(0, count);
  batches.unshift({
    body: joinBodies(joined.map(({ body }) => body)),
    compress: joined.every(({ compress }) => compress),
    shares: joined.flatMap(({ shares }) => shares),
  });
}
