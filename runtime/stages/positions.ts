import { hasCode } from '../errors';
import type { Bounds, CommittedOffset } from '../log/log';
import type { Consumer, Position } from '../service';
import { groupOf } from '../topic';
import { haltReason, withHalt, withoutHalt } from './halt';
import { OffsetCopier, readProgress } from './offset-copies';
import type { ConsumerEnvironment } from './stage';

export const WAY_OUT = '; restart with --accept-lost-input, and have the lost input sent again';
export const RECREATED = 'the topic was deleted and created again';

/**
 * Where a partition is to be read from. After a `loss` that is its oldest record, and an operator must agree first.
 * `topicId` is the topic that was last read.
 */
export type Start = Position & Readonly<{ partition: number; topicId: string; loss: string | null }>;

/**
 * A consumer's place in each partition of its topic. It is a committed offset of the group, whose metadata is the
 * topic's id, unless the consumer keeps its place with its own data.
 */
export class Positions {
  private readonly topic: string;
  private readonly copier: OffsetCopier | null;

  constructor(
    private readonly consumer: Consumer,
    private readonly env: ConsumerEnvironment,
  ) {
    this.topic = consumer.topic.name;
    // Kafka deletes a group's offsets with their topic, so only the copy shows a projection that its topic is a new one.
    this.copier = consumer.acquire && consumer.topic.reader === null ? null : new OffsetCopier(env);
  }

  /** The `rewound` partitions start at their oldest record. */
  async starts(partitions: readonly number[], topicId: string, rewound: ReadonlySet<number>): Promise<Start[]> {
    const { log, service } = this.env;
    const targets = partitions.map((partition) => ({ topic: this.topic, partition }));
    const stored = await (this.copier
      ? readProgress(this.env, service, targets)
      : log.committedOffsets(groupOf(service), targets));
    const bounds = await log.bounds(targets);
    return partitions.map((partition, index) => {
      const held = bounds[index] ?? { start: 0, end: 0 };
      const start = this.start(partition, topicId, stored[index] ?? null, held);
      return rewound.has(partition) ? { ...start, offset: held.start, epoch: undefined } : start;
    });
  }

  reached(partition: number, topicId: string, { offset, epoch }: Position): void {
    this.store(partition, { offset, epoch, metadata: topicId });
  }

  /** Offset 0 keeps the timers that wait for this topic from taking it as read. */
  halted(partition: number, topicId: string, cause: string): void {
    this.store(partition, { offset: 0, metadata: withHalt(topicId, cause + WAY_OUT) });
  }

  async flush(): Promise<void> {
    await this.copier?.flush();
  }

  close(): void {
    this.copier?.close();
  }

  private store(partition: number, offset: CommittedOffset): void {
    const progress = { topic: this.topic, partition, ...offset };
    this.env.offsetCommitter.report(progress);
    this.copier?.copy(progress);
  }

  private start(partition: number, topicId: string, stored: CommittedOffset | null, { start, end }: Bounds): Start {
    const lost = (loss: string, id = topicId): Start => ({ partition, topicId: id, offset: start, loss });
    let position: Position;
    try {
      const unread = { offset: this.consumer.acquire || this.consumer.topic.reader === null ? start : 0 };
      position = (this.consumer.acquire ? this.consumer.acquire(partition, topicId) : stored) ?? unread;
    } catch (error) {
      if (!hasCode(error, 'out_of_range')) throw error;
      return lost(error.message);
    }
    // An operator who resets the group's offsets with Kafka's own tool leaves no metadata.
    const storedId = withoutHalt(stored?.metadata ?? '') || topicId;
    if (storedId !== topicId) return lost(RECREATED, storedId);
    // A halt has replaced the position that showed the loss, so it stands until an operator ends it.
    const halt = stored && position === stored ? haltReason(stored.metadata) : null;
    if (halt !== null) return lost(halt.replace(WAY_OUT, ''));
    const { offset, epoch } = position;
    if (offset < start || offset > end) return lost(`offset ${offset} is next, but it holds ${start} to ${end}`);
    return { partition, topicId, offset, epoch, loss: null };
  }
}
