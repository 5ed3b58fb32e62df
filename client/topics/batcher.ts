import type { Log } from '../../runtime/log/log';
import type { Records } from '../../runtime/log/record-batch';
import { Writes } from '../../runtime/log/writes';

const BATCH_BYTES = 2 * 2 ** 20;

/** Gathers records for many partitions, so that one append carries a bounded number of bytes. */
export class Batcher {
  private writes = new Writes();
  private bytes = 0;

  constructor(private readonly log: Log) {}

  /** Returns true once it is time to flush. */
  add(topic: string, partition: number, write: (records: Records) => void): boolean {
    const records = this.writes.to(topic, partition);
    const before = records.byteLength;
    write(records);
    this.bytes += records.byteLength - before;
    return this.bytes >= BATCH_BYTES;
  }

  async flush(): Promise<void> {
    const writes = this.writes.list();
    this.writes = new Writes();
    this.bytes = 0;
    if (writes.length > 0) await this.log.append(writes);
  }
}
