import { hasCode } from '../errors';
import type { Bounds, CommittedOffset } from '../log/log';
import { Records } from '../log/record-batch';
import type { Consumer, Position } from '../service';
import { deadLettersTopic, groupOf } from '../topic';
import { addDeadLetter } from './dead-letter';
import { haltReason, LOSS_CAUSES, withHalt, withoutHalt } from './halt';
import { OffsetCopier, readProgress } from './offset-copies';
import type { ConsumerEnvironment } from './stage';

export const WAY_OUT = '; restart with --accept-lost-input, and have the lost input sent again';
export const RECREATED = 'the topic was deleted and created again';

/**
 * Input may be missing from a partition. `topicId` is the topic that was being read. Once the loss is accepted, reading
 * goes on from `resumeAt`, or from the oldest record if that is later.
 */
export type Loss = Readonly<{ cause: string; topicId: string; resumeAt: number }>;

/** Where a partition is to be read from, or why it must halt. */
export type Start = Readonly<{ partition: number }> & Readonly<{ position: Position } | { loss: Loss }>;

/**
 * A consumer's place in each partition of its topic. It is a committed offset of the group, whose metadata is the
 * topic's id, unless the consumer keeps its place with its own data.
 */
export class Positions {
  private readonly topic: string;
  private readonly copier: OffsetCopier | null;
  /** Losses that were found while reading, and that the partition's next start goes past. */
  private readonly accepted = new Map<number, Loss>();

  /** The group is not told where a standby has got to until the partition is owned here. */
  private readonly latest = new Map<number, CommittedOffset>();

  constructor(
    private readonly consumer: Consumer,
    private readonly env: ConsumerEnvironment,
    private readonly isStandby: (partition: number) => boolean,
  ) {
    this.topic = consumer.topic.name;
    // Kafka deletes a group's offsets with their topic, so only the copy shows a projection that its topic is a new one.
    this.copier = consumer.acquire && consumer.topic.reader === null ? null : new OffsetCopier(env);
  }

  async starts(partitions: readonly number[], topicId: string): Promise<Start[]> {
    const { log, service, acceptLostInput } = this.env;
    const targets = partitions.map((partition) => ({ topic: this.topic, partition }));
    const stored = await (this.copier
      ? readProgress(this.env, service, targets)
      : log.committedOffsets(groupOf(service), targets));
    const bounds = await log.bounds(targets);
    const starts: Start[] = [];
    for (const [index, partition] of partitions.entries()) {
      const held = bounds[index] ?? { start: 0, end: 0 };
      const found = this.find(partition, topicId, stored[index] ?? null, held);
      const start = this.accepted.get(partition) ?? found;
      if (!('cause' in start)) starts.push({ partition, position: start });
      else if (!acceptLostInput) starts.push({ partition, loss: start });
      else starts.push({ partition, position: await this.goPast(partition, start, topicId, held) });
    }
    this.accepted.clear();
    return starts;
  }

  reached(partition: number, topicId: string, { offset, epoch }: Position): void {
    this.store(partition, { offset, epoch, metadata: topicId });
  }

  accept(partition: number, loss: Loss): void {
    this.accepted.set(partition, loss);
  }

  /** The offset goes back, so that timers which wait for this topic do not take its new records as read. */
  halt(partition: number, { cause, topicId, resumeAt }: Loss): void {
    this.store(partition, { offset: resumeAt, metadata: withHalt(topicId, cause + WAY_OUT) });
  }

  /** Call it before a partition moves to another process. */
  async handOver(isKept: (partition: number) => boolean): Promise<void> {
    this.accepted.clear();
    await this.copier?.handOver(isKept);
  }

  /** Call it for each partition that is still being read when the tasks have changed. */
  takeOver(partition: number): void {
    const offset = this.latest.get(partition);
    if (offset) this.store(partition, offset);
  }

  close(): void {
    this.copier?.close();
  }

  private store(partition: number, offset: CommittedOffset): void {
    if (this.consumer.standby) this.latest.set(partition, offset);
    if (this.isStandby(partition)) return;
    const progress = { topic: this.topic, partition, ...offset };
    this.env.offsetCommitter.report(progress);
    this.copier?.copy(progress);
  }

  private find(partition: number, topicId: string, stored: CommittedOffset | null, held: Bounds): Position | Loss {
    const { consumer } = this;
    let position: Position;
    try {
      const unread = { offset: consumer.acquire || consumer.topic.reader === null ? held.start : 0 };
      position = (consumer.acquire ? consumer.acquire(partition, topicId) : stored) ?? unread;
    } catch (error) {
      if (!hasCode(error, 'out_of_range')) throw error;
      return { cause: error.message, topicId, resumeAt: 0 };
    }
    // An operator who resets the group's offsets with Kafka's own tool leaves no metadata.
    const storedId = withoutHalt(stored?.metadata ?? '') || topicId;
    if (storedId !== topicId) return { cause: RECREATED, topicId: storedId, resumeAt: 0 };
    const { offset, epoch } = position;
    // A halt has replaced the position that showed the loss, so it stands until an operator ends it.
    const halt = position === stored ? haltReason(stored.metadata) : null;
    if (halt !== null) return { cause: halt.replace(WAY_OUT, ''), topicId, resumeAt: offset };
    // With an epoch, the cursor finds out exactly where a partition that ends too early was truncated.
    if (offset >= held.start && (offset <= held.end || epoch !== undefined)) return { offset, epoch };
    return { cause: `offset ${offset} is next, but it holds ${held.start} to ${held.end}`, topicId, resumeAt: 0 };
  }

  /** A dead letter stands for the loss, and fails `verify`, until an operator has made it good. */
  private async goPast(partition: number, loss: Loss, topicId: string, { start, end }: Bounds): Promise<Position> {
    const offset = loss.topicId === topicId && loss.resumeAt <= end ? Math.max(loss.resumeAt, start) : start;
    const { log, clock, logger } = this.env;
    logger.warn({ topic: this.topic, partition, offset, reason: loss.cause }, 'reading on past lost input');
    // A consumer with its own data reads what Stockline has written, so no stock is missing.
    if (this.consumer.acquire) return { offset };
    const records = new Records();
    const value = Buffer.from(JSON.stringify({ acceptedAt: clock.now() }));
    const standIn = { key: null, value, headers: [], fault: loss.cause };
    addDeadLetter(
      records,
      { topic: this.topic, partition, offset },
      standIn,
      `${LOSS_CAUSES.lostInput}: ${loss.cause}`,
    );
    await log.append([{ topic: deadLettersTopic.name, partition: 0, records }]);
    return { offset };
  }
}
