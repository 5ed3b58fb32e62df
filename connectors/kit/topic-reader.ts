import { hasCode } from '../../runtime/errors';
import type { Cursor, LogPosition } from '../../runtime/log/log';
import { eachPartition, requireTopic } from '../../runtime/log/partitions';
import type { LogRecord } from '../../runtime/log/record-batch';
import type { Connection } from '../../runtime/service';
import type { Topic } from '../../runtime/topic';
import type { Decoder } from '../../runtime/wire/wire';
import type { Progress } from './state';

export type Receiver<T> = (value: T, record: LogRecord, partition: number, topicId: string) => void;

type Source = Readonly<{ cursor: Cursor; endAtStart: number }>;

/** Reads every partition of one outbound topic, and notes in `progress` how far it has come. */
export class TopicReader<T> {
  private readonly decoder: Decoder<T>;

  private constructor(
    private readonly connection: Connection,
    private readonly topic: Topic<T>,
    private readonly progress: Progress,
    private readonly sources: readonly Source[],
    private readonly receive: Receiver<T>,
  ) {
    this.decoder = connection.wire.decoder(topic);
  }

  static async open<T>(
    connection: Connection,
    topic: Topic<T>,
    saved: Record<string, Progress>,
    receive: Receiver<T>,
    onReady: () => void,
  ): Promise<TopicReader<T>> {
    const { log, logger } = connection;
    const info = await requireTopic(log, topic.name);
    const before = saved[topic.name];
    const progress = before?.topicId === info.id ? before : { topicId: info.id, offsets: [] };
    saved[topic.name] = progress;
    const partitions = eachPartition(topic.name, info.partitions);
    const sources = (await log.bounds(partitions)).map(({ start, end }, partition) => {
      const wanted = progress.offsets[partition] ?? start;
      const offset = wanted < start || wanted > end ? start : wanted;
      const from = { topic: topic.name, partition, offset };
      if (offset !== wanted) logger.error({ ...from, wanted }, 'records were deleted before the connector read them');
      progress.offsets[partition] = offset;
      return { cursor: log.follow(from, onReady), endAtStart: end };
    });
    return new TopicReader(connection, topic, progress, sources, receive);
  }

  /** True once all that the topic held when it was opened has been read. */
  get caughtUp(): boolean {
    return this.sources.every(({ endAtStart }, partition) => (this.progress.offsets[partition] ?? 0) >= endAtStart);
  }

  get positions(): LogPosition[] {
    return this.progress.offsets.map((offset, partition) => ({ topic: this.topic.name, partition, offset }));
  }

  /** Reads at most one page of each partition. True if there was any. */
  async read(): Promise<boolean> {
    let found = false;
    for (const [partition, { cursor }] of this.sources.entries()) {
      const page = cursor.take();
      if (!page) continue;
      found = true;
      await this.decoder.prepare(page.records);
      for (const record of page.records) this.pass(record, partition);
      this.progress.offsets[partition] = page.next;
    }
    return found;
  }

  close(): void {
    for (const { cursor } of this.sources) cursor.close();
  }

  private pass(record: LogRecord, partition: number): void {
    try {
      this.receive(this.decoder.decode(record), record, partition, this.progress.topicId);
    } catch (error) {
      if (!hasCode(error, 'bad_record')) throw error;
      // Stockline is this topic's only rightful writer, so a record that it cannot read is neither figure nor outcome.
      const source = { topic: this.topic.name, partition, offset: record.offset };
      this.connection.logger.error({ ...source, cause: error.message }, 'skipped a record that cannot be read');
    }
  }
}
