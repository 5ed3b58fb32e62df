import { partitionFor } from '../../runtime/log/partitioner';
import { partitionsOf } from '../../runtime/log/partitions';
import { Records } from '../../runtime/log/record-batch';
import type { Connection } from '../../runtime/service';
import type { Topic } from '../../runtime/topic';

/** Collects a channel's acks or alerts, so that many are sent in one write. */
export class Outbox<T> {
  private values: T[] = [];
  private partition: number | null = null;

  constructor(
    private readonly connection: Connection,
    private readonly topic: Topic<T>,
    private readonly channel: string,
  ) {}

  readonly add = (value: T): void => {
    this.values.push(value);
  };

  async flush(): Promise<void> {
    const { values, topic } = this;
    const { log, wire } = this.connection;
    if (values.length === 0) return;
    this.values = [];
    this.partition ??= partitionFor(this.channel, await partitionsOf(log, topic.name));
    const encoder = await wire.encoder(topic);
    const records = new Records();
    for (const value of values) encoder.add(records, value);
    await log.append([{ topic: topic.name, partition: this.partition, records }]);
  }
}
