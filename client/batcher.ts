import type { Log, Write } from '../runtime/log/log';
import { Records } from '../runtime/log/record-batch';

const BATCH_BYTES = 2 * 2 ** 20;

/** Gathers records for many partitions, so that one append carries a bounded number of bytes. */
export class Batcher {
  private readonly writes = new Map<string, Write[]>();
  private bytes = 0;

  constructor(private readonly log: Log) {}

  /** Returns true once it is time to flush. */
  add(topic: string, partition: number, write: (records: Records) => void): boolean {
    let partitions = this.writes.get(topic);
    if (!partitions) {
      partitions = [];
      this.writes.set(topic, partitions);
    }
    partitions[partition] ??= { topic, partition, records: new Records() };
    const { records } = partitions[partition];
    const before = records.byteLength;
    write(records);
    this.bytes += records.byteLength - before;
    return this.bytes >= BATCH_BYTES;
  }

  async flush(): Promise<void> {
    // `flat` also closes the holes of partitions that got nothing.
    const writes = [...this.writes.values()].flat();
    this.writes.clear();
    this.bytes = 0;
    if (writes.length > 0) await this.log.append(writes);
  }
}
