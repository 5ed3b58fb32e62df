import { hasCode, StocklineError } from '../../runtime/errors';
import type { CommittedOffset, TopicPartition } from '../../runtime/log/log';
import { rangesOf } from '../../runtime/log/ranges';
import type { LogRecord } from '../../runtime/log/record-batch';
import type { Connection, PartitionPage, Position } from '../../runtime/service';
import { ConsumerStage } from '../../runtime/stages/consumer-stage';
import { haltReason } from '../../runtime/stages/halt';
import { RECREATED } from '../../runtime/stages/positions';
import type { ConsumerEnvironment } from '../../runtime/stages/stage';
import { onceAvailable } from '../../runtime/time/backoff';
import { Wakeup } from '../../runtime/time/clock';
import type { Topic } from '../../runtime/topic';
import type { Decoder } from '../../runtime/wire/wire';
import type { Progress } from './progress';

const LONGEST_WAIT_MS = 10_000;
const STATE_LOST = "the connector's state topic lost records, so it does not know which outcomes it has delivered";

export type ReaderEnvironment = Connection &
  ConsumerEnvironment &
  Readonly<{
    progress: Progress;
    /** Called when a position has moved. */
    onProgress(): void;
    /** Tells a person of a halt, or of a record that was skipped. */
    onProblem(message: string): void;
  }>;

export type Received<T> = Readonly<{ value: T; record: LogRecord; page: PartitionPage }>;

export type Receiver<T> = Readonly<{
  /** Holds the values back until it resolves. */
  prepare?(values: readonly Received<T>[], signal: AbortSignal): Promise<void>;
  receive(value: Received<T>): void;
}>;

/** A consumer stage for every partition of one outbound topic, whose positions are saved with the connector's rows. */
export class TopicReader<T> {
  /** Set once a partition has halted, to its cause and the way out. */
  haltReason: string | null = null;
  private readonly stage: ConsumerStage;
  private readonly decoder: Decoder<T>;
  /** By partition, once the stage has checked the saved position against the log. */
  private readonly offsets = new Map<number, number>();
  private readonly waiting = new Set<Wakeup>();

  constructor(
    private readonly env: ReaderEnvironment,
    private readonly topic: Topic<T>,
    private readonly receiver: Receiver<T>,
  ) {
    this.decoder = env.wire.decoder(topic);
    this.stage = new ConsumerStage(
      { topic, acquire: (partition, id) => this.savedPosition(partition, id), handle: this.handle },
      { ...env, offsetCommitter: { report: this.onPosition } },
    );
  }

  async run(signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    signal.addEventListener('abort', () => this.stage.stop());
    await Promise.all([this.stage.assign([0]), this.stage.run()]);
  }

  /** Waits until all that the topic holds now has been received. */
  async catchUp(signal: AbortSignal): Promise<void> {
    const { clock } = this.env;
    const ranges = await onceAvailable(clock, () => rangesOf(this.env, [this.topic.name]), { signal });
    const isBehind = (): boolean =>
      this.haltReason !== null || ranges.some(({ partition, end }) => (this.offsets.get(partition) ?? -1) < end);
    const wakeup = new Wakeup(clock);
    this.waiting.add(wakeup);
    signal.addEventListener('abort', wakeup.trigger);
    while (isBehind() && !signal.aborted) await wakeup.wait(LONGEST_WAIT_MS);
    signal.removeEventListener('abort', wakeup.trigger);
    this.waiting.delete(wakeup);
    signal.throwIfAborted();
  }

  private savedPosition(partition: number, topicId: string): Position | null {
    const saved = this.env.progress[this.topic.name];
    if (!saved) return null;
    if (saved.topicId !== topicId) throw new StocklineError('out_of_range', saved.topicId ? RECREATED : STATE_LOST);
    const [offset, withEpoch] = [saved.offsets[partition], saved.epochs?.[partition]];
    if (typeof offset !== 'number') return null;
    return withEpoch?.offset === offset ? withEpoch : { offset };
  }

  /** The stage says here where it starts, how far it has come, and why it halts. */
  private readonly onPosition = (position: TopicPartition & CommittedOffset): void => {
    const { progress, offsetCommitter, onProgress, onProblem } = this.env;
    const { topic, partition, offset, epoch, metadata } = position;
    offsetCommitter.report(position);
    const reason = haltReason(metadata);
    if (reason === null) {
      this.offsets.set(partition, offset);
      const saved = progress[topic]?.topicId === metadata ? progress[topic] : { topicId: metadata, offsets: [] };
      saved.offsets[partition] = offset;
      saved.epochs ??= [];
      saved.epochs[partition] = { offset, epoch };
      progress[topic] = saved;
    } else if (this.haltReason === null) {
      this.haltReason = `${topic} has halted, because ${reason}`;
      onProblem(this.haltReason);
    }
    for (const wakeup of this.waiting) wakeup.trigger();
    onProgress();
  };

  private readonly handle = async (pages: readonly PartitionPage[], signal: AbortSignal): Promise<void> => {
    for (const { records } of pages) await this.decoder.prepare(records);
    const values = pages.flatMap((page) => this.decode(page));
    await this.receiver.prepare?.(values, signal);
    // Nothing is awaited from here on, so that no save can come between the rows and the positions.
    for (const value of values) this.receiver.receive(value);
    for (const { next, reached } of pages) reached(next);
  };

  private decode(page: PartitionPage): Received<T>[] {
    const skipped: string[] = [];
    const values = page.records.flatMap((record) => {
      try {
        return [{ value: this.decoder.decode(record), record, page }];
      } catch (error) {
        if (!hasCode(error, 'bad_record')) throw error;
        const cause = `offset ${record.offset} of partition ${page.partition} cannot be read: ${error.message}`;
        // A damaged batch may hide a rejection or a zero. Anything else that cannot be read is a stranger's record.
        if (record.fault !== null && !this.env.acceptLostInput) throw new StocklineError('out_of_range', cause);
        skipped.push(cause);
        return [];
      }
    });
    if (skipped.length > 0) this.env.onProblem(`skipped ${skipped.length} of ${this.topic.name}; ${skipped[0]}`);
    return values;
  }
}
